"""Fit the scope model's weights.

Writes the product's `weights.json`, fitted on every repository. With --held-out, it also fills that
folder with one `owner+name.json` for each repository, fitted without it. Mining takes most of the
time, so its results stay in --cache; delete that folder when forge's parsing changes.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from application_mining import APPLICATIONS
from forge_analyzers.lean.scope.groups import (
    group_by_links,
    mismatch_features,
    sides_of,
    stray_features,
)
from forge_analyzers.lean.scope.links import WEIGHTS_FILE, LinkGraph, Weights
from forge_analyzers.lean.scope.words import COMMON_WORDS_FILE
from scope_cases import WITH_EXTRAS, Case, Table, common_words, load_examples, prepare
from scope_mining import WANTED

FOLDS = 4
REPOSITORIES = [*WANTED, *APPLICATIONS]


class Samples:
    def __init__(self) -> None:
        self.tables: list[Table] = []
        self.labels: list[np.ndarray] = []
        self.weights: list[np.ndarray] = []

    def add(self, table: Table, labels: object, weights: object) -> None:
        self.tables.append(table)
        self.labels.append(np.broadcast_to(labels, len(table.values)))
        self.weights.append(np.broadcast_to(weights, len(table.values)))

    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        weights = np.concatenate(self.weights)
        kept = weights > 0
        values = np.vstack([table.values for table in self.tables])[kept]
        return values, np.concatenate(self.labels)[kept], weights[kept] / weights[kept].mean()

    def logistic(self, balanced: bool = False, standardised: bool = False) -> dict[str, float]:
        """Standardising makes the penalty even; the scaling is folded back into the weights."""
        values, labels, weights = self.arrays()
        if balanced:
            weights[labels] *= weights[~labels].sum() / weights[labels].sum()
        spread = values.std(axis=0) + 1e-6 if standardised else 1.0
        model = LogisticRegression(C=0.03 if standardised else 0.3, solver="newton-cholesky")
        model.fit(values.astype(float) / spread, labels, weights)
        fitted = [*model.intercept_, *model.coef_[0] / spread]
        named = zip(["bias", *self.tables[0].names], fitted, strict=True)
        return {name: round(float(weight), 3) for name, weight in named}


def link_table(case: Case, relevance: list[float]) -> Table:
    assert case.links
    more = Table.of([{"relevance_gap": abs(relevance[a] - relevance[b])} for a, b in case.pairs])
    return Table(case.links.names + more.names, np.hstack([case.links.values, more.values]))


def fit(cases: list[Case]) -> Weights:
    samples = Samples()
    for case in cases:
        share = 1 / 3 if case.kind in ("clean", "control") else 1
        samples.add(
            case.relevance, ~case.off_task, (case.lines > 0) * share / len(case.lines) ** 0.7
        )
    relevance_model = samples.logistic()
    relevances = [case.relevance.chances(relevance_model) for case in cases]
    tables = [link_table(c, r) if c.pairs else None for c, r in zip(cases, relevances, strict=True)]

    samples = Samples()
    for case, table in zip(cases, tables, strict=True):
        if table and case.kind in WITH_EXTRAS:
            first, second = np.array(case.pairs).T
            off, known = case.off_task, (case.lines[first] > 0) & (case.lines[second] > 0)
            if case.kind == "stray":  # two strays may or may not come from one commit
                known &= ~(off[first] & off[second])
            samples.add(table, off[first] == off[second], known / len(first) ** 0.7)
    link_model = samples.logistic(balanced=True)

    graphs, samples = [], Samples()
    for case, relevance, table in zip(cases, relevances, tables, strict=True):
        links = dict(zip(case.pairs, table.chances(link_model), strict=True)) if table else {}
        graph = LinkGraph(case.ask, case.all_traits, case.matches, relevance, links)
        if table:
            graphs.append((case, graph))
        if case.kind in ("clean", "issue", "control"):
            samples.add(Table.of([mismatch_features(graph)]), case.kind == "control", case.weight)
    return Weights(relevance_model, link_model, fit_strays(graphs), samples.logistic())


def fit_strays(graphs: list[tuple[Case, LinkGraph]]) -> dict[str, float]:
    samples = Samples()
    for case, graph in graphs:
        groups = group_by_links(len(graph.traits), graph.links)
        beyond = np.array([case.beyond[list(group.members)].sum() for group in groups])
        lines = np.array([case.lines[list(group.members)].sum() for group in groups])
        purity, coverage = beyond / np.maximum(lines, 1), beyond / max(case.beyond.sum(), 1)
        weights = group_weights(case, purity, coverage) * (lines > 0)
        # Tests mostly support something, even where no link shows it.
        only_tests = np.array([graph.purposes_of(group.members) == {"test"} for group in groups])
        weights[(purity > 0.75) & only_tests] *= 0.15
        rows = [stray_features(graph, group, *sides_of(graph, group)) for group in groups]
        samples.add(Table.of(rows), purity > 0.75, np.where(weights > 0.01, weights, 0))
    return samples.logistic(standardised=True)


def group_weights(case: Case, purity: np.ndarray, coverage: np.ndarray) -> np.ndarray:
    """The off-task groups of a case share one vote, most of which goes to the best fit."""
    fits = np.where(purity > 0.75, (2 * purity * coverage / (purity + coverage + 1e-9)) ** 3, 0)
    on_task = (purity < 0.5) / len(purity) ** 0.3
    return case.weight * (fits / (fits.sum() or 1) + on_task)


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repos", type=Path, required=True, help="holds owner+name clones")
    parser.add_argument("--held-out", type=Path, help="a folder to fill")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for what was mined")
    parser.add_argument("--words", action="store_true", help="also count the common words again")
    args = parser.parse_args()

    by_name = {name: load_examples(args.repos, name, args.cache) for name in REPOSITORIES}
    if args.words:
        loaded = [row for rows in by_name.values() for row in rows]
        write_json(Path(COMMON_WORDS_FILE), common_words(loaded))
    cases = [case for name in REPOSITORIES for case in prepare(by_name[name])]
    print(dict(Counter(case.kind for case in cases)), flush=True)
    write_json(Path(WEIGHTS_FILE), fit(cases)._asdict())
    if not args.held_out:
        return
    args.held_out.mkdir(parents=True, exist_ok=True)
    for fold in range(FOLDS):
        left_out = REPOSITORIES[fold::FOLDS]
        print("fitting without", *left_out, flush=True)
        weights = fit([case for case in cases if case.repo not in left_out])
        for name in left_out:
            write_json(args.held_out / f"{name.replace('/', '+')}.json", weights._asdict())


if __name__ == "__main__":
    main()
