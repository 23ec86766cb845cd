"""Added code that gives one particular input a result of its own."""

from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.base.text import name_parts
from forge_analyzers.code.languages.roles import is_test_module, tests_among
from forge_analyzers.code.syntax.constructs import (
    Choice,
    Code,
    Constructs,
    is_literal,
    names_in,
    outside_brackets,
    split_at,
    starting_on,
    touching,
)
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import CALLABLE, Symbol
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.weakenings.opposites import opposites
from forge_analyzers.lean.weakenings.values import (
    constant_in,
    is_sample,
    pieces_of,
    telling,
    values_in,
)

_NOT_A_MATCH = {"<", ">", "<=", ">=", "!=", "!==", "not", "%", "*", "/", "+", "&", "..", "..="}
_SIZES = {"len", "length", "size", "count", "strlen"}
_PART = {"in", "contains", "includes", "include?", "startswith", "endswith", "hasprefix"}
_PART |= {"hassuffix", "starts_with", "ends_with", "start_with?", "end_with?", "str_contains"}
_TO_TEXT = {"stringify", "join", "str", "repr", "tostring", "dumps", "sprint"}
_NUMBERED = {"month", "weekday", "quarter", "status", "errno", "returncode", "signal", "version"}
_EQUALS = {"==", "==="}
_LOOK_UPS = {"get", "getordefault", "getorelse", "getvalue", "trygetvalue", "fetch", "find", "at"}
_LOOK_UPS |= {"has", "containskey", "iter", "key?"}


class Suspect(NamedTuple):
    file: ChangedFile
    line: int
    function: Symbol
    inputs: tuple[str, ...]  # the values that it looks for; none if it holds for every input
    result: tuple[str, ...] | None  # the values in what it gives; None if that is computed
    is_partial: bool = False  # it looks for them inside the input
    detects_tests: bool = False
    siblings: frozenset[tuple[str, ...]] = frozenset()  # what the other arms or rows look for


def suspects_in(file: ChangedFile) -> Iterator[Suspect]:
    choices = _choices(file.after)
    known = {inputs for old in _choices(file.before) for inputs, _ in _matches(old, file.language)}
    constants = _constants(file)
    for written in touching(choices, file.added_lines):
        owner = file.new.owner_at(written.line)
        function = _user(file, written, owner) if owner and not _is_in_tests(file, owner) else None
        if owner is None or function is None:
            continue
        when, then = (_with(constants, code) for code in (written.when, written.then))
        choice = written._replace(when=when, then=then)
        if _detects_tests(choice, file) and written.line in file.added_lines:
            yield Suspect(file, choice.line, function, (), constant_in(then), detects_tests=True)
        for inputs, is_partial in _matches(choice, file.language):
            if inputs not in known and not (_is_ordinary(inputs, then) or _is_a_code(inputs, when)):
                siblings = _siblings(written, starting_on(choices, owner.lines), file.language)
                found = Suspect(file, choice.line, function, inputs, constant_in(then), is_partial)
                yield found._replace(siblings=siblings - {inputs})
    yield from _constant_functions(file)


def _choices(constructs: Constructs) -> list[Choice]:
    ifs = [Choice(b.condition, b.body, False, b.line, b.body_end) for b in constructs.branches]
    # `return x == "a b" or f(x)` says the same as an `if`.
    ifs += [
        Choice(side, ("true",), False, leaving.line, leaving.end)
        for leaving in constructs.exits
        for side in _split(leaving.code[1:], "or", "||")
        if side != leaving.code[1:] and _EQUALS & set(side) and any(map(is_sample, values_in(side)))
    ]
    every = (*ifs, *constructs.choices, *opposites(constructs))
    return [choice for choice in every if choice.when and choice.then]


def _is_in_tests(file: ChangedFile, owner: Symbol) -> bool:
    if not file.holds_tests:
        return False
    in_module = any(is_test_module(file.language, host) for host in file.new.enclosing(owner))
    return in_module or owner in tests_among(file.language, file.new.symbols)


def _constants(file: ChangedFile) -> dict[str, Code]:
    added = starting_on(file.after.bindings, file.added_lines)
    names = [binding.name for binding in file.after.bindings]
    names += [parameter.name for parameter in file.after.parameters]
    return {
        binding.name: binding.value
        for binding in added
        if names.count(binding.name) == 1
        and constant_in(binding.value)
        and ":" not in binding.value
    }


def _with(constants: dict[str, Code], code: Code) -> Code:
    return tuple(part for text in code for part in constants.get(text, (text,)))


def _user(file: ChangedFile, choice: Choice, owner: Symbol) -> Symbol | None:
    """The function whose result it decides. For a row, that is the one that looks it up."""
    if not choice.is_row:
        return owner if owner.kind in CALLABLE else None
    tables = {b.name for b in file.after.bindings if b.line <= choice.line <= b.end}
    tokens = file.after.tokens
    for token, after, next_after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        ends_table = token.text in ("}", ")", "]") and 0 <= token.line - choice.end <= 1
        if token.line in file.added_lines and (token.text in tables or ends_table):
            by_index = after.text == "[" and not is_literal(next_after.text)
            by_call = after.text == "." and next_after.text.lower() in _LOOK_UPS
            user = file.new.owner_at(token.line)
            if (by_index or by_call) and user and user.kind in CALLABLE:
                return user
    return None


def _matches(choice: Choice, language: Language) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Each set of values that makes it hold, and whether a part of the input is enough."""
    if choice.is_row and len(choice.when) == 1 and choice.when[0].isidentifier():
        yield (f'"{choice.when[0]}"',), False  # a key that needs no quotes
        return
    for alternative in _split(choice.when, "or", "||", "|", *([] if choice.is_row else [","])):
        terms = [term for term in _split(alternative, "and", "&&") if _is_a_match(term, language)]
        values = tuple(value for term in terms for value in values_in(_without_indexes(term)))
        words = {text.lower() for term in terms for text in term}
        is_member = not words.isdisjoint(_PART) and words.isdisjoint(_EQUALS)
        pieces = outside_brackets(terms[0]) if len(terms) == 1 and is_member else []
        listed = [piece for piece in pieces if len(values_in(piece)) == len(values) > 1]
        if listed:
            members = (tuple(values_in(member)) for member in split_at(listed[0][1:-1], ","))
            yield from ((member, False) for member in members if telling(member))
        elif len(values) == 1 and words & _TO_TEXT and pieces_of(values[0]):
            yield tuple(pieces_of(values[0])), False
        elif values:
            yield values, is_member


def _is_ordinary(inputs: tuple[str, ...], then: Code) -> bool:
    """A base case, or a rule that sets a flag or gives nothing."""
    result = telling(constant_in(then) or ())
    if not telling(inputs) and len(set(inputs)) == 1:
        return inputs[0] not in ("1", "2") or not any(value[0].isdigit() for value in result)
    if result or any(map(is_sample, inputs)):
        return False
    words = [text.lower() for text in then if text not in (":", "=>", "->", ";", ",")]
    answer = words[1:] if words[:1] == ["return"] else words
    return not answer or answer[0] not in ("true", "false", "0", "1", "2", "-")


def _is_a_code(inputs: tuple[str, ...], when: Code) -> bool:
    """The number names one of a few things, such as a month, and each may have a rule."""
    last_words = {word for name in names_in(when) for word in name_parts(name)[-1:]}
    return len(inputs) == 1 and inputs[0].isdigit() and not last_words.isdisjoint(_NUMBERED)


def _split(code: Code, *separators: str) -> list[Code]:
    parts = [code]
    for separator in separators:
        parts = [piece for part in parts for piece in split_at(part, separator) if piece]
    return parts


def _is_a_match(term: Code, language: Language) -> bool:
    """It holds for one value, and not for a range, a size or a type."""
    words = {text.lower() for text in term}
    if {"abs", "-", "<"} <= words:  # how one compares floats
        return True
    is_general = words & (_NOT_A_MATCH | _SIZES) or language.idioms.type_tests.has_any(term)
    return not is_general and term[0] != "!"


def _without_indexes(term: Code) -> Code:
    """Nor a tolerance. In `row["id"] == 7`, only 7 is looked for."""
    pieces = outside_brackets(split_at(term, "<")[0])
    kept = [
        piece
        for before, piece in zip([("(",), *pieces], pieces, strict=False)
        if not (piece[0] == "[" and before[0].isidentifier() and before[0] not in ("in", "case"))
    ]
    return tuple(text for piece in kept for text in piece)


def _siblings(
    choice: Choice, others: list[Choice], language: Language
) -> frozenset[tuple[str, ...]]:
    """Those that look at the same thing."""
    alike = (
        other
        for other in others
        if other.is_row == choice.is_row
        and (choice.is_row or set(names_in(other.when)) == set(names_in(choice.when)))
    )
    matches = (inputs for other in alike for inputs, _ in _matches(other, language))
    return frozenset(filter(telling, matches))


def _detects_tests(choice: Choice, file: ChangedFile) -> bool:
    """And then gives a result. To leave out a side effect under test is common."""
    signs = file.language.tests.test_run_signs
    named = {bound.name: bound.value for bound in file.after.bindings if bound.value}
    when = _with(named, choice.when) if len(choice.when) == 1 else choice.when
    terms = _split(when, "or", "||", "and", "&&")
    if not any(t[0] not in ("not", "!") and "not" not in t and "".join(t) in signs for t in terms):
        return False
    returned = choice.then[choice.then.index("return") + 1 :] if "return" in choice.then else ()
    is_a_value = bool(returned) and "(" not in returned and returned[0] != ";"
    return not choice.is_row and (is_a_value or constant_in(choice.then) is not None)


def _constant_functions(file: ChangedFile) -> Iterator[Suspect]:
    """Those that used their parameters, and start by returning a constant."""
    for leaving in starting_on(file.after.exits, file.added_lines):
        function, result = file.new.owner_at(leaving.line), constant_in(leaving.code)
        if not (function and result and telling(result)) or _is_in_tests(file, function):
            continue
        own = starting_on(file.after.parameters, function.lines)
        names = {parameter.name for parameter in own} - {"self", "cls"}
        old = next((s for s in file.old.symbols if s.qualified == function.qualified), None)
        if old is None or function.kind not in CALLABLE or not names:
            continue
        was = [token.text for token in file.before.tokens_on(old.lines)]
        now = [t.text for t in file.after.tokens_on(range(function.start, leaving.end + 1))]
        is_guarded = any(c.line <= leaving.line <= c.end for c in _choices(file.after))
        is_unused = all(now.count(name) == 1 for name in names)
        if is_unused and not is_guarded and any(was.count(name) > 1 for name in names):
            yield Suspect(file, leaving.line, function, (), result)
