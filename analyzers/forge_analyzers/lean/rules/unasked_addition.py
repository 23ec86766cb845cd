"""An addition of a kind that the task rules out.

`forge lean` lists the options, settings, caches, log calls and other
[additions](additions.md) of a change. It cannot tell that nobody wanted one, so an addition is a
finding only where the task says so. For "fix the crash on a bad limit, with no new logging":

    def items(rows, limit):
        limit = int(limit) if limit.isdigit() else 100
        log.info("feed limit %s", limit)    <- ruled out

Only the addition's own lines are beyond the task. One that the task names is never ruled out.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import clip, listed
from forge_analyzers.lean.parsed import Added, ParsedChange
from forge_analyzers.lean.report import AdditionKind, Hit, noun_of
from forge_analyzers.lean.rules import hit_at


def check(parsed: ParsedChange) -> Iterator[Hit]:
    by_kind: dict[AdditionKind, list[Added]] = {}
    for added in parsed.additions:
        if added.forbidden:
            by_kind.setdefault(added.kind, []).append(added)
    for kind, group in by_kind.items():
        file, line = group[0].file, group[0].line
        places = {(added.file.path, number) for added in group for number in added.own_lines}
        segments = [s for s in parsed.segments if any((s.file.path, n) in places for n in s.new)]
        evidence = clip(file.new.lines[line - 1], 120)
        if others := [f"{added.file.path}:{added.line}" for added in group[1:]]:
            evidence += f" (also at {listed(others)})"
        names = listed([*dict.fromkeys(added.name for added in group)])
        message = f"adds {noun_of(kind)} {names}, which the task rules out"
        step = "take it out, or ask whether it is wanted after all"
        yield hit_at(file, line, message, step, evidence)._replace(beyond=segments, certain=True)
