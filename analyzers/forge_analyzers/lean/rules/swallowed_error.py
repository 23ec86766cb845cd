"""A new catch-all that is empty and has no comment.

The failure still happens, but it shows later and somewhere else, as missing data with no traceback.

    try:
        save(order)
    except Exception:    <- catch DuplicateOrder, or say why nothing matters
        pass

Any comment in the handler, or just above the `try`, shows that it is meant. A handler that gives a
default or logs is only listed, as a `fallback` among the [additions](additions.md). So is a
promise's `.catch(() => {})`, which is the usual way not to wait for a result. Tests are left to
`weakened-test`.
"""

from collections import Counter
from collections.abc import Iterator

from forge_analyzers.base.text import clip
from forge_analyzers.code.syntax.constructs import Constructs, Handler, touching
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.lean.facts.in_code import takes_any_error
from forge_analyzers.lean.facts.leftovers import leftovers
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange, within
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.rules import hit_at
from forge_analyzers.lean.waivers import comment_waivers

_EMPTY_BODIES = ("", "pass", "...", "()", "Unit", "nil")
_MEANT_NAMES = {"ignored", "expected"}  # for the error: Java's stand-in for a comment


def check(parsed: ParsedChange) -> Iterator[Hit]:
    step = "catch only the error that you expect, or say in a comment why none matters"
    for file, handler in _new_catch_alls(parsed):
        code = clip(" ".join(file.new.code[handler.line - 1 : handler.end]), 120)
        yield hit_at(file, handler.line, "new empty catch-all hides every error", step, code)


def _new_catch_alls(parsed: ParsedChange) -> Iterator[tuple[ChangedFile, Handler]]:
    """One that is edited, re-indented or moved to another file is not new."""
    moved: Counter[tuple[str, ...]] = Counter()
    arrived = []
    for file in parsed.files:
        if file.kind != "source":
            continue
        old, new = (_catch_alls(side, file.language) for side in (file.before, file.after))
        had = Counter(handler.guarded for handler in old)
        moved += had - Counter(handler.guarded for handler in new)
        # To take the last statement out of a handler is as good as writing a new one.
        touched = touching(new, file.added_lines | {hunk.new_start for hunk in file.hunks})
        touched.sort(key=lambda handler: handler.guarded in had)
        arrived += [(file, handler) for handler in touched[: max(len(new) - len(old), 0)]]
    for file, handler in arrived:
        is_new = not moved[handler.guarded] and not _is_commented(file, handler)
        if is_new and file.path not in leftovers(parsed):
            yield file, handler


def _catch_alls(constructs: Constructs, language: Language) -> list[Handler]:
    return [
        handler
        for handler in constructs.handlers
        if "".join(handler.body) in _EMPTY_BODIES and takes_any_error(handler, language)
        if _MEANT_NAMES.isdisjoint(handler.heading) and not _is_a_callback(handler)
    ]


def _is_a_callback(handler: Handler) -> bool:
    """A function given to a promise's `catch`."""
    return handler.heading[:1] in (("(",), ("function",)) or handler.heading[1:] == ("=>",)


def _is_commented(file: ChangedFile, handler: Handler) -> bool:
    """A waiver is no such comment, so that it is reported as one."""
    inside = range(handler.line, handler.end + 1)
    if any(comment_waivers(file, inside)):
        return False
    lines = (range(handler.start - 1, handler.start + 1), inside)
    return any(within(file.after.comments, each) for each in lines)
