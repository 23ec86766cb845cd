"""The mined examples, read as forge reads a change, with the features that need no weights."""

import math
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cloudpickle
import numpy as np

from application_mining import APPLICATIONS, ApplicationMiner
from forge_analyzers.base.config import Policy
from forge_analyzers.base.text import identifiers
from forge_analyzers.code.paths import REVIEWABLE
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.history import Base
from forge_analyzers.git.repo import open_repo
from forge_analyzers.lean.files import ChangedFile, load_files
from forge_analyzers.lean.scope.links import (
    Features,
    Matches,
    candidate_pairs,
    find_matches,
    link_features,
    relevance_features,
    vocabulary_of,
)
from forge_analyzers.lean.scope.traits import Traits, traits_of
from forge_analyzers.lean.scope.words import Ask, words_of
from forge_analyzers.lean.segments import cut_segments
from forge_analyzers.lean.stats import measure
from forge_analyzers.task.task import Task, read_task
from scope_mining import Example, Miner, listed_examples, scratch_repository

MAX_SEGMENTS = 80
RAREST_SHARE = 0.002  # a word in fewer of the changed files than this is as rare as any
WITH_EXTRAS = ("tangled", "stray")
# The listed cases were checked one by one. A prompt is there twice, with its context and without.
WEIGHT_BY_ORIGIN = {"listed": 3, "commits": 1, "messages": 1, "prompts": 0.7}


class Loaded(NamedTuple):
    repo: str
    origin: str
    example: Example
    files: list[ChangedFile]


@dataclass
class Table:
    names: list[str]
    values: np.ndarray

    @classmethod
    def of(cls, rows: list[Features]) -> "Table":
        values = np.array([list(row.values()) for row in rows], dtype=np.float32)
        return cls(list(rows[0]) if rows else [], values)

    def chances(self, model: dict[str, float]) -> list[float]:
        odds = self.values @ np.array([model[name] for name in self.names]) + model["bias"]
        return (1 / (1 + np.exp(-odds))).tolist()


@dataclass
class Case:
    repo: str
    origin: str
    example: Example
    kind: str  # the example's, or `control`
    ask: Ask
    all_traits: list[Traits]
    matches: Matches
    lines: np.ndarray  # scored lines, by segment
    beyond: np.ndarray
    relevance: Table
    pairs: list[tuple[int, int]] = field(default_factory=list)
    links: Table | None = None

    @property
    def weight(self) -> float:
        return WEIGHT_BY_ORIGIN[self.origin]

    @property
    def off_task(self) -> np.ndarray:
        return self.beyond * 2 > self.lines


def load_examples(repos: Path, name: str, cache: Path) -> list[Loaded]:
    stored = cache / f"{name.replace('/', '+')}.pickle"
    if not stored.exists():
        cache.mkdir(parents=True, exist_ok=True)
        stored.write_bytes(cloudpickle.dumps(mine(repos, name)))
    return cloudpickle.loads(stored.read_bytes())


def mine(repos: Path, name: str) -> list[Loaded]:
    print("mining", name, flush=True)
    loaded = []
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder, "work")
        scratch_repository(repos, name, work)
        repo = open_repo(str(work))
        for origin, examples in sources_of(repos, name, work):
            for example in examples:
                change = read_tree(repo, Base(example.base, "base"), example.tree)
                files, _ = load_files(repo, change, measure(None, change, Policy()))
                for file in files:  # the model reads neither, and they are slow to store
                    del file.before, file.after
                loaded.append(Loaded(name, origin, example, files))
    return loaded


def sources_of(repos: Path, name: str, work: Path) -> list[tuple[str, Iterator[Example]]]:
    if name in APPLICATIONS:
        application = ApplicationMiner(repos, name, work)
        return [("prompts", application.from_prompts()), ("messages", application.from_messages())]
    library = Miner(repos, name, work)
    return [
        ("listed", listed_examples(repos, name, work, "scope-dev.jsonl")),
        ("commits", library.about_code()),
        ("commits", library.about_other_things()),
    ]


def common_words(loaded: list[Loaded]) -> dict[str, str]:
    """By rarity. The repository that uses a word most is not counted, so jargon stays rare."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for name, origin, example, files in loaded:
        for file in files if origin == "commits" and example.kind == "clean" else ():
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
    """Each example with its context and without, and for a clean one also a control: the same
    change with another's task."""
    chance, peers = random.Random(0), defaultdict(list)
    for row in loaded:
        peers[row.repo, row.origin].append(row.example)
    for row in loaded:
        example, files = row.example, [file for file in row.files if file.kind in REVIEWABLE]
        segments = cut_segments(files)
        scored = [{(u.file.path, n) for n in u.new or [u.start]} & example.lines for u in segments]
        lines = np.array([len(found) for found in scored])
        beyond = np.array([len(found & example.beyond) for found in scored])
        degenerate = example.kind in WITH_EXTRAS and beyond.sum() in (0, lines.sum())
        if not 0 < len(segments) <= MAX_SEGMENTS or degenerate:
            continue
        vocabulary = vocabulary_of(segments)
        all_traits = traits_of(segments, vocabulary)
        pairs = candidate_pairs(vocabulary, all_traits)
        links = Table.of(
            [link_features(vocabulary, all_traits[a], all_traits[b]) for a, b in pairs]
        )
        for task in tasks_of(example):
            case = case_of(row, example.kind, Ask(task, vocabulary), all_traits, lines, beyond)
            case.pairs, case.links = pairs, links
            yield case
        other = chance.choice(peers[row.repo, row.origin])
        if example.kind in ("clean", "issue") and other.task[:40] != example.task[:40]:
            for task in tasks_of(other):
                yield case_of(row, "control", Ask(task, vocabulary), all_traits, lines, lines)


def tasks_of(example: Example) -> list[Task]:
    """The model has no say about a task that points elsewhere."""
    tasks = (read_task(example.task, context) for context in dict.fromkeys(("", example.context)))
    return [task for task in tasks if task and not task.points_elsewhere]


def case_of(
    row: Loaded,
    kind: str,
    ask: Ask,
    all_traits: list[Traits],
    lines: np.ndarray,
    beyond: np.ndarray,
) -> Case:
    matches = find_matches(ask, all_traits)
    relevance = Table.of(relevance_features(ask, all_traits, matches))
    return Case(
        row.repo, row.origin, row.example, kind, ask, all_traits, matches, lines, beyond, relevance
    )
