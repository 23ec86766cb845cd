"""A new file that is named as a throwaway script, backup copy, log or summary note.

Nothing runs such a file and nobody keeps it up, yet every later reader has to work out that it does
not matter. For "fix the crash on an empty header":

    M src/headers.py
    A reproduce_crash.py    <- make it a test
    A FIX_SUMMARY.md        <- put it in the commit message

A file is left alone if the task asks for it, another changed file refers to it, it lies among tests
or fixtures, or its folder already holds such files.
"""

from collections.abc import Iterator, Mapping

from forge_analyzers.base.text import listed
from forge_analyzers.lean.facts.leftovers import Sort, leftovers
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit

_ADVICE: dict[Sort, tuple[str, str]] = {
    "script": ("left-over throwaway script", "delete it, or turn what it checks into a test"),
    "backup": ("left-over backup copy", "delete it; git keeps the old version"),
    "log": ("left-over log", "delete it, or add it to .gitignore"),
    "note": ("left-over summary note", "delete it, and put what matters in the commit message"),
}


def check(parsed: ParsedChange) -> Iterator[Hit]:
    return (hit._replace(certain=True) for hit in leftover_hits(parsed, _ADVICE))


def leftover_hits(parsed: ParsedChange, advice: Mapping[Sort, tuple[str, str]]) -> Iterator[Hit]:
    """One for each sort of file that has a message and a next step in `advice`."""
    found = leftovers(parsed)
    for sort, (message, step) in advice.items():
        if paths := [path for path, leftover in found.items() if leftover.sort == sort]:
            first, *others = paths
            segments = [segment for path in paths for segment in parsed.segments_by_path[path]]
            said = f"{message}, along with {listed(others)}" if others else message
            yield Hit(first, segments[0].start, None, said, found[first].reason, step, segments)
