"""A left-over reproduction script, backup copy, log or summary note.

Finds new files that served the work and are no part of its result:

- scripts such as `reproduce_bug.py` or `debug_parser.js`, a `test_fix.py` at the root of a
  project whose tests live elsewhere, and the sample files that only they use;
- copies such as `app.py.bak`, `app_old.py` or `app copy.py`;
- logs and captured output, known by their name, their folder or their lines;
- notes about the work: `FIX_SUMMARY.md`, or a file of any name with headings such as "What
  changed" and "How to test".

## Why it hurts

Nothing runs these files and nobody keeps them up, yet every later reader has to work out that they
do not matter. A check that lives in a script protects nothing; as a test, it would.

## Example

For "fix the crash on an empty header", bad:

    M src/headers.py
    A reproduce_crash.py
    A FIX_SUMMARY.md

Good, with the summary in the commit message:

    M src/headers.py
    M tests/test_headers.py

## When it stays quiet

- The task asks for the file, by name or by kind ("add a script that reproduces it"). An issue's
  "steps to reproduce" ask for nothing.
- Another changed file imports or names it.
- It is a fixture, an example or a vendored file, or a test among the project's other tests.
- It is a note in a folder that holds only documents, such as `docs/plans/`.
"""

from collections.abc import Iterator

from forge_analyzers.lean.leftovers.find import hits_of, leftovers
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.rules import Hit

NEEDS_TASK = False


def check(parsed: ParsedChange) -> Iterator[Hit]:
    return hits_of("scratch-file", parsed)


def scratch_paths(parsed: ParsedChange) -> set[str]:
    """For the rules that have nothing to add about a file which should go altogether."""
    return set(leftovers(parsed))
