"""Something added beside or inside the requested code, which the task does not ask for.

`forge lean` lists all that a change adds of some known kinds, as `additions`. This rule reports
three groups of those that neither the task nor the rest of the change accounts for:

- the kinds that accepted work seldom has: an option that nothing passes, a new environment
  variable, a layer around one use, a cache, a retry, a catch that carries on, an alias for old
  callers, a stub or TODO, commented-out code, a lint or type suppression, a run of comments that
  only narrate, and an import of a package that no manifest declares;
- any kind that the task rules out ("no new settings, no logging");
- several together on a small ask, log calls, doc sections, endpoints and commands included.

Only the addition's own lines are beyond the task.

## Why it hurts

Each looks helpful, and none was wanted. The reviewer has to find them among the requested lines,
and the project has to keep them working.

## Example

For "fix the crash when limit is not a number", bad:

    def items(rows, limit, strict=False):
        limit = int(limit) if limit.isdigit() else int(os.getenv("FEED_LIMIT", 100))
        log.info("feed limit %s", limit)

Good:

    def items(rows, limit):
        limit = int(limit) if limit.isdigit() else 100

## When it stays quiet

- The task has that kind's own word ("retry", "log", "env var"), or all the words of its name.
  Sharing one word is not enough, and neither is being called.
- The person accepted a plan that has it.
- A caller or a test passes the option, or the file or the repository already does the same.
- A suppression names its rule, and is in new code or in a repository that has many such.
- The undeclared import is under a condition, or the new page is a feature's part of the manual.
- A log call reports a failure, or is in a command line or a new file.
- The change is over 300 lines, and the addition is a usual part of a feature: a layer, a setting,
  a cache, a retry, a log call, a catch, narration, or the suppression of one named rule.
- The task points at something that forge cannot see, such as a review.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import clip, listed
from forge_analyzers.lean.additions.added import KINDS, Added, Standing
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.rules import Hit

NEEDS_TASK = True

_WHY = {
    Standing.RARE: "which the task does not ask for",
    Standing.PILED: "one of several extras on a small ask",
    Standing.FORBIDDEN: "which the task rules out",
}


def check(parsed: ParsedChange) -> Iterator[Hit]:
    groups: dict[tuple[str, str], list[Added]] = {}
    for added in parsed.additions:
        # A dependency has a rule of its own.
        if added.standing >= Standing.RARE and added.kind != "dependency":
            groups.setdefault((added.file.path, added.kind), []).append(added)
    for group in groups.values():
        first, kind = group[0], KINDS[group[0].kind]
        lines = {line for added in group for line in added.lines}
        segments = parsed.segments_by_path[first.file.path]
        symbol = first.file.new.owner_at(first.line)
        names = listed([*dict.fromkeys(added.name for added in group)])
        yield Hit(
            first.file.path,
            first.line,
            symbol.qualified if symbol else None,
            f"adds {kind.noun} {names}, {_WHY[max(added.standing for added in group)]}",
            clip(first.file.new.lines[first.line - 1], 120),
            kind.next_step,
            [segment for segment in segments if not lines.isdisjoint(segment.new)],
            certain=all(added.standing is Standing.FORBIDDEN for added in group),
        )
