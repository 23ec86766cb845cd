"""Definitions or comments that vanish beside the requested edit.

An agent that writes a file out again may drop a part of it. For "cap the fine":

    -def refund(paid, owed): ...
    +# ... the rest is unchanged ...    <- with or without such a comment

They are left alone if the task asks for a removal or a reworking, they moved or were replaced,
their users went too, or they were private and unused. Comments count from three.
"""

import re
from collections import Counter
from collections.abc import Iterator

from forge_analyzers.base.text import clip, count, identifiers, listed
from forge_analyzers.code.syntax.constructs import starting_on
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange, within
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.segments import Segment, lines_of

_MIN_LINES = 3
_MAX_ADDED = 300  # different lines; a larger change may replace anything
_STANDS_FOR_CODE = (
    r"(?i)^(?=.*\b(?:rest|existing|remaining|other|previous|everything)\b)"
    r"(?:\W*(?:\.\.\.|\u2026)|.*(?:\.\.\.|\u2026|unchanged|the same|as before|omitted)\W*$)"
)
_REWORKS = (
    r"\b(?:refactor|clean|tid[yi]|simplif|replac|rewr[io]t|rework|redesign|migrat|revert|undo|strip"
    r"|prun|consolidat|merg|inlin|rid of|unused|dead|lint|instead|switch|mov[ei])"
)
_MEANT_TO_GO = r"TODO|FIXME|XXX|HACK|[;{}=()]\s*$|^\S+$|\w-(?:disable|ignore)|noqa|type: "


def check(parsed: ParsedChange) -> Iterator[Hit]:
    task = parsed.task
    if task and task.mentions("removal"):
        return
    added = {line.strip() for file in parsed.files for hunk in file.hunks for line in hunk.added}
    is_small = len(added) <= _MAX_ADDED
    is_plain = task and is_small and not (task.points_elsewhere or task.asks_for(_REWORKS))
    for file in parsed.files:
        if file.status == "deleted" or file.kind != "source" or file.new.unread:
            continue
        lost = {n for n in file.removed_lines if file.old.lines[n - 1].strip() not in added}
        if hit := _behind_a_comment(parsed, file, lost):
            yield hit
        elif is_plain and added and (gone := _definitions(parsed, file, lost)):
            lines = {line for symbol in gone for line in symbol.lines}
            names = listed([symbol.qualified for symbol in gone])
            yield _hit(parsed, file, lines, f"{names} vanished, and the task asks for no removal")
        elif is_plain and added and len(lines := _comments(parsed, file, lost)) >= _MIN_LINES:
            message = f"{count(len(lines), 'comment')} vanished from code that stays"
            yield _hit(parsed, file, lines, message)


def _behind_a_comment(parsed: ParsedChange, file: ChangedFile, lost: set[int]) -> Hit | None:
    for comment in starting_on(file.after.comments, parsed.written_lines(file)):
        hunk = [each for each in file.hunks if each.new_start <= comment.line][-1]
        old = range(hunk.old_start, hunk.old_start + len(hunk.removed))
        lines = {n for n in lost.intersection(old) if file.old.code[n - 1].strip()}
        is_cut = len(lines) >= _MIN_LINES and len(hunk.added) < len(old)
        if is_cut and re.search(_STANDS_FOR_CODE, comment.words[:200]):
            message = f'{count(len(lines), "line")} gave way to "{clip(comment.words, 60)}"'
            return _hit(parsed, file, lines, message)._replace(line=comment.line)
    return None


def _definitions(parsed: ParsedChange, file: ChangedFile, lost: set[int]) -> list[Symbol]:
    """Those that nothing in the change accounts for."""
    own = [each for each in parsed.definitions if each.file is file]
    if parsed.task is None or any(d.status == "new" and d.symbol.kind != "variable" for d in own):
        return []
    gone = {each.symbol for each in own if each.status == "removed" and not file.holds_tests}
    if not gone:
        return []
    # A file's lost end takes its list of exports along, so only a definition counts as a user.
    hosts = ((f, n, f.old.owner_at(n)) for f in parsed.files for n in f.removed_lines)
    uses = (f.old.code[n - 1] for f, n, host in hosts if f != file or (host and host not in gone))
    unused = set(identifiers("\n".join(uses)))
    if any(symbol.name in unused or parsed.task.spells(symbol.name) for symbol in gone):
        return []  # the others may have served that one
    mentions = Counter(identifiers("\n".join(file.old.code)))
    return [
        symbol
        for symbol in file.old.symbols
        if symbol in gone and symbol.kind in ("function", "method", "class")
        if all(s.kind == "class" and s not in gone for s in file.old.enclosing(symbol)[1:])
        if mentions[symbol.name] > 1 or not file.language.definitions.is_private(symbol)
        if 2 * len(lost.intersection(symbol.lines)) > len(symbol.lines)
    ]


def _comments(parsed: ParsedChange, file: ChangedFile, lost: set[int]) -> set[int]:
    """The first line of each, unless it moved, or is a note to do, a directive or old code."""
    if parsed.task and (parsed.task.mentions("narration") or parsed.task.mentions("docs")):
        return set()
    stripped = (s for s in parsed.segments_by_path[file.path] if _keeps_its_code(s))
    bare = (s for s in stripped if not within(file.after.comments, s.new))
    comments = (
        comment for segment in bare for comment in within(file.before.comments, segment.old)
    )
    added = " ".join(identifiers("\n".join(line for hunk in file.hunks for line in hunk.added)))
    gone = (c for c in comments if c.line in lost and " ".join(identifiers(c.words)) not in added)
    return {comment.line for comment in gone if not re.search(_MEANT_TO_GO, comment.words)}


def _keeps_its_code(segment: Segment) -> bool:
    old, new = segment.file.old.code, segment.file.new.code
    return (
        "".join(lines_of(old, segment.old)).split() == "".join(lines_of(new, segment.new)).split()
    )


def _hit(parsed: ParsedChange, file: ChangedFile, lines: set[int], message: str) -> Hit:
    """A segment that also holds new code may hold the requested edit, so it is not beyond."""
    segments = [s for s in parsed.segments_by_path[file.path] if not lines.isdisjoint(s.old)]
    beyond = [s for s in segments if not "".join(lines_of(file.new.code, s.new)).strip()]
    evidence = f"line {min(lines)} was: {clip(file.old.lines[min(lines) - 1], 100)}"
    step = "restore what was there, or say why it had to go"
    return Hit(file.path, segments[0].start, None, message, evidence, step, beyond)
