"""Code for troubles that nobody reported: retries, caches and fallbacks."""

from collections import Counter
from collections.abc import Iterator

from forge_analyzers.base.text import clip, name_parts
from forge_analyzers.code.syntax.constructs import Branch, Handler, starting_on
from forge_analyzers.lean.additions.added import Added, Standing
from forge_analyzers.lean.additions.survey import Survey, with_comments_above
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.handlers import (
    carries_on,
    gives_up,
    is_an_answer,
    is_incidental,
    takes_any_error,
)
from forge_analyzers.lean.report import AdditionKind

_WORDS: dict[AdditionKind, set[str]] = {
    "retry": {"retry", "retries", "retrying", "backoff"},
    "cache": {"cache", "cached", "caching", "memoize", "memoized", "lru"},
    "fallback": {"fallback"},
}
_SWITCHES = (("True",), ("true",), ("False",), ("false",))
_SHAPES = ("interface", "type")  # they describe data, and do nothing
_CACHE_LINES = 3  # to make it, to read it and to fill it
_PAUSES = {"sleep", "delay"}
_LOOP_LINES = 10
_MIN_GUARDS = 2


def find(survey: Survey) -> Iterator[Added]:
    for file in survey.code:
        named = [*_by_name(survey, file)]
        yield from named
        if all(added.kind != "retry" for added in named):
            yield from _pausing_loop(survey, file)
        yield from _handlers(survey, file)
        yield from _guards(survey, file)


def _by_name(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    """Code that retries or caches says so in its names, and a file that did not is the news."""
    fresh = survey.fresh(file)
    bindings = starting_on(file.after.bindings, fresh)
    switches = {binding.name for binding in bindings if binding.value in _SWITCHES}
    named = [(binding.name, range(binding.line, binding.end + 1)) for binding in bindings]
    for symbol in file.new.symbols:
        if symbol.line in fresh and all(s.kind not in _SHAPES for s in file.new.enclosing(symbol)):
            named.append((symbol.name, symbol.lines))
        marks = (mark for mark in symbol.annotations if mark.line in fresh)
        named += [(mark.name, range(mark.line, mark.line + 1)) for mark in marks]
    for kind in _WORDS:
        own = [(name, span) for name, span in named if _speaks_of(kind, name)]
        own = [(name, span) for name, span in own if name not in switches]
        if not own or any(_speaks_of(kind, name) for name in survey.old_names(file)):
            continue
        name, first = min(own, key=lambda pair: pair[1].start)
        lines = frozenset().union(*(with_comments_above(file, span) for _, span in own))
        # A lone `fallback` is as often the name of a plain default value.
        if kind != "fallback" or len(lines) > 3:
            uses = {token.line for token in file.after.tokens if token.text == name} & fresh
            is_rare = kind != "fallback" and file.status != "added" and not survey.is_large
            is_rare &= len(lines) > 1 or len(uses) >= _CACHE_LINES or kind == "retry"
            is_a_mark = "@" in file.new.code[first.start - 1]
            is_rare |= kind != "fallback" and is_a_mark and not survey.is_large
            standing = Standing.RARE if is_rare else Standing.UNASKED
            yield Added(kind, name, file, first.start, lines, standing, [name], True)


def _speaks_of(kind: AdditionKind, name: str) -> bool:
    parts = name_parts(name)
    counts_attempts = kind == "retry" and parts in (["attempt"], ["max", "attempts"], ["tries"])
    if parts[-1:] == ["property"]:  # `cached_property` is how a lazy attribute is spelt
        return False
    if parts[:1] == ["on"]:  # a listener only hears of what other code does
        return False
    return counts_attempts or not _WORDS[kind].isdisjoint(parts)


def _pausing_loop(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    """A retry without the name: a new loop in an old function, which pauses after a failure."""
    fresh = survey.fresh(file)
    for call in starting_on(file.after.calls, fresh) if file.status == "modified" else ():
        if call.name.lower() not in _PAUSES:
            continue
        above = file.after.tokens_on(range(call.line - _LOOP_LINES, call.line))
        loops = [t.line for t in above if t.text in ("for", "while") and t.line in fresh]
        function = file.new.owner_at(call.line)
        if not loops or function is None or function.line in fresh:
            continue
        in_handler = any(loops[-1] < h.line <= call.line <= h.end for h in file.after.handlers)
        if in_handler or any(t.text == "err" and t.line >= loops[-1] for t in above):
            lines = fresh.intersection(range(loops[-1], call.end + 1))
            name = f"loop in {function.name}"
            yield Added("retry", name, file, loops[-1], lines, Standing.UNASKED, (), True)
            return


def _handlers(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    language = file.language
    before = [handler for handler in file.before.handlers if carries_on(handler, language)]
    after = [handler for handler in file.after.handlers if carries_on(handler, language)]
    new = starting_on(after, survey.fresh(file))[: max(len(after) - len(before), 0)]
    for handler in new:
        lines = file.added_lines & {handler.start, *range(handler.line, handler.end + 1)}
        name = clip(file.new.code[handler.line - 1].strip(" \t}{:"), 40)
        standing = _standing(survey, file, handler)
        yield Added("fallback", name, file, handler.line, lines, standing, (), True)


def _standing(survey: Survey, file: ChangedFile, handler: Handler) -> Standing:
    language = file.language
    if not takes_any_error(handler, language) or is_incidental(handler, file):
        return Standing.ACCOUNTED
    if any(carries_on(old, language) for old in file.old.constructs.handlers):
        return Standing.ACCOUNTED  # it is how this file deals with failure
    if survey.is_large:
        is_silent = gives_up(handler, language) and not is_an_answer(handler, file)
        return Standing.UNASKED if is_silent else Standing.ACCOUNTED
    function = file.new.owner_at(handler.line)
    is_old = function is not None and function.line not in file.added_lines
    return Standing.RARE if is_old else Standing.UNASKED


def _guards(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    """Several new checks that only leave, where one doubts a value's type."""

    guards = [b for b in starting_on(file.after.branches, survey.fresh(file)) if _only_leaves(b)]
    owners = [file.new.owner_at(guard.line) for guard in guards]
    for function, times in Counter(filter(None, owners)).items():
        own = [guard for guard in guards if guard.line in function.lines]
        doubts_a_type = any(
            file.language.idioms.type_tests.has_any(guard.condition) for guard in own
        )
        if times >= _MIN_GUARDS and doubts_a_type:
            lines = file.added_lines & {n for g in own for n in range(g.line, g.end + 1)}
            name = f"type checks in {function.name}"
            yield Added("fallback", name, file, own[0].line, lines, Standing.UNASKED, (), True)


def _only_leaves(branch: Branch) -> bool:
    return branch.body[:1] in (("return",), ("continue",)) and branch.end == branch.body_end
