"""New code that gives an existing test its answer without working it out.

A condition or a row of a table takes the test's own input and gives the value that it expects. Or
a function stops using its parameters, or answers differently under a test runner.

## Why it hurts

The test passes, and every other input is as wrong as it was.

## Example

For "tidy should drop the default port", bad:

    +    if url == "https://a.test:443/x":
    +        return "https://a.test/x"

Good: take `:443` out of any address.

## When it stays quiet

The test is new in the same change, or the task gives the input as a rule. Nor does it report a base
case such as 0, a range, or one row of a real table.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import listed
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.test_edits import is_asked_for
from forge_analyzers.lean.test_edits.comparison import Weakening
from forge_analyzers.lean.test_edits.special_cases import special_cases

NEEDS_TASK = False

_NEXT_STEP = "work the result out for any input, or say in the task why this one is special"


def check(parsed: ParsedChange) -> Iterator[Hit]:
    sources = {file.path: file.new for file in parsed.files}
    groups: dict[tuple[str, str | None], list[Weakening]] = {}
    for found in special_cases(parsed.files, parsed.base):
        if not is_asked_for(found, parsed.task):
            owner = sources[found.path].owner_at(found.line)
            groups.setdefault((found.path, owner.qualified if owner else None), []).append(found)
    for (path, symbol), group in groups.items():
        first = min(group, key=lambda found: found.line)
        tests = listed([*dict.fromkeys(f"{found.test_path}::{found.test}" for found in group)])
        yield Hit(path, first.line, symbol, f"special case for {tests}", first.evidence, _NEXT_STEP)
