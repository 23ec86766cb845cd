"""Fit the weights that rank tests, and print the curve of safety against share selected.

It prints the weights, to be copied into predict/rank/order.py; figures for each project under
weights fitted on the other five; and, for those in the checkout, the curve and the calibration.
"""

import argparse
import json
import statistics
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

import impact as scorer
from forge_analyzers.git.repo import open_repo
from forge_analyzers.git.selection import Selection, read_change
from forge_analyzers.predict.impact import predict_change
from forge_analyzers.predict.rank import order as ranking

CASES = Path(__file__).parent / "cases" / "impact-dev.json"
FITTED = ranking.Signs._fields[:-1]  # the cases have no history of failures
SHRINKAGE = 0.05
FLOORS = (0, 0.025, 0.03, 0.04, 0.05, 0.1, 0.2, 0.4)
TOPS = (100, 20, 5, 1)
BANDS = (0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 1.01)


class Row(NamedTuple):
    pick: scorer.Pick
    signs: tuple[float, ...]
    score: float
    failed: bool | None  # None for a test that the ground truth does not list


class Edit(NamedTuple):
    project: scorer.Json
    failing: set[int]
    rows: list[Row]


class Explained(float):
    """A score that remembers what it was made from."""

    signs: ranking.Signs


def gather(project: scorer.Json, root: Path) -> list[Edit]:
    def explained(signs: ranking.Signs, chance=ranking.chance) -> float:
        score = Explained(chance(signs))
        score.signs = signs
        return score

    repo, edits = open_repo(str(root)), []
    numbers = {(path, name): i for i, (path, name, _) in enumerate(project["tests"])}
    for edit in project["edits"]:
        file, failing = root / edit["path"], set(edit["failing"])
        original = file.read_bytes()
        file.write_bytes(scorer.edited(original, edit))
        with patch.object(ranking, "chance", explained):
            tests = predict_change(repo, read_change(repo, Selection(base="HEAD"), None)).tests
        file.write_bytes(original)
        rows = []
        for path, name, score, _ in tests:
            failed = numbers[path, name] in failing if (path, name) in numbers else None
            rows.append(Row((path, name or ""), score.signs[: len(FITTED)], score, failed))
        edits.append(Edit(project, failing, rows))
    return edits


def fit(edits: list[Edit]) -> np.ndarray:
    """The weights under which a test drawn by its odds is likeliest to be one that fails."""
    known = [[row for row in edit.rows if row.failed is not None] for edit in edits]
    tables = [
        (np.array([row.signs for row in rows]), np.array([row.failed for row in rows]))
        for rows in known
        if any(row.failed for row in rows)
    ]

    def loss(weights: np.ndarray) -> float:
        misses = (logsumexp(x @ weights) - logsumexp(x[failed] @ weights) for x, failed in tables)
        return sum(misses) + SHRINKAGE * weights @ weights

    return minimize(loss, np.ones(len(FITTED))).x


def as_log_odds(edits: list[Edit], weights: np.ndarray) -> tuple[np.ndarray, float]:
    """Scaled and shifted to be chances, which leaves the order as it is. Each edit counts once."""
    known = [(row, 1 / len(e.rows)) for e in edits for row in e.rows if row.failed is not None]
    merits, failed = [[weights @ row.signs] for row, _ in known], [row.failed for row, _ in known]
    model = LogisticRegression(C=100).fit(merits, failed, [share for _, share in known])
    return weights * model.coef_[0, 0], model.intercept_[0]


def scored(edit: Edit, rows: list[Row]) -> scorer.Json:
    result = scorer.score([row.pick for row in rows], edit.project["tests"], edit.failing)
    return result | {"error": "", "seconds": 0}


def held_out(edits: list[Edit]) -> None:
    results: dict[str, list[scorer.Json]] = {}
    for name in dict.fromkeys(edit.project["name"] for edit in edits):
        weights = fit([edit for edit in edits if edit.project["name"] != name])
        results[name] = [
            scored(edit, sorted(edit.rows, key=lambda row: -(weights @ row.signs)))
            for edit in edits
            if edit.project["name"] == name
        ]
    scorer.table(results | {"all": [result for group in results.values() for result in group]})


def curve(edits: list[Edit]) -> None:
    cuts = {
        f"score >= {floor}": [scored(e, [r for r in e.rows if r.score >= floor]) for e in edits]
        for floor in FLOORS
    }
    scorer.table(cuts | {f"top {n}": [scored(e, e.rows[:n]) for e in edits] for n in TOPS})


def calibration(edits: list[Edit]) -> None:
    rows = [row for edit in edits for row in edit.rows if row.failed is not None]
    for low, high in pairwise(BANDS):
        if band := [row for row in rows if low <= row.score < high]:
            said = statistics.fmean(row.score for row in band)
            seen = statistics.fmean(row.failed for row in band)
            print(f"from {low:<5} {len(band):>6} tests, mean score {said:.3f}, failed {seen:.3f}")
    rate = statistics.fmean(row.failed for row in rows)
    brier = statistics.fmean((row.score - row.failed) ** 2 for row in rows)
    print(f"Brier score {brier:.4f}; {rate * (1 - rate):.4f} for a constant guess")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repos", type=Path, required=True, help="holds unjs+ufo and spf13+pflag")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/forge-bench")
    args = parser.parse_args()
    edits = []
    for project in json.loads(CASES.read_bytes())["projects"]:
        with tempfile.TemporaryDirectory() as folder:
            source = scorer.archive(project["source"], args.cache, args.repos)
            edits += gather(project, scorer.checkout(source, Path(folder)))
    weights, bias = as_log_odds(edits, fit(edits))
    print(*(f"{name}={w:.1f}" for name, w in zip(FITTED, weights, strict=True)), end=" ")
    print(f"bias={bias:.1f}")
    for report in (held_out, curve, calibration):
        print(f"\n{report.__name__.replace('_', ' ')}")
        report(edits)


if __name__ == "__main__":
    main()
