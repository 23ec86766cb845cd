"""A new catch-all or import shim that hides a failure.

Finds handlers that take any error and then do nothing, or only give a blank value
(`except Exception: pass`, `catch {}`, `.catch(() => null)`, `rescue nil`, a bare `recover()`), and
imports with a fallback (`try: import ... except ImportError:`).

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
- It is in a new test, or in a function that only probes (`is_valid`, `tryParse`).
- The fallback is `typing_extensions`.
"""

import re
from collections import Counter
from collections.abc import Iterator

from forge_analyzers.lean.facts import Facts
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.handlers import Shim, catch_alls, shims
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.rules.scratch_file import scratch_paths
from forge_analyzers.lean.segments import Segment, lines_of, owner
from forge_analyzers.syntax.source import Source
from forge_analyzers.task.reading.asks import asks
from forge_analyzers.text import clip, listed
from forge_analyzers.words import identifiers

NEEDS_TASK = False

_CLUE = r"except|catch|rescue|recover|suppress|Err\(_|err != nil|version_info|\bpass\b"
_ASKS_FOR_SILENCE = (
    r"\b(?:ignor|swallow|suppress|silenc|catch|tolerat|skip)\w*\b.{0,40}(?:error|exception|fail"
    r"|panic|reject|invalid|malformed)|best.effort|\bfall(?:s|ing)? ?back|\bgraceful"
    r"|\b(?:fail|ignore|skip) silently|\bsilently (?:fail|ignore|skip)\b"
)
_ASKS_FOR_SHIM = (
    r"\boptional|\bfall(?:s|ing)? ?back|\bshim|compat|\b(?:import|modulenotfound|load)error"
    r"|\bnot installed|\b(?:python|py|ruby) ?[23]|\bimports?\b"
)
_PROBES = (
    r"_*(?:is|has|can|try|safe|supports|maybe)(?:_|[A-Z])|.*(?:OrNull|_or_none|Quietly)$|__del"
)


def check(facts: Facts) -> Iterator[Hit]:
    files = [file for file in facts.files if _may_have_handler(file)]
    if not files:
        return
    scratch = scratch_paths(facts)
    files = [file for file in files if file.path not in scratch]
    if not asks(facts.task, _ASKS_FOR_SILENCE):
        yield from _catch_alls(files, facts)
    if not asks(facts.task, _ASKS_FOR_SHIM):
        yield from _shims([file for file in files if file.language in ("python", "ruby")], facts)


def _may_have_handler(file: ChangedFile) -> bool:
    if not file.new.parsed or file.kind not in ("source", "test"):
        return False
    # Taking a `raise` out of a handler is as good as writing a new one.
    lines = (line for hunk in file.hunks for line in hunk.added + hunk.removed)
    return bool(re.search(rf"{_CLUE}|\b(?:raise|throw)\b", "\n".join(lines)))


def _text(source: Source, lines: range) -> str:
    return clip(" ".join(lines_of(source.code, lines)), 120)


def _catch_alls(files: list[ChangedFile], facts: Facts) -> Iterator[Hit]:
    def touched(file: ChangedFile, side: Source, changed: set[int]) -> list[range]:
        return [at for at in catch_alls(side, file.language or "") if not changed.isdisjoint(at)]

    gone: Counter[str] = Counter()
    arrived = []
    for file in files:
        segments = facts.segments_by_path[file.path]
        old = touched(file, file.old, {line for segment in segments for line in segment.old})
        new = touched(file, file.new, {n for u in segments for n in u.new or (u.start,)})
        if len(new) <= len(old):
            gone.update(_text(file.old, lines) for lines in old)
            gone.subtract(_text(file.new, lines) for lines in new)
        elif _count(file.new, file) > _count(file.old, file):
            had = {_text(file.old, lines) for lines in old}
            arrived.append(
                (file, sorted(new, key=lambda at: _text(file.new, at) not in had)[len(old) :])
            )
    for file, handlers in arrived:
        for lines in handlers:
            text, symbol = _text(file.new, lines), owner(file.new, lines.start)
            gone[text] -= 1
            if gone[text] < 0 and not _is_expected(file, lines.start):
                yield Hit(
                    file.path,
                    lines.start,
                    symbol.qualified if symbol else None,
                    "new catch-all hides every error",
                    text,
                    "catch only the error that you expect, and report or pass on the rest",
                )


def _count(side: Source, file: ChangedFile) -> int:
    return sum(1 for _ in catch_alls(side, file.language or ""))


def _is_expected(file: ChangedFile, line: int) -> bool:
    symbol = owner(file.new, line)
    if file.kind == "test":
        return symbol is None or all(old.qualified != symbol.qualified for old in file.old.symbols)
    return symbol is not None and bool(re.match(_PROBES, symbol.name))


def _shims(files: list[ChangedFile], facts: Facts) -> Iterator[Hit]:
    had = {(f.path, name) for f in files for shim in shims(f.old) for name in shim.names}
    kept = {(f.path, name) for f in files for shim in shims(f.new) for name in shim.names}
    moved = {name for _, name in had - kept}
    found = []
    for file in files:
        new = [s for s in shims(file.new) if not any((file.path, n) in had for n in s.names)]
        new = [shim for shim in new if "typing_extensions" not in shim.modules]
        if new := [shim for shim in new if not shim.names <= moved]:
            found.append((file, new, _mending(file, new, facts)))
    mending = {segment.number for _, _, segments in found for segment in segments}
    other_work = any(u.file.kind == "source" and u.number not in mending for u in facts.segments)
    for file, new, segments in found:
        tried = [shim for shim in new if "version_info" not in file.new.bare[shim.lines.start - 1]]
        beyond = segments if other_work else []
        if not (tried or beyond):
            continue
        first = (tried or new)[0].lines
        symbol = owner(file.new, first.start)
        yield Hit(
            file.path,
            first.start,
            symbol.qualified if symbol else None,
            f"new import shim for {listed(sorted({n for shim in new for n in shim.names}))}",
            _text(file.new, first),
            "import it plainly; if that fails here, mend the environment",
            beyond,
        )


def _mending(file: ChangedFile, new: list[Shim], facts: Facts) -> list[Segment]:
    """The segments that only put a shim under names that the file had and the task lacks."""
    if facts.task is None:
        return []
    used = set(identifiers("\n".join(file.old.bare)))
    unasked = [shim for shim in new if shim.names <= used and not shim.names & facts.task.names]
    lines = {line for shim in unasked for line in shim.lines}
    names = {name for shim in unasked for name in shim.names}
    modules = {part for shim in unasked for module in shim.modules for part in module.split(".")}
    segments = []
    for segment in facts.segments_by_path[file.path] if unasked else ():
        before = Counter(identifiers("\n".join(lines_of(file.old.code, segment.old))))
        after = Counter(identifiers("\n".join(lines_of(file.new.code, segment.new))))
        edit = {*(before - after), *(after - before)}
        follows = edit and edit - {"import", "from"} <= names | modules
        if follows or not lines.isdisjoint(segment.new):
            segments.append(segment)
    return segments
