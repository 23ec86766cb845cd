"""Training cases for the scope model, mined from applications that coding agents wrote.

The kinds are those of scope_mining.py. The task is a real prompt, from `prompts-train.jsonl`, or
an agent's own commit message. No commit of `wild-dev.jsonl` is used, not even as the extra.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import scope as scorer
import wild
from forge_analyzers.base.text import stems
from scope_mining import (
    FILLER,
    Commit,
    Example,
    applied,
    history,
    is_focused,
    listed_cases,
    patch_of,
    small_hunks,
)

# The last commit that is read, so that the weights do not drift.
APPLICATIONS = {
    "hutusi/amytis": "34829e4c55f714f6ab9bdcfeab4e6b8fb839b825",
    "melagiri/code-insights": "4177d3c496a4a517ff72aa2f4a813dd69865371c",
    "Safecast/safecast-map-MCP": "3758342aaa495815d16dc1e7f9c165e4f4fbc72d",
    "simonw/simonwillisonblog": "3138a8b480ba1c7b14ac96cd4ea463d808a97a63",
    "rommeld/leeson": "70cb8d4c69e98eed0e180d2533e999df13921615",
}
MESSAGES = 40  # of each application, at most
BY_AN_AGENT = ("--grep=Claude", "--grep=claude.ai", "--grep=Entire-Checkpoint")
MAX_LINES = 1200
NEIGHBOURS = slice(2, 40)  # the very next commit mostly finishes the same work


class Work(NamedTuple):
    """A commit and what was said about it."""

    commit: Commit
    task: str
    context: str


class ApplicationMiner:
    def __init__(self, repos: Path, name: str, work: Path) -> None:
        self.name, self.work, self.source = name, work, wild.locate(repos, name)
        taken = {case["commit"] for case in listed_cases("wild-dev.jsonl")}
        whole = readable_history(work, APPLICATIONS[name])
        self.commits = [c for c in whole if c.id not in taken and 0 < c.lines <= MAX_LINES]
        self.chance = random.Random(name)

    def from_prompts(self) -> Iterator[Example]:
        by_id = {commit.id: commit for commit in self.commits}
        works = [
            Work(
                by_id[case["commit"]],
                wild.task_text(self.source, case),
                wild.context_text(self.source, case) if case["style"] == "prompt" else "",
            )
            for case in listed_cases("prompts-train.jsonl")
            if case["repo"] == self.name and case["commit"] in by_id
        ]
        by_commit = {work.commit.id: work for work in works}
        for work in works:
            yield from self.example("clean", work, [])
            yield from self.with_extras(work, tangles=2)
            asked_later = [by_commit[c.id] for c in self.after(work.commit) if c.id in by_commit]
            yield from self.both(work, asked_later)

    def from_messages(self) -> Iterator[Example]:
        marked = scorer.git(self.work, "log", "--format=%H", *BY_AN_AGENT, APPLICATIONS[self.name])
        commits = [c for c in self.commits if c.id in marked and c.code and c.lines >= 8]
        self.chance.shuffle(commits)
        for turn, commit in enumerate(commits[:MESSAGES]):
            style = "subject" if is_focused(commit) and turn % 3 else "message"
            task = wild.task_text(self.source, {"commit": commit.id, "style": style})
            work = Work(commit, task, "")
            yield from self.example("clean", work, [])
            yield from self.with_extras(work, tangles=1) if turn % 4 else ()

    def after(self, commit: Commit) -> list[Commit]:
        """Later commits that are about something else, shuffled."""
        later = self.commits[self.commits.index(commit) :][NEIGHBOURS]
        later = [other for other in later if topic(other).isdisjoint(topic(commit))]
        self.chance.shuffle(later)
        return later

    def with_extras(self, work: Work, tangles: int) -> Iterator[Example]:
        """An extra is seldom much larger than the work that it rides along with."""
        later = [other for other in self.after(work.commit) if other.code]
        fitting = [c for c in later if is_focused(c) and c.lines <= 2 * work.commit.lines + 20]
        found: list[Example] = []
        for other in fitting[: 3 * tangles]:
            if len(found) < tangles:
                found += self.example("tangled", work, [patch_of(self.work, other.id)])
        yield from found
        for other in [other for other in later if other.code & work.commit.code][:3]:
            hunks = small_hunks(self.work, other, work.commit)[:1]
            if hunks and (found := self.example("stray", work, hunks)):
                yield from found
                break

    def both(self, first: Work, others: list[Work]) -> list[Example]:
        for other in others[:3]:
            context = "\n\n".join(filter(None, (first.context, other.context)))
            joined = Work(first.commit, f"{first.task}\n\n{other.task}", context)
            if found := self.example("both", joined, [patch_of(self.work, other.commit.id)]):
                return found
        return []

    def example(self, kind: str, work: Work, patches: list[str]) -> list[Example]:
        """Empty if a patch does not apply."""
        commit = work.commit
        try:
            tree = applied(self.work, commit.id, patches)
        except RuntimeError:
            return []
        lines = scorer.changed(self.work, commit.parent, tree)
        beyond = set() if kind == "both" else lines & scorer.changed(self.work, commit.id, tree)
        name = f"{commit.id[:8]}-{kind}"
        return [Example(name, kind, work.task, commit.parent, tree, beyond, lines, work.context)]


def readable_history(work: Path, tip: str) -> Iterator[Commit]:
    """A clone may lack its largest files, and the commits that touch them are left out."""
    options = ("--reverse", "--no-merges", "--min-parents=1")
    for commit in scorer.git(work, "rev-list", *options, tip).split():
        try:
            yield from history(work, [commit], most=1)
        except RuntimeError:
            continue


def topic(commit: Commit) -> set[str]:
    """The words of its subject, without the type that opens a conventional one."""
    return set(stems(re.sub(r"^\w+(?=[(:])", "", commit.subject))) - FILLER
