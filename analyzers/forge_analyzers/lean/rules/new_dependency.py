"""A dependency that the task does not mention.

Reads `pyproject.toml`, requirements files, `setup.py`, `setup.cfg`, `package.json`, `go.mod`,
`Cargo.toml`, `pom.xml`, Gradle builds, `Gemfile`, gemspecs, `composer.json`, `.csproj` files and
`Package.swift`.

## Why it hurts

One line in a manifest brings in a stranger's code, licence and release schedule for good. That is
a decision for the project, and easy to miss in a change about something else.

## Example

For "pad the invoice number to six digits", bad:

    +    "left-pad": "^1.3.0",

Good:

    +  return String(number).padStart(6, "0")

## When it stays quiet

- The task names the package, or asks for a dependency, a library or an upgrade.
- Only its version changes, or it moves between groups or manifests.
- It is the project's own package, an indirect one, or the types of one already there.
- The manifest belongs to a fixture, an example or a benchmark.
"""

import re
from collections.abc import Iterator

from forge_analyzers.lean.facts import Facts
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.manifests import declared, reader_for
from forge_analyzers.lean.rules import Hit
from forge_analyzers.task.reading.asks import asks
from forge_analyzers.task.reading.task import Task
from forge_analyzers.text import listed
from forge_analyzers.words import identifiers

NEEDS_TASK = True

_ASKS_FOR_ONE = (
    r"\b(?:add|us|install|introduc|updat|upgrad|bump|switch|migrat|pull|declar|missing)\w*\b.{0,40}"
    r"\b(?:dependenc|deps?\b|requirements\b|librar|third.party|(?:a|new) (?:package|crate|gem)\b)"
    r"|\(deps(?:-dev)?\)"
)
_NOT_SHIPPED = r"(?:^|/)_*(?:fixtures?|testdata|examples?|samples?|bench\w*+)_*/"
_COMMON_PARTS = frozenset(
    identifiers(
        "com org net github golang api core js go py python node lib plugin types test tests utils"
        " cli client config dev common the for and"
    )
)


def check(facts: Facts) -> Iterator[Hit]:
    task = facts.task
    assert task is not None
    known: set[str] = set()
    manifests = []
    for file in facts.files:
        reader = reader_for(file.path)
        if reader is None or file.kind == "generated" or re.search(_NOT_SHIPPED, file.path):
            continue
        before, after = (declared(reader, "\n".join(side.lines)) for side in (file.old, file.new))
        if before is not None and after is not None:
            known.update(map(_identity, before))
            manifests.append((file, after - before))
    for file, names in manifests:
        new = sorted(n for n in names if _identity(n) not in known and not _is_named(n, task))
        if new and not asks(task, _ASKS_FOR_ONE) and (lines := _lines_with(file, new)):
            yield _hit(file, lines)


def _identity(name: str) -> str:
    """The same under any spelling or major version, and for a package and its types."""
    return re.sub(r"[-_.]+", "-", re.sub(r"^@types/|^types-|[/.]v\d+$", "", name.lower()))


def _is_named(name: str, task: Task) -> bool:
    """People say "vitest" for `@vitest/coverage-v8`, and "yaml" for `PyYAML`."""
    whole = _identity(name)
    parts = {*re.split(r"\W+", whole), whole.removeprefix("py")} - _COMMON_PARTS
    said = {word.lower() for word in task.names}
    spelt_out = re.search(rf"(?<!\w){re.escape(whole)}(?!\w)", _identity(task.text))
    return bool(spelt_out) or any(len(part) > 3 and part in said for part in parts)


def _lines_with(file: ChangedFile, names: list[str]) -> dict[str, int]:
    added = {
        word: number
        for hunk in file.hunks
        for number, line in enumerate(hunk.added, hunk.new_start)
        for phrase in re.findall(r"[\w@./:~-]+", line)
        for word in (phrase.rstrip("~"), ":".join(phrase.split(":")[:2]), *re.split("[./]", phrase))
    }
    return {name: added.get(name, hunk.new_start) for name in names for hunk in file.hunks[:1]}


def _hit(file: ChangedFile, lines: dict[str, int]) -> Hit:
    line = max(min(lines.values()), 1)
    noun = "dependency" if len(lines) == 1 else "dependencies"
    return Hit(
        file.path,
        line,
        None,
        f"new {noun} {listed([*lines])}, which the task does not mention",
        file.new.lines[line - 1].strip()[:120],
        "use what the project already has, or say in the task why this is needed",
    )
