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
- It was listed as indirect before, so it is in the build already.
- The manifest belongs to a fixture, an example or a benchmark, or starts a project: it is the
  repository's first for its language, or comes with a new folder of code.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import clip, listed
from forge_analyzers.lean.additions.added import Added, Standing
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.rules import Hit

NEEDS_TASK = True


def check(parsed: ParsedChange) -> Iterator[Hit]:
    by_path: dict[str, list[Added]] = {}
    for added in parsed.additions:
        if added.kind == "dependency" and added.standing is not Standing.ACCOUNTED:
            by_path.setdefault(added.file.path, []).append(added)
    for path, group in by_path.items():
        first, noun = group[0], "dependency" if len(group) == 1 else "dependencies"
        said = "rules out" if first.standing is Standing.FORBIDDEN else "does not mention"
        yield Hit(
            path,
            first.line,
            None,
            f"new {noun} {listed([added.name for added in group])}, which the task {said}",
            clip(first.file.new.lines[first.line - 1], 120),
            "use what the project already has, or say in the task why this is needed",
        )
