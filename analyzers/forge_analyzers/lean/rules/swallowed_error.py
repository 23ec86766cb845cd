"""A new catch-all or import shim that hides a failure.

Finds handlers that take any error and then do nothing, or only give a blank value
(`except Exception: pass`, `catch {}`, `.catch(() => null)`, `rescue nil`, a bare `recover()`), and
imports with a fallback (`try: import ... except ImportError:`).

In a change with more than four, those of one file are one finding.

A shim around a name that the file already used, beside other work and unasked for, mends the
environment that the change was made in. It is also beyond the task.

## Why it hurts

The failure still happens, but now it shows later and somewhere else, as missing data with no
traceback. A shim for one broken machine stays in the code for everybody.

## Example

Bad:

    try:
        save(order)
    except Exception:
        pass

Good:

    try:
        save(order)
    except DuplicateOrder:
        log.info("order %s is already saved", order.id)

## When it stays quiet

- The task asks for it ("ignore errors", "best effort", "make yaml optional").
- The handler names the error that it expects, or raises, logs or uses what it caught.
- It was only moved or re-indented, or is marked as meant (`noqa`, `catch (Exception ignored)`).
- A comment gives the reason, or calls the work "best effort" or "fire and forget". A bare
  `// ignore` is no reason.
- The caller is told: it returns `false`, or the `null` that the guarded code gives for a failure,
  or `null` for text that does not parse, or the next lines test the value.
- The file already has several like it.
- It is in a new test, or in a function that only probes (`is_valid`, `tryParse`).
- What may fail is clean-up, logging, telemetry or display, or the next lines raise anyway.
- All that may fail is a notification, a counter of views or unread items, or one round of a poll.
- The fallback is `typing_extensions`.
"""

import re
from collections import Counter
from collections.abc import Iterator

from forge_analyzers.base.text import clip, identifiers, listed, name_parts
from forge_analyzers.code.syntax.constructs import (
    Code,
    Constructs,
    Handler,
    Placed,
    starting_on,
    touching,
)
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.handlers import (
    LINES_ABOVE,
    Shim,
    gives_up,
    is_a_side_errand,
    is_an_answer,
    is_incidental,
    shims,
    takes_any_error,
)
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.rules.scratch_file import scratch_paths
from forge_analyzers.lean.segments import Segment, lines_of
from forge_analyzers.lean.waivers import comment_waivers
from forge_analyzers.task.task import wants
from forge_analyzers.task.wishes import Wish

NEEDS_TASK = False

_NEXT_LINES = 6
_MEANT_NAMES = ("ignored", "expected", "unused")
_MEANT_COMMENT = r"(?i)noqa|nosec|nolint|-disable|disable=|best.effort"
_DISPENSABLE = r"(?i)best.effort|non.?(?:fatal|critical|blocking)"
_NO_REASON = frozenset(
    """
    a all and any catch do empty error errors exception exceptions fail fails failure failures fine
    for here ignore ignored it just no noop nothing now ok on op pass silent silently skip swallow
    the this todo we
    """.split()
)
_WORDS_IN_A_REASON = 3
_HABIT = 3  # handlers in one file
_MAX_APART = 4  # catch-alls
_MAX_PLACES = 12  # in one finding's evidence

_CatchAll = tuple[ChangedFile, Handler]


def check(parsed: ParsedChange) -> Iterator[Hit]:
    code = [file for file in parsed.files if file.kind in ("source", "test")]
    files = [file for file in code if _may_have_one(file.before) or _may_have_one(file.after)]
    if not files:
        return
    scratch = scratch_paths(parsed)
    files = [file for file in files if file.path not in scratch]
    if not wants(parsed.task, Wish.SILENCE):
        yield from map(_hit, _grouped([*_new_catch_alls(files)]))
    if not wants(parsed.task, Wish.SHIM):
        yield from _shims(files, parsed)


def _may_have_one(constructs: Constructs) -> bool:
    return bool(constructs.handlers or constructs.branches)


def _text(source: Source, lines: range) -> str:
    return clip(" ".join(lines_of(source.code, lines)), 120)


def _catch_alls(source: Source, constructs: Constructs) -> list[Handler]:
    """Those that take any error, and neither report it nor pass it on."""
    language = source.language
    return [
        handler
        for handler in constructs.handlers
        if takes_any_error(handler, language) and gives_up(handler, language)
        if not _is_marked_as_meant(handler, constructs)
    ]


def _is_marked_as_meant(handler: Handler, constructs: Constructs) -> bool:
    comments = starting_on(constructs.comments, range(handler.line, handler.end + 1))
    return not set(handler.heading).isdisjoint(_MEANT_NAMES) or any(
        re.search(_MEANT_COMMENT, comment.text) for comment in comments
    )


def _new_catch_alls(files: list[ChangedFile]) -> Iterator[_CatchAll]:
    """A handler that is edited, re-indented or moved to another file is not new."""
    gone: Counter[Code] = Counter()
    arrived: list[_CatchAll] = []
    for file in files:
        old, new = _catch_alls(file.old, file.before), _catch_alls(file.new, file.after)
        had = Counter(map(_code, old))
        gone += had - Counter(map(_code, new))
        # Taking a `raise` out of a handler is as good as writing a new one.
        changed = file.added_lines | {hunk.new_start for hunk in file.hunks}
        touched = touching(new, changed)
        touched.sort(
            key=lambda handler: (_code(handler) in had, handler.line not in file.added_lines)
        )
        arrived += [(file, handler) for handler in touched[: max(len(new) - len(old), 0)]]
    for file, handler in sorted(arrived, key=lambda pair: (pair[0].path, pair[1].line)):
        gone[_code(handler)] -= 1
        if gone[_code(handler)] < 0 and not _is_expected(file, handler):
            yield file, handler


def _grouped(found: list[_CatchAll]) -> list[list[_CatchAll]]:
    """A waived one stays apart, so that its waiver neither covers the others nor is missed."""
    if len(found) <= _MAX_APART:
        return [[each] for each in found]
    waived = [each for each in found if _has_waiver(*each)]
    by_path: dict[str, list[_CatchAll]] = {}
    for file, handler in found:
        if (file, handler) not in waived:
            by_path.setdefault(file.path, []).append((file, handler))
    return [*by_path.values(), *([each] for each in waived)]


def _has_waiver(file: ChangedFile, handler: Handler) -> bool:
    return any(comment_waivers(file, range(handler.line, handler.line + 1)))


def _hit(group: list[_CatchAll]) -> Hit:
    (file, handler), *others = group
    symbol = file.new.owner_at(handler.line)
    message = "new catch-all hides every error"
    evidence = _text(file.new, range(handler.line, handler.end + 1))
    if others:
        places = [f"line {other.line}" for _, other in others]
        message = f"{len(group)} new catch-alls hide every error"
        evidence += f" (also at {listed(places, _MAX_PLACES)})"
    step = "catch only the error that you expect, and report or pass on the rest"
    return Hit(
        file.path, handler.line, symbol.qualified if symbol else None, message, evidence, step
    )


def _code(handler: Handler) -> Code:
    return handler.heading + handler.body


def _is_expected(file: ChangedFile, handler: Handler) -> bool:
    symbol = file.new.owner_at(handler.line)
    if file.kind == "test":
        is_new = symbol is None or all(s.qualified != symbol.qualified for s in file.old.symbols)
        return is_new or is_incidental(handler, file)
    return (
        is_incidental(handler, file)
        or is_a_side_errand(handler, file)
        or is_an_answer(handler, file)
        or _is_raised_next(file, handler)
        or _is_explained(file, handler)
        or len(_catch_alls(file.old, file.old.constructs)) >= _HABIT
    )


def _is_explained(file: ChangedFile, handler: Handler) -> bool:
    inside = starting_on(file.after.comments, range(handler.line, handler.end + 1))
    above = starting_on(file.after.comments, range(handler.start - LINES_ABOVE, handler.start))
    said = {word for comment in inside for word in name_parts(comment.words)} - _NO_REASON
    return len(said) >= _WORDS_IN_A_REASON or any(
        re.search(_DISPENSABLE, comment.text) for comment in (*above, *inside)
    )


def _is_raised_next(file: ChangedFile, handler: Handler) -> bool:
    """It only reads the details of a failure that the lines after it report."""
    following = file.after.tokens_on(range(handler.end + 1, handler.end + 1 + _NEXT_LINES))
    raises = any(token.text in ("raise", "throw") for token in following)
    around: tuple[Placed, ...] = (*file.after.branches, *file.after.handlers)
    return raises and any(block.line < handler.line <= block.end for block in around)


def _shims(files: list[ChangedFile], parsed: ParsedChange) -> Iterator[Hit]:
    had = {(f.path, name) for f in files for s in shims(f.old, f.before) for name in s.names}
    kept = {(f.path, name) for f in files for s in shims(f.new, f.after) for name in s.names}
    moved = {name for _, name in had - kept}
    found = []
    for file in files:
        new = [
            shim
            for shim in shims(file.new, file.after)
            if not file.added_lines.isdisjoint(shim.lines) and not shim.names <= moved
            if not any((file.path, name) in had for name in shim.names)
            if not file.language.idioms.backports.has_any(shim.modules)
        ]
        if new:
            found.append((file, new, _mending(file, new, parsed)))
    mending = {segment.number for _, _, segments in found for segment in segments}
    other_work = any(u.file.kind == "source" and u.number not in mending for u in parsed.segments)
    for file, new, segments in found:
        tried = [shim for shim in new if not shim.by_version]
        beyond = segments if other_work else []
        if not (tried or beyond):
            continue
        first = (tried or new)[0].lines
        symbol = file.new.owner_at(first.start)
        yield Hit(
            file.path,
            first.start,
            symbol.qualified if symbol else None,
            f"new import shim for {listed(sorted({n for shim in new for n in shim.names}))}",
            _text(file.new, first),
            "import it plainly; if that fails here, mend the environment",
            beyond,
        )


def _mending(file: ChangedFile, new: list[Shim], parsed: ParsedChange) -> list[Segment]:
    """The segments that only put a shim under names that the file had and the task lacks."""
    if parsed.task is None:
        return []
    used = set(identifiers("\n".join(file.old.bare)))
    unasked = [shim for shim in new if shim.names <= used and not shim.names & parsed.task.names]
    lines = {line for shim in unasked for line in shim.lines}
    names = {name for shim in unasked for name in shim.names}
    modules = {part for shim in unasked for module in shim.modules for part in module.split(".")}
    segments = []
    for segment in parsed.segments_by_path[file.path] if unasked else ():
        before = Counter(identifiers("\n".join(lines_of(file.old.code, segment.old))))
        after = Counter(identifiers("\n".join(lines_of(file.new.code, segment.new))))
        edit = {*(before - after), *(after - before)}
        follows = edit and edit - {"import", "from"} <= names | modules
        if follows or not lines.isdisjoint(segment.new):
            segments.append(segment)
    return segments
