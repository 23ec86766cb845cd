"""A file swept into the change: local settings, an agent's set-up, or one that nothing names.

Local files carry one machine's paths and secrets to everyone. An agent's shared set-up, such as a
new `AGENTS.md`, gets no review of its own inside other work. For "pass --release to cargo":

    M src/build.py
    M .claude/settings.local.json    <- one person's
    A sandbox.sh                     <- nothing names it

Set-up, and a new shell script or data file that nothing names, count only when there is a task and
the change also edits existing code.
"""

from collections.abc import Iterator

from forge_analyzers.lean.facts.leftovers import Sort
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.rules.scratch_file import leftover_hits

# These may be a person's own, so no step says to delete them.
_ADVICE: dict[Sort, tuple[str, str]] = {
    "local": ("local settings or state", "leave it out of the commit, and add it to .gitignore"),
    "setup": ("an agent's set-up beside other work", "give it a commit of its own"),
    "unused": ("a new file that nothing uses", "leave it out of the commit, or add what uses it"),
}


def check(parsed: ParsedChange) -> Iterator[Hit]:
    return leftover_hits(parsed, _ADVICE)
