"""Training cases for the scope model, mined from the histories of the benchmark's repositories.

  clean    one focused commit, with its own message as the task
  tangled  the same, plus an unrelated commit from nearby
  stray    the same, plus a few small hunks that later commits made to the same files
  both     two unrelated commits, with a task that asks for both

The labels follow from how a case is built, so they are noisy: a commit that looks focused may not
be. Everything is seeded, and a repository is read only up to its newest commit in the dev set.
"""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import scope as scorer
from forge_analyzers.base.text import stems
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of

CASES = Path(__file__).parent / "cases"
# Of each main kind of case. Mining is slow, and the listed cases count for most.
WANTED = {
    "pallets/click": 20,
    "pallets/flask": 20,
    "encode/httpx": 0,
    "expressjs/express": 0,
    "honojs/hono": 0,
    "spf13/cobra": 20,
    "BurntSushi/ripgrep": 20,
    "google/gson": 0,
    "psf/requests": 10,
    "pydata/xarray": 0,
    "pylint-dev/pylint": 0,
    "mwaskom/seaborn": 10,
}
UNFOCUSED = re.compile(
    r"[;&+]|, |\b(and|also|misc|various|some|several|more|minor|few|other|wip|merge|release|bump"
    r"|revert|review|feedback|comments|clean ?ups?|tweaks?|fixes|changes|updates"
    r"|v?\d+\.\d+\.\d+)\b",
    re.IGNORECASE,
)
FILLER = set(stems("fix add use the for in to of on with when remove feat support not is a an"))


class Commit(NamedTuple):
    id: str
    parent: str
    author: str
    time: int
    subject: str
    paths: frozenset[str]
    code: frozenset[str]
    lines: int


class Example(NamedTuple):
    """A change from `base` to `tree`, in a scratch repository."""

    id: str
    kind: str
    task: str
    base: str
    tree: str
    beyond: set[scorer.Line]
    lines: set[scorer.Line]
    context: str = ""


def listed_cases(name: str) -> list[scorer.Case]:
    return [json.loads(line) for line in (CASES / name).read_text().splitlines()]


def scratch_repository(repos: Path, name: str, work: Path) -> None:
    source = scorer.locate(repos, name)
    objects = scorer.git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    scorer.git(work.parent, "init", "-q", "--template=", work.name)
    (work / ".git/objects/info/alternates").write_text(objects)


def listed_examples(repos: Path, name: str, work: Path, file: str) -> Iterator[Example]:
    for case in listed_cases(file):
        if case["repo"] != name:
            continue
        first, patches = case.get("first") or case["base"], []
        if "second" in case:
            patches = [patch_of(work, case["second"])]
        if "patches" in case:
            patches = [
                scorer.records(repos, case["patches"])[case["instance"]]["model_patch"] + "\n"
            ]
        tree = applied(work, first, patches)
        lines = scorer.changed(work, case["base"], tree)
        beyond = scorer.within(lines, case.get("beyond", []))
        if "second" in case:
            second = scorer.changed(work, first, tree)
            beyond = lines - second if case["task"] == case["second"] else lines & second
        task = scorer.task_text(repos, case)
        yield Example(case["id"], case["kind"], task, case["base"], tree, beyond, lines)


class Miner:
    def __init__(self, repos: Path, name: str, work: Path) -> None:
        self.repos, self.name, self.work, self.wanted = repos, name, work, WANTED[name]
        listed = [case for case in listed_cases("scope-dev.jsonl") if case["repo"] == name]
        taken = {case.get(role) for case in listed for role in ("first", "second")}
        commits = history(work, [case["base"] for case in listed])
        self.focused = [c for c in commits if c.id not in taken and is_focused(c)]
        self.chance = random.Random(name)

    def about_code(self) -> Iterator[Example]:
        self.chance.seed(self.name)
        places = self.places(with_code=True)
        # One-hunk commits teach nothing, as there is nothing to tell apart.
        for place in sorted(places, key=lambda p: self.focused[p].lines < 8)[: self.wanted]:
            yield from self.example("clean", self.focused[place], [], [self.focused[place]])
        self.chance.shuffle(places)
        for turn, place in enumerate(places[: self.wanted]):
            first, later = self.focused[place], self.unrelated_after(place)
            later.sort(key=lambda other: bool(other.code) == (turn % 12 == 0))
            sharing = [other for other in later if other.code & first.code]
            for second in (sharing if turn % 3 == 1 else [])[:2] + later[:2]:
                task = self.chance.choice([first, second]) if second.code else first
                if found := self.example(
                    "tangled", first, [patch_of(self.work, second.id)], [task]
                ):
                    yield from found
                    break
            strays = [h for other in sharing[:3] for h in small_hunks(self.work, other, first)[:1]]
            if strays and turn % 3 == 0:
                yield from self.example("stray", first, strays, [first])

    def about_other_things(self) -> Iterator[Example]:
        """Tasks about documents, tests or configuration, and tasks that ask for two things."""
        self.chance.seed(self.name)
        for with_code in (False, True):
            for place in self.places(with_code)[: self.wanted // 6]:
                first = self.focused[place]
                if not with_code:
                    yield from self.example("clean", first, [], [first])
                for second in [other for other in self.unrelated_after(place) if other.code][:1]:
                    kind, tasks = ("both", [first, second]) if with_code else ("tangled", [first])
                    yield from self.example(kind, first, [patch_of(self.work, second.id)], tasks)

    def places(self, with_code: bool) -> list[int]:
        """Old history is squashed less and described worse, so the newer part is preferred."""
        places = [n for n, commit in enumerate(self.focused) if bool(commit.code) == with_code]
        places = places[-3 * self.wanted :]
        self.chance.shuffle(places)
        return places

    def unrelated_after(self, place: int) -> list[Commit]:
        later = [
            c for c in self.focused[place + 1 : place + 25] if unrelated(self.focused[place], c)
        ]
        self.chance.shuffle(later)
        return later

    def example(
        self, kind: str, first: Commit, patches: list[str], tasks: list[Commit]
    ) -> list[Example]:
        """Empty if a patch does not apply."""
        try:
            tree = applied(self.work, first.id, patches)
        except RuntimeError:
            return []
        lines = scorer.changed(self.work, first.parent, tree)
        second = scorer.changed(self.work, first.id, tree)
        beyond = set() if kind == "both" else lines & second if first in tasks else lines - second
        style = "subject" if self.chance.random() < 0.7 or kind == "both" else "message"
        asked = [{"repo": self.name, "style": style, "task": commit.id} for commit in tasks]
        task = ", and ".join(scorer.task_text(self.repos, case) for case in asked)
        return [Example(f"{first.id[:8]}-{kind}", kind, task, first.parent, tree, beyond, lines)]


def history(work: Path, tips: list[str], most: int = 300) -> list[Commit]:
    form = "--format=%x00%H%x01%P%x01%ae%x01%at%x01%s"
    options = ("--no-merges", "--min-parents=1", "--no-renames", "--numstat", "-n", str(most))
    commits = []
    for record in scorer.git(work, "log", *options, form, *tips).split("\0")[1:]:
        head, *rows = record.strip().split("\n")
        id, parent, author, time, subject = head.split("\x01")
        counts = [row.split("\t") for row in rows if row]
        paths = frozenset(path for _, _, path in counts)
        code = frozenset(p for p in paths if kind_of(p) == "source" and language_of(p))
        lines = sum(int(n) for row in counts for n in row[:2] if n != "-")
        commits.append(Commit(id, parent, author, int(time), subject, paths, code, lines))
    return commits[::-1]


def is_focused(commit: Commit) -> bool:
    described = len(commit.subject.split()) >= 3 and not UNFOCUSED.search(commit.subject)
    return described and 0 < len(commit.paths) <= 12 and 2 <= commit.lines <= 300


def unrelated(first: Commit, second: Commit) -> bool:
    same_sitting = first.author == second.author and abs(first.time - second.time) < 6 * 3600
    shared = set(stems(first.subject)) & set(stems(second.subject)) - FILLER
    return not same_sitting and not shared


def patch_of(work: Path, commit: str, *paths: str) -> str:
    return scorer.git(work, "diff-tree", "-p", "--binary", f"{commit}^", commit, "--", *paths)


def small_hunks(work: Path, commit: Commit, host: Commit) -> list[str]:
    header, *hunks = re.split(
        r"(?m)^(?=@@ )", patch_of(work, commit.id, min(commit.code & host.code))
    )
    return [header + hunk for hunk in hunks[::-1] if len(re.findall(r"(?m)^[+-]", hunk)) <= 6]


def applied(work: Path, commit: str, patches: list[str]) -> str:
    if not patches:
        return commit
    scorer.git(work, "read-tree", commit)
    for patch in patches:
        scorer.git(work, "apply", "--cached", stdin=patch)
    return scorer.git(work, "write-tree").strip()
