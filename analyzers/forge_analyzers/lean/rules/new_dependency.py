"""A dependency that the task does not mention.

Reads `pyproject.toml`, requirements files, `Pipfile`, `setup.py`, `setup.cfg`, `package.json`,
`go.mod`, `Cargo.toml`, `pom.xml`, Gradle's builds and version catalogs, `Gemfile`, gemspecs,
`composer.json`, `.csproj` files and `Package.swift`.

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
- Only its version changes, or another manifest of the repository already has it.
- It is one of the repository's own packages, an indirect one, or the types of one
  already there.
- The manifest belongs to a fixture, an example or a benchmark.
"""

import re
from collections.abc import Iterator

from forge_analyzers.languages.manifests import ecosystem_of, read_manifest
from forge_analyzers.lean.facts import Facts
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.rules import Hit
from forge_analyzers.task.reading.task import Task
from forge_analyzers.task.reading.wishes import Wish
from forge_analyzers.text import listed
from forge_analyzers.words import identifiers

NEEDS_TASK = True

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
    added: dict[ChangedFile, set[str]] = {}
    known: set[tuple[str, str]] = set()  # the ecosystem, and the identity
    for file in facts.files:
        if file.kind == "generated" or re.search(_NOT_SHIPPED, file.path):
            continue
        old, new = (
            read_manifest(file.path, "\n".join(side.lines)) for side in (file.old, file.new)
        )
        if old and new:
            known.add((ecosystem_of(file.path), _identity(new.name)))
            names = set(new.dependencies) - set(old.dependencies)
            added[file] = {name for name in names if not _is_named(name, task)}
    if not any(added.values()) or task.wants(Wish.DEPENDENCY):
        return
    known.update(_known_before(facts))
    for file, names in added.items():
        unknown = (
            name for name in names if (ecosystem_of(file.path), _identity(name)) not in known
        )
        if lines := _lines_with(file, sorted(unknown)):
            yield _hit(file, lines)


def _known_before(facts: Facts) -> Iterator[tuple[str, str]]:
    """The repository's own packages, and what they already depend on."""
    manifests = dict(facts.base.manifests)
    for file in facts.files:
        if manifest := read_manifest(file.path, "\n".join(file.old.lines)):
            manifests[file.path] = manifest
    for path, manifest in manifests.items():
        if not re.search(_NOT_SHIPPED, path):
            names = (manifest.name, *manifest.dependencies)
            yield from ((ecosystem_of(path), _identity(name)) for name in names)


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
    # A map's notation spreads `group:name` over two strings.
    added |= {
        name: added[last]
        for name in names
        if (last := name.rpartition(":")[2]) in added and name not in added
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
