"""A second name for something, a shim for an old one, or a plain rename."""

import re
from collections.abc import Iterator

from forge_analyzers.base.text import clip
from forge_analyzers.code.syntax.constructs import Comment, names_in, starting_on, strings_in
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.lean.additions.added import Added, Standing
from forge_analyzers.lean.additions.survey import Survey, with_comments_above
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.task.wishes import Wish

_CUES = ("deprecat", "compat", "legacy", "alias", "old")
_FOR_OLD_USERS = (
    r"(?i)^\W*+@?deprecated\b|\bbackwards?.compat|\bfor compat|\blegacy (?:name|alias|key|client)"
    r"|\balias(?:es)?(?: (?:for|of|kept)\b|\W*$)"
    r"|\bold(?:er)? (?:clients?|callers?|name|key|spelling)"
)


def find(survey: Survey) -> Iterator[Added]:
    taken: set[tuple[str, int]] = set()
    for file, symbol, *_ in survey.new_definitions:
        if added := _definition(survey, file, symbol):
            taken.update((file.path, line) for line in added.lines)
            yield added
    for file in survey.code:
        for comment in starting_on(file.after.comments, survey.fresh(file)):
            is_free = (file.path, comment.line) not in taken
            if is_free and _is_for_old_users(comment) and (added := _commented(file, comment)):
                yield added
    # Renames are too often needed to be worth a word, unless they were ruled out.
    task = survey.parsed.task
    for file, symbol, status, was in survey.parsed.definitions:
        if (
            status == "renamed"
            and was
            and file.kind == "source"
            and task
            and task.forbids(Wish.RENAME)
        ):
            name, lines = f"{was.symbol.name} to {symbol.name}", frozenset([symbol.line])
            yield Added("rename", name, file, symbol.line, lines, Standing.UNASKED, (), True)


def _definition(survey: Survey, file: ChangedFile, symbol: Symbol) -> Added | None:
    lines = with_comments_above(file, symbol.lines)
    opening = range(min(lines), symbol.body + 1)
    is_deprecated = any("deprecated" in mark.name.lower() for mark in symbol.annotations)
    is_marked = is_deprecated or any(
        map(_is_for_old_users, starting_on(file.after.comments, opening))
    )
    if not (is_marked or _only_names_another(file, symbol)):
        return None
    is_used = survey.uses_outside(symbol.name, file, symbol.lines) > 0
    if not is_marked and (is_used or survey.parsed.frameworks.loads_name(file.path, symbol.name)):
        return None
    # The change may have renamed something that untouched code still calls.
    is_needed = not is_used and symbol.name in survey.old_names(file)
    standing = Standing.RARE if is_marked and not is_used else Standing.UNASKED
    woven = is_used or is_needed
    return Added("alias", symbol.name, file, symbol.line, lines, standing, [symbol.name], woven)


def _only_names_another(file: ChangedFile, symbol: Symbol) -> bool:
    """`old = new`, at the top of a file that defines `new`."""
    values = [
        b.value for b in starting_on(file.after.bindings, symbol.lines) if b.name == symbol.name
    ]
    if symbol.kind != "variable" or symbol.parent >= 0 or not values or len(values[0]) != 1:
        return False
    return any(other.name == values[0][0] for other in file.new.symbols)


def _is_for_old_users(comment: Comment) -> bool:
    text = comment.text[:500].lower()
    return any(cue in text for cue in _CUES) and bool(re.search(_FOR_OLD_USERS, text))


def _commented(file: ChangedFile, comment: Comment) -> Added | None:
    """The statement that such a comment stands on, or just above."""
    line = comment.line if file.new.code[comment.line - 1].strip() else comment.end + 1
    code = [token.text for token in file.after.tokens_on(range(line, line + 1))]
    is_only_added = any(
        line - h.new_start in range(len(h.added)) and len(h.added) > len(h.removed)
        for h in file.hunks
    )
    if is_only_added and code[:1] == ["export"] and "as" in code[:-1]:
        code = [code[code.index("as") + 1], "=", *code]
    # An alias only hands a value on. A statement that calls something does work of its own.
    if not is_only_added or "(" in code or {"=", ":"}.isdisjoint(code) or code[-1] == ":":
        return None
    target = code[: min(code.index(mark) for mark in ("=", ":") if mark in code)]
    name = clip("".join((strings_in(target) or names_in(target))[-1:]), 40)
    lines = file.added_lines.intersection(range(comment.line, line + 1))
    return Added("alias", name, file, line, lines, Standing.RARE, [], True) if name else None
