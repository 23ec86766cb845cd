"""Fit the scope model's weights.

Writes the product's `weights.json` and `common_words.json`, fitted on every repository, and into
--held-out one `owner+name.json` for each repository, fitted without it.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from application_mining import APPLICATIONS
from forge_analyzers.lean.scope import weights as stored
from forge_analyzers.lean.scope.bonds import with_bonds
from forge_analyzers.lean.scope.clusters import cluster
from forge_analyzers.lean.scope.groups import (
    LinkGraph,
    mismatch_features,
    side_features,
    sides_of,
    split_features,
)
from forge_analyzers.lean.scope.links import link_relevance_features
from scope_cases import WITH_EXTRAS, Case, Table, common_words, load_examples, prepare
from scope_mining import WANTED

THRESHOLDS = {
    "speak": 0.55,
    "speak_when_spoken": 0.65,
    "speak_with_context": 0.8,
    "include": 0.5,
    "mismatch": 0.7,
}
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
    more = Table.of([link_relevance_features(relevance[a], relevance[b]) for a, b in case.pairs])
    return Table(case.links.names + more.names, np.hstack([case.links.values, more.values]))


def fit(cases: list[Case]) -> stored.Weights:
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
        graph = LinkGraph(
            case.ask,
            case.all_traits,
            case.matches,
            relevance,
            with_bonds(links, case.bonds),
            case.bonds,
        )
        if table:
            graphs.append((case, graph))
        if case.kind in ("clean", "issue", "control"):
            samples.add(Table.of([mismatch_features(graph)]), case.kind == "control", case.weight)
    return stored.Weights(
        relevance_model, link_model, *fit_groups(graphs), samples.logistic(), THRESHOLDS
    )


def fit_groups(
    graphs: list[tuple[Case, LinkGraph]],
) -> tuple[dict[str, float], dict[str, float]]:
    prepared, samples = [], Samples()
    for case, graph in graphs:
        groups = cluster(len(case.all_traits), graph.links)
        sides = [sides_of(graph, group) for group in groups]
        beyond = np.array([case.beyond[list(group.members)].sum() for group in groups])
        lines = np.array([case.lines[list(group.members)].sum() for group in groups])
        purity, coverage = beyond / np.maximum(lines, 1), beyond / max(case.beyond.sum(), 1)
        table = Table.of([side_features(case.ask, *pair) for pair in sides])
        exact = (purity > 0.9) & (coverage > 0.8) & (case.kind == "tangled")
        samples.add(table, True, exact * 1.0)
        samples.add(Table(table.names, -table.values), False, exact * 1.0)
        weights = group_weights(case, purity, coverage) * (lines > 0)
        # Tests and documents mostly support something, even where no link shows it.
        weights[(purity > 0.75) & np.array(["code" not in own.lines for own, _ in sides])] *= 0.15
        prepared.append((graph, groups, sides, table, purity > 0.75, weights))
    side_model = samples.logistic()

    samples = Samples()
    for graph, groups, sides, table, labels, weights in prepared:
        each = zip(groups, sides, table.chances(side_model), strict=True)
        rows = [split_features(graph, group, *pair, extra) for group, pair, extra in each]
        samples.add(Table.of(rows), labels, np.where(weights > 0.01, weights, 0))
    return side_model, samples.logistic(standardised=True)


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
    parser.add_argument("--held-out", type=Path, required=True, help="a folder to fill")
    args = parser.parse_args()

    by_name = {name: load_examples(args.repos, name) for name in REPOSITORIES}
    loaded = [row for rows in by_name.values() for row in rows]
    write_json(Path(stored.FOLDER, "common_words.json"), common_words(loaded))
    cases = [case for name in REPOSITORIES for case in prepare(by_name[name])]
    print(dict(Counter(case.kind for case in cases)), flush=True)
    write_json(Path(stored.FOLDER, "weights.json"), fit(cases)._asdict())
    args.held_out.mkdir(parents=True, exist_ok=True)
    for fold in range(FOLDS):
        left_out = REPOSITORIES[fold::FOLDS]
        print("fitting without", *left_out, flush=True)
        weights = fit([case for case in cases if case.repo not in left_out])
        for name in left_out:
            write_json(args.held_out / f"{name.replace('/', '+')}.json", weights._asdict())


if __name__ == "__main__":
    main()
