"""Fit the weights that rank tests, on the one-line edits and on the real bugs.

It prints the weights, to be copied into predict/order/signs.py; the figures for each project under
weights fitted on the others; and, for those in the checkout, the curve and the calibration.
"""

import argparse
import json
import pickle
import statistics
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import bugs
import impact as edits
from forge_analyzers.git.diff import Selection, read_change
from forge_analyzers.git.repo import open_repo
from forge_analyzers.predict import impact
from forge_analyzers.predict.order import signs as weights
from forge_analyzers.predict.order.signs import Weighing

CASES = Path(__file__).parent / "cases"
SHRINKAGE = 0.5
EDIT_WEIGHT = 0.6  # beside a real bug's
FILES_NAMED = 40  # the likeliest, besides those that fail; the others are kept whole
FLOORS = (0, 0.01, 0.02, 0.05, 0.1, 0.2)
TOPS = (100, 20, 5, 1)
BANDS = (0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 1.01)


class File(NamedTuple):
    path: str
    signs: weights.FileSigns
    names: list[str]  # of its selected tests; "" for the whole file
    case_signs: np.ndarray
    failed: np.ndarray


class Change(NamedTuple):
    project: str
    is_bug: bool
    truth: tuple  # what its scorer takes after the picks
    files: list[File]

    @property
    def weight(self) -> float:
        return 1 if self.is_bug else EDIT_WEIGHT


class Model(NamedTuple):
    file: np.ndarray
    case: np.ndarray
    odds: np.ndarray


def observe(root: Path, change, failing: list[edits.Pick]) -> list[File]:
    """The signs that forge finds for a change."""
    files = []

    def note(graph, leads) -> list:
        evidence = Weighing(graph, leads)
        best = sorted(evidence.files.items(), key=lambda f: (-weights.merit(weights.FILE, f[1]), f))
        for turn, (path, signs) in enumerate(best):
            fails = [name for file, name in failing if file == path]
            cases = [("", [0] * len(weights.CASE))]
            if (turn < FILES_NAMED or fails) and path in graph.index.blobs:
                cases = [(each.case.name or "", each.signs) for each in evidence.cases(path)]
            if cases:
                names, rows = zip(*cases, strict=True)
                failed = [any(bugs.covers(name, fail) for fail in fails) for name in names]
                files.append(File(path, signs, list(names), np.array(rows), np.array(failed)))
        return []

    with patch.object(impact, "order", note):
        impact.predict_change(open_repo(str(root)), change)
    return files


def uncommitted(root: Path):
    return read_change(open_repo(str(root)), Selection(base="HEAD"), None)


def gather_edits(repos: Path, cache: Path) -> Iterator[Change]:
    for project in json.loads((CASES / "impact-dev.json").read_bytes())["projects"]:
        with tempfile.TemporaryDirectory() as folder:
            root = edits.checkout(edits.archive(project["source"], cache, repos), Path(folder))
            for edit in project["edits"]:
                file, tests = root / edit["path"], project["tests"]
                original = file.read_bytes()
                file.write_bytes(edits.edited(original, edit))
                files = observe(root, uncommitted(root), [tests[i][:2] for i in edit["failing"]])
                file.write_bytes(original)
                yield Change(project["name"], False, (tests, set(edit["failing"])), files)


def gather_bugs(repos: Path, cache: Path) -> Iterator[Change]:
    with tempfile.TemporaryDirectory() as folder:
        for case in map(json.loads, (CASES / "bugs-dev.jsonl").read_bytes().splitlines()):
            root = Path(folder, case["project"])
            if not root.exists():
                bugs.create(root, case, repos, cache)
            bugs.prepare(root, case, repos)
            files = observe(root, uncommitted(root), case["failing"])
            yield Change(case["project"], True, (case, bugs.suite_of(root, case)), files)


def likeliest(groups: list[tuple[np.ndarray, np.ndarray, float]]) -> np.ndarray:
    """The weights under which a row drawn from each group by its odds is likeliest to fail."""
    rows, failed, worths = zip(*(group for group in groups if group[1].any()), strict=True)
    group = np.repeat(np.arange(len(rows)), [len(each) for each in rows])
    rows, failed, worths = np.concatenate(rows), np.concatenate(failed), np.array(worths)

    def loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(rows @ vector)
        every, failing = np.bincount(group, odds), np.bincount(group, odds * failed)
        slope = rows.T @ (worths[group] * odds * (1 / every[group] - failed / failing[group]))
        penalty = SHRINKAGE * vector
        return worths @ np.log(every / failing) + penalty @ vector, slope + 2 * penalty

    return minimize(loss, np.ones(rows.shape[1]), jac=True, method="L-BFGS-B").x


def odds_terms(file: File, model: Model) -> np.ndarray:
    """For each test, what `weights.Odds` multiplies."""
    merits = file.case_signs @ model.case
    terms = np.ones((len(merits), len(weights.ODDS)))
    terms[:, 1], terms[:, 2] = model.file @ file.signs, merits.max() - merits
    terms[np.argsort(-merits, kind="stable"), 3] = np.log1p(np.arange(len(merits)))
    return terms


def fit(changes: list[Change]) -> Model:
    by_file, by_case = [], []
    for change in changes:
        failed = np.array([file.failed.any() for file in change.files])
        by_file.append((np.array([file.signs for file in change.files]), failed, change.weight))
        failing = [file for file in change.files if file.failed.any()]
        by_case += [(f.case_signs, f.failed, change.weight / len(failing)) for f in failing]
    model = Model(likeliest(by_file), likeliest(by_case), np.array(weights.ODDS))
    lists = [
        (
            np.concatenate([odds_terms(file, model)[:, 1:] for file in change.files[:FILES_NAMED]]),
            np.concatenate([file.failed for file in change.files[:FILES_NAMED]]),
            change.weight,
        )
        for change in changes
    ]
    # Only the edits have every failure on record; a bug has mostly the tests written for its fix.
    complete = [each for each, change in zip(lists, changes, strict=True) if not change.is_bug]
    return model._replace(odds=as_log_odds(complete, likeliest(lists)))


def as_log_odds(
    lists: list[tuple[np.ndarray, np.ndarray, float]], slopes: np.ndarray
) -> np.ndarray:
    """Scaled and shifted to be chances, which leaves the order as it is. Each list counts once."""
    merits = np.concatenate([terms @ slopes for terms, _, _ in lists])
    failed = np.concatenate([failed for _, failed, _ in lists])
    worths = np.concatenate([np.full(len(terms), 1 / len(terms)) for terms, _, _ in lists])
    line = LogisticRegression(C=100).fit(merits[:, None], failed, worths)
    return np.array([*line.intercept_, *slopes * line.coef_[0, 0]])


def ranked(change: Change, model: Model) -> list[tuple[float, edits.Pick, bool]]:
    rows = [
        (chance, (file.path, name), failed)
        for file in change.files
        for chance, name, failed in zip(
            expit(odds_terms(file, model) @ model.odds), file.names, file.failed, strict=True
        )
    ]
    return sorted(rows, key=lambda row: -row[0])


def scored(change: Change, rows: list) -> dict:
    result = (bugs if change.is_bug else edits).score([row[1] for row in rows], *change.truth)
    return result | {"error": "", "seconds": 0, "cpu": 0}


def held_out(changes: list[Change]) -> None:
    by_project, of_bugs = {}, []
    for name in dict.fromkeys(change.project for change in changes):
        model = fit([change for change in changes if change.project != name])
        for change in (change for change in changes if change.project == name):
            result = scored(change, ranked(change, model))
            if change.is_bug:
                of_bugs.append(change.truth[0] | result | {"by": "forge"})
            else:
                by_project.setdefault(name, []).append(result)
    edits.table(by_project | {"all": [result for group in by_project.values() for result in group]})
    bugs.table(of_bugs)


def curve(lists: list[tuple[Change, list]]) -> None:
    cuts = {
        f"score >= {floor}": [scored(c, [r for r in rows if r[0] >= floor]) for c, rows in lists]
        for floor in FLOORS
    }
    edits.table(cuts | {f"top {n}": [scored(c, rows[:n]) for c, rows in lists] for n in TOPS})


def calibration(lists: list[tuple[Change, list]]) -> None:
    for low, high in pairwise(BANDS):
        if band := [row for _, rows in lists for row in rows if low <= row[0] < high]:
            said, seen = (statistics.fmean(row[at] for row in band) for at in (0, 2))
            print(f"from {low:<5} {len(band):>6} tests, mean score {said:.3f}, failed {seen:.3f}")


def report(changes: list[Change]) -> None:
    fitted = fit(changes)
    for record, vector in zip((weights.FILE, weights.CASE, weights.ODDS), fitted, strict=True):
        print(type(record)(*vector.round(2).tolist()))
    held_out(changes)
    model = Model(*map(np.array, (weights.FILE, weights.CASE, weights.ODDS)))
    lists = [(change, ranked(change, model)) for change in changes if not change.is_bug]
    curve(lists)
    calibration(lists)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repos", type=Path, required=True, help="holds clones, as owner+name")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/forge-bench")
    parser.add_argument("--signs", type=Path, help="keeps the signs, which are slow to gather")
    args = parser.parse_args()
    if args.signs and args.signs.exists():
        changes = pickle.loads(args.signs.read_bytes())
    else:
        changes = [*gather_edits(args.repos, args.cache), *gather_bugs(args.repos, args.cache)]
        if args.signs:
            args.signs.write_bytes(pickle.dumps(changes))
    report(changes)


if __name__ == "__main__":
    main()
