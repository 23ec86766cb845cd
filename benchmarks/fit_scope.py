"""Fit the scope model's weights.

Writes the product's `weights.json` and `common_words.json`, fitted on every repository, and into
--held-out one `owner+name.json` for each repository, fitted without it.
"""

import argparse
import json
import math
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from forge_analyzers.git.base import Base
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.repo import open_repo
from forge_analyzers.lean.files import ChangedFile, load_files
from forge_analyzers.lean.policy import Policy
from forge_analyzers.lean.scope import weights as stored
from forge_analyzers.lean.scope.clusters import cluster
from forge_analyzers.lean.scope.groups import (
    LinkGraph,
    mismatch_features,
    side_features,
    sides_of,
    split_features,
)
from forge_analyzers.lean.scope.links import (
    candidate_pairs,
    link_features,
    link_relevance_features,
)
from forge_analyzers.lean.scope.relevance import Ask, relevance_features
from forge_analyzers.lean.scope.traits import Traits, traits_of
from forge_analyzers.lean.scope.vocabulary import Vocabulary, words_of
from forge_analyzers.lean.segments import cut_segments
from forge_analyzers.lean.stats import measure
from forge_analyzers.paths import REVIEWABLE
from forge_analyzers.task.reading.task import read_task
from forge_analyzers.words import identifiers
from scope_mining import WANTED, Example, Miner, listed_examples, scratch_repository

THRESHOLDS = {"speak": 0.5, "include": 0.5, "mismatch": 0.7}
FOLDS = 4
MAX_UNITS = 200
RAREST_SHARE = 0.002  # a word in fewer of the changed files than this is as rare as any
WITH_EXTRAS = ("tangled", "stray")

Loaded = tuple[str, bool, Example, list[ChangedFile]]  # repository, whether mined, ...


@dataclass
class Table:
    names: list[str]
    values: np.ndarray

    @classmethod
    def of(cls, rows: list[stored.Features]) -> "Table":
        values = np.array([list(row.values()) for row in rows], dtype=np.float32)
        return cls(list(rows[0]) if rows else [], values)

    def chances(self, model: dict[str, float]) -> list[float]:
        odds = self.values @ np.array([model[name] for name in self.names]) + model["bias"]
        return (1 / (1 + np.exp(-odds))).tolist()


@dataclass
class Case:
    repo: str
    kind: str
    weight: float
    ask: Ask
    all_traits: list[Traits]
    lines: np.ndarray  # scored lines, by segment
    beyond: np.ndarray
    relevance: Table
    pairs: list[tuple[int, int]] = field(default_factory=list)
    links: Table | None = None

    @property
    def off_task(self) -> np.ndarray:
        return self.beyond * 2 > self.lines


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
        model = LogisticRegression(C=0.1 if standardised else 0.3, solver="newton-cholesky")
        model.fit(values.astype(float) / spread, labels, weights)
        fitted = [*model.intercept_, *model.coef_[0] / spread]
        named = zip(["bias", *self.tables[0].names], fitted, strict=True)
        return {name: round(float(weight), 3) for name, weight in named}


def load_examples(repos: Path, name: str) -> list[Loaded]:
    print("mining", name, flush=True)
    loaded = []
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder, "work")
        scratch_repository(repos, name, work)
        repo, miner = open_repo(str(work)), Miner(repos, name, work)
        for mined, examples in (
            (False, listed_examples(repos, name, work, "scope-dev.jsonl")),
            (True, miner.about_code()),
            (True, miner.about_other_things()),
        ):
            for example in examples:
                change = read_tree(repo, Base(example.base, "base"), example.tree)
                files, _ = load_files(repo, change, measure(None, change, Policy()))
                loaded.append((name, mined, example, files))
    return loaded


def common_words(loaded: list[Loaded]) -> dict[str, str]:
    """By rarity. The repository that uses a word most is not counted, so jargon stays rare."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for name, mined, example, files in loaded:
        for file in files if mined and example.kind == "clean" else ():
            text = "\n".join(line for hunk in file.hunks for line in hunk.added + hunk.removed)
            counts[name].update(words_of(identifiers(text)))
            totals[name] += 1
    bands = defaultdict(list)
    for word in sorted(set().union(*counts.values())):
        *shares, _ = sorted(counts[name][word] / totals[name] for name in totals)
        if shares[-2]:
            rarity = round(math.log(sum(shares) / len(shares)) / math.log(RAREST_SHARE), 1)
            bands[max(rarity, 0.1)].append(word)
    return {str(rarity): " ".join(bands[rarity]) for rarity in sorted(bands) if rarity < 1}


def prepare(loaded: list[Loaded]) -> Iterator[Case]:
    """Each example, and for a clean one also a control: the same change with another's task."""
    chance, tasks = random.Random(0), defaultdict(list)
    for name, _, example, _ in loaded:
        tasks[name].append(example.task)
    for name, mined, example, files in loaded:
        files = [file for file in files if file.kind in REVIEWABLE]
        segments, task = cut_segments(files), read_task(example.task)
        scored = [{(u.file.path, n) for n in u.new or [u.start]} & example.lines for u in segments]
        lines = np.array([len(found) for found in scored])
        beyond = np.array([len(found & example.beyond) for found in scored])
        degenerate = example.kind in WITH_EXTRAS and beyond.sum() in (0, lines.sum())
        if not task or not 0 < len(segments) <= MAX_UNITS or degenerate:
            continue
        vocabulary = Vocabulary(files)
        ask, all_traits = Ask(task, vocabulary), traits_of(segments, vocabulary)
        relevance = Table.of(relevance_features(ask, all_traits))
        # The listed cases were checked one by one, so their labels are worth more.
        case = Case(
            name, example.kind, 1 if mined else 3, ask, all_traits, lines, beyond, relevance
        )
        other = read_task(chance.choice(tasks[name]))
        if example.kind in ("clean", "issue") and other and other.subject != task.subject:
            wrong = Ask(other, vocabulary)
            table = Table.of(relevance_features(wrong, all_traits))
            yield replace(case, kind="control", ask=wrong, beyond=lines, relevance=table)
        case.pairs = candidate_pairs(ask, all_traits)
        case.links = Table.of(
            [link_features(ask, all_traits[a], all_traits[b]) for a, b in case.pairs]
        )
        yield case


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
        graph = LinkGraph(case.ask, case.all_traits, relevance, links)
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

    loaded = [row for name in WANTED for row in load_examples(args.repos, name)]
    write_json(Path(stored.FOLDER, "common_words.json"), common_words(loaded))
    cases = list(prepare(loaded))
    print(dict(Counter(case.kind for case in cases)), flush=True)
    write_json(Path(stored.FOLDER, "weights.json"), fit(cases)._asdict())
    args.held_out.mkdir(parents=True, exist_ok=True)
    for fold in range(FOLDS):
        left_out = list(WANTED)[fold::FOLDS]
        print("fitting without", *left_out, flush=True)
        weights = fit([case for case in cases if case.repo not in left_out])
        for name in left_out:
            write_json(args.held_out / f"{name.replace('/', '+')}.json", weights._asdict())


if __name__ == "__main__":
    main()
