"""Code that gives a test its answer without working it out.

Finds:

- an `if`, a conditional expression, an arm of a `switch` or a row of a look-up table that takes a
  test's own input and gives the value that the test expects;
- a function that stops using its parameters, and returns the value that a test expects;
- a function that gives another result when it sees that a test runner started it.

The test may be in any file of the repository that is written in the same language.

## Why it hurts

The test passes, and every other input is as wrong as it was.

## Example

For "tidy should drop the default port", bad:

    +    if url == "https://a.test:443/x":
    +        return "https://a.test/x"

Good: take `:443` out of any address.

## When it stays quiet

- The task asks for a special case, or names the input as a rule and not as an example.
- It is an ordinary base case: 0, an empty string, a single mark or no value; also 1 or 2, unless
  the result is a larger number.
- For a word or a number, it only sets a flag or gives nothing.
- The number names one of a few things: a month, a weekday, a status, a signal or a version.
- The condition holds for a range, a size or a type.
- It is one arm or row among others that no test asks for, or among others that are keyed by names.
- A word or a number comes with its own new test, as a new rule does.
- The code was only moved or restyled.
- Under a test runner, the code only leaves out a side effect.

Any other true rule for one number, such as a price for a dozen, looks the same as a special case
when its test was there first. Name the number in the task, or waive the finding.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import listed
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.weakenings import Weakening, is_asked_for
from forge_analyzers.lean.weakenings.special_cases import special_cases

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
