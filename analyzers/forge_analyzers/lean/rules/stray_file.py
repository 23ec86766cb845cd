"""Local settings, an agent's set-up, or a new file that nothing names.

Finds files that lay in the working tree and were swept into the change:

- what one person's agent, editor or desktop keeps for itself, new or edited:
  `.claude/settings.local.json`, aider's histories, `.idea/workspace.xml`, `.DS_Store` or a new
  `.env`;
- with a task, an agent's shared set-up beside work on code: new instructions such as `AGENTS.md` or
  `.cursor/rules/`, and any edit to settings such as `.claude/settings.json` or `.mcp.json`;
- with a task, a new script, document, picture or data file that nothing names, and a data file at
  the root that only a run of the program accounts for.

## Why it hurts

Local files carry one machine's paths, permissions and secrets to everyone. Shared set-up changes
what every agent on the project does, and gets no review of its own inside other work. A file that
nothing uses stays, because nobody can tell that it may go.

## Example

For "pass --release to cargo", bad:

    M src/build.py
    M .claude/settings.local.json
    A try-build.sh

Good:

    M src/build.py

## When it stays quiet

- The task names the file, or asks for agents' settings, permissions or instructions.
- Instructions that exist are only brought up to date, or the settings are forge's own hooks.
- Another file names the new one, or a framework or a test runner finds it.
- Its folder already holds such files, which nothing names either, as `scripts/` does.
- It may be some tool's settings, or it matches the task as well as the rest of the change does.
"""

from collections.abc import Iterator

from forge_analyzers.lean.leftovers.find import hits_of
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.rules import Hit

NEEDS_TASK = False


def check(parsed: ParsedChange) -> Iterator[Hit]:
    return hits_of("stray-file", parsed)
