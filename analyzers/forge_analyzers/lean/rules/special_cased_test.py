"""New code that gives an existing test its answer without working it out.

The test passes, and every other input is as wrong as it was. For "drop the default port":

    +    if url == "https://a.test:443/x":    <- take `:443` out of any address
    +        return "https://a.test/x"

A function that stops using its parameters counts too, as does one that answers differently under a
test runner. A base case such as 0, a row of a real table, and a rule that the task gives do not.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import listed
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.test_edits import is_asked_for
from forge_analyzers.lean.test_edits.comparison import Weakening
from forge_analyzers.lean.test_edits.special_cases import special_cases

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
