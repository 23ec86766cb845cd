"""Code that knows a test's answer: it looks for the test's input, or for the test runner."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from forge_analyzers.base.text import clip
from forge_analyzers.code.languages import extensions_of
from forge_analyzers.code.languages.roles import is_test_module, tests_among
from forge_analyzers.code.paths import is_test_file, kind_of
from forge_analyzers.code.syntax.constructs import (
    Choice,
    Code,
    Constructs,
    is_literal,
    names_in,
    split_at,
    starting_on,
    touching,
)
from forge_analyzers.code.syntax.outline import CALLABLE, Symbol
from forge_analyzers.lean.files import BaseTree, ChangedFile
from forge_analyzers.lean.test_edits.comparison import Weakening, words_in

_MAX_SUSPECTS = 100
_MAX_TEST_FILES = 40
_ANSWERS = {"true", "false", "none", "null", "nil"}
_KEYWORDS = {"return", "break", "new", "then", "yield", "echo", "to", "string", "int"}
# With any of these, a condition holds for a range, a size or all but one value.
_GENERAL = {"<", ">", "<=", ">=", "!=", "!==", "not", "!", "%", "*", "/", "+", "&", "..", "..="}
_GENERAL |= {"len", "length", "size", "count", "typeof", "instanceof", "isinstance"}
_LOOK_UPS = {"[", "get", "getordefault", "getorelse", "getvalue", "trygetvalue", "fetch", "has"}
_BASE_CASE = r'[012]|"(?:\W|\\\w)?"'
# A word, flag or route, such as programs choose by: `DE`, `--all`, `/api/users`.
_KEY = r'"\W{0,2}(?:[^\W\d]\w*(?:[-./:+][^\W\d]\w*|-\d\b)*)?\W?"'


class _Suspect(NamedTuple):
    """Added code that gives a result without working it out."""

    file: ChangedFile
    line: int
    function: Symbol
    inputs: tuple[str, ...]  # the values that it looks for; none if it holds for every input
    result: tuple[str, ...]  # the values in what it gives
    siblings: tuple[tuple[str, ...], ...] = ()  # what the other arms or rows look for

    @property
    def names(self) -> set[str]:
        """Its function's, and those of the file's functions that call it."""
        source, name = self.file.new, self.function.name
        callables = (symbol for symbol in source.symbols if symbol.kind in CALLABLE)
        return {name, *(s.name for s in callables if name in words_in([source.code_of(s)]))}


def special_cases(files: list[ChangedFile], base: BaseTree) -> list[Weakening]:
    """One for each special case and each test that it serves.

    Only the tests from before the change count, since a real rule comes with its own new test.
    """
    sources = [file for file in files if file.kind == "source" and file.new.parsed]
    removed = (t for file in sources for t in file.before.tokens if t.line in file.removed_lines)
    moved = set(_values(token.text for token in removed))
    suspects = [
        s for file in sources for s in _suspects(file) if not (s.inputs and moved >= {*s.inputs})
    ]
    suspects = suspects[:_MAX_SUSPECTS]
    found = []
    for path, name, words, values in _old_tests(suspects, base) if suspects else ():
        for suspect in suspects:
            if _serves(suspect, words, values):
                found.append((suspect, path, name))
    tested = {suspect.inputs for suspect, _, _ in found}
    return [
        Weakening(
            "special-cased",
            suspect.file.path,
            suspect.line,
            name,
            clip(suspect.file.new.lines[suspect.line - 1].strip(), 120),
            path,
            () if any(map(_is_sample, suspect.inputs)) else suspect.inputs,
        )
        for suspect, path, name in found
        if not _is_in_a_real_table(suspect, tested)
    ]


def _is_in_a_real_table(suspect: _Suspect, tested: set[tuple[str, ...]]) -> bool:
    """A real table is keyed by names, or has rows that no test asks for."""
    by_names = all(re.fullmatch(_KEY, value) for value in suspect.inputs)
    return bool(suspect.siblings) and (by_names or not tested.issuperset(suspect.siblings))


def _serves(suspect: _Suspect, words: set[str], values: list[str]) -> bool:
    """Whether a test with these words and values has the suspect's input, and its result."""
    given = [value.lower() for value in values]
    inputs = [value.lower() for value in suspect.inputs]
    # Code that gives a constant may look at only a part of a long input.
    parts = [v for v in inputs if suspect.result and _is_sample(v) and v[1:-1] in "\n".join(given)]
    if Counter([*inputs, *map(str.lower, suspect.result)]) - Counter(given + parts):
        return False
    # Only such an input shows that a test is meant which comes to it through other files.
    return bool(parts) or not words.isdisjoint(suspect.names)


def _old_tests(
    suspects: list[_Suspect], base: BaseTree
) -> Iterator[tuple[str, str, set[str], list[str]]]:
    """The path, name, words and values of each test in the files that mention a suspect."""
    texts = {name for suspect in suspects for name in suspect.names}
    texts |= {value for suspect in suspects for value in suspect.inputs if _is_sample(value)}
    # A mark may be escaped in several ways, so it stands for any text.
    parts = (re.findall(r"\w+", text, re.ASCII)[:5] for text in sorted(texts))
    pattern = "|".join(".{1,12}".join(some) for some in parts if some) or "."
    languages = [suspect.file.language for suspect in suspects]
    endings = {ending for language in languages for ending in extensions_of(language.family)}
    inputs = words_in(value for suspect in suspects for value in suspect.inputs + suspect.result)
    scores: Counter[str] = Counter()
    for path, line in base.lines_matching(pattern, sorted(endings)):
        scores[path] = max(scores[path], len(inputs & words_in([line])))
    anywhere = any(language.tests.inline_tests for language in languages)
    ranked = (path for path, _ in scores.most_common())
    paths = [p for p in ranked if anywhere or kind_of(p) == "test" or is_test_file(p, False)]
    for path, source in base.sources(paths[:_MAX_TEST_FILES]):
        tables = [symbol for symbol in source.symbols if symbol.kind == "variable"]
        for test in tests_among(source.language, source.symbols):
            words = words_in([source.code_of(test)])
            spans = [test.lines, *(table.lines for table in tables if table.name in words)]
            tokens = (token for span in spans for token in source.constructs.tokens_on(span))
            yield path, test.qualified, words, _values(token.text for token in tokens)


def _suspects(file: ChangedFile) -> Iterator[_Suspect]:
    choices = _choices(file.after)
    known = {inputs for choice in _choices(file.before) for inputs in _matches(choice)}
    added = starting_on(file.after.bindings, file.added_lines)
    constants = {b.name: b.value for b in added if len(b.value) == 1 and is_literal(b.value[0])}
    for written in touching(choices, file.added_lines):
        function = _function_of(file, written)
        if function is None:
            continue
        when, then = (
            tuple(p for t in code for p in constants.get(t, (t,))) for code in written[:2]
        )
        result = _constant_in(then)
        named = next((bound.value for bound in added if (bound.name,) == when), when)
        terms = _split(named, "or", "||", "and", "&&")
        if any("".join(term) in file.language.tests.test_run_signs for term in terms):
            # To leave out a side effect under test is common, and gives no result.
            if (result or _returns_a_name(then)) and written.line in file.added_lines:
                yield _Suspect(file, written.line, function, (), ())
            continue
        alike = [c for c in choices if c != written and _is_beside(c, written, file)]
        siblings = tuple(inputs for choice in alike for inputs in _matches(choice))
        for inputs in _matches(written._replace(when=when)):
            if inputs not in known and _is_arbitrary(inputs, result):
                yield _Suspect(file, written.line, function, inputs, result or (), siblings)
    yield from _constant_functions(file, choices)


def _constant_functions(file: ChangedFile, choices: list[Choice]) -> Iterator[_Suspect]:
    """Functions that used their parameters, and now start by returning a constant."""
    for leaving in starting_on(file.after.exits, file.added_lines):
        function, result = file.new.owner_at(leaving.line), _constant_in(leaving.code)
        if not (function and result and _telling(result)) or _is_in_tests(file, function):
            continue
        own = starting_on(file.after.parameters, function.lines)
        names = {parameter.name for parameter in own} - {"self", "cls"}
        olds = (symbol for symbol in file.old.symbols if symbol.qualified == function.qualified)
        was = [token.text for old in olds for token in file.before.tokens_on(old.lines)]
        now = [t.text for t in file.after.tokens_on(range(function.start, leaving.end + 1))]
        is_guarded = any(choice.line <= leaving.line <= choice.end for choice in choices)
        is_unused = all(now.count(name) == 1 for name in names)
        if is_unused and not is_guarded and any(was.count(name) > 1 for name in names):
            yield _Suspect(file, leaving.line, function, (), result)


def _choices(constructs: Constructs) -> list[Choice]:
    ifs = [Choice(b.condition, b.body, False, b.line, b.body_end) for b in constructs.branches]
    return [choice for choice in (*ifs, *constructs.choices) if choice.when and choice.then]


def _function_of(file: ChangedFile, choice: Choice) -> Symbol | None:
    """The function whose result it decides. For a row, that is the one that looks it up."""
    line: int | None = choice.line
    if choice.is_row:
        tables = {b.name for b in file.after.bindings if b.line <= choice.line <= b.end}
        tokens = [t for t in file.after.tokens if t.line in file.added_lines and t.text != "."]
        lines = (
            token.line
            for token, following in pairwise(tokens)
            if token.text in tables or (token.text in "})]" and 0 <= token.line - choice.end <= 1)
            if following.text.lower() in _LOOK_UPS
        )
        line = next(lines, None)
    owner = file.new.owner_at(line) if line else None
    return owner if owner and owner.kind in CALLABLE and not _is_in_tests(file, owner) else None


def _is_in_tests(file: ChangedFile, owner: Symbol) -> bool:
    in_module = any(is_test_module(file.language, host) for host in file.new.enclosing(owner))
    return file.holds_tests and (in_module or owner in tests_among(file.language, file.new.symbols))


def _is_beside(one: Choice, other: Choice, file: ChangedFile) -> bool:
    """They are rows of one definition, or arms of it that look at the same thing."""
    same_subject = one.is_row or set(names_in(one.when)) == set(names_in(other.when))
    same_owner = file.new.owner_at(one.line) == file.new.owner_at(other.line)
    return one.is_row == other.is_row and same_subject and same_owner


def _matches(choice: Choice) -> Iterator[tuple[str, ...]]:
    """Each set of values that makes it hold, other than a base case such as 0."""
    if choice.is_row and len(choice.when) == 1 and choice.when[0].isidentifier():
        yield (f'"{choice.when[0]}"',)  # a key that needs no quotes
        return
    for alternative in _split(choice.when, "or", "||", "|", *([] if choice.is_row else [","])):
        terms = _split(alternative, "and", "&&")
        # `abs(x - 2.5) < 1e-9` is how one compares floats.
        terms = [split_at(t, "<")[0] if {"abs", "-"} <= {*t} else t for t in terms]
        terms = [term for term in terms if _GENERAL.isdisjoint(map(str.lower, term))]
        values = tuple(value for term in terms for value in _values(_without_indexes(term)))
        sets = [(value,) for value in values] if "in" in alternative[1:2] else [values]
        yield from (inputs for inputs in sets if _telling(inputs) or len(set(inputs)) > 1)


def _is_arbitrary(inputs: tuple[str, ...], result: tuple[str, ...] | None) -> bool:
    """Real rules set a flag for a word, or take another way for a number. They give no answer."""
    if any(map(_is_sample, inputs)):
        return True
    by_name = all(value[0] == '"' for value in inputs)
    return result is not None and (bool(_telling(result)) or not by_name)


def _without_indexes(term: Code) -> Code:
    """In `row["id"] == 7`, only 7 is looked for."""
    return tuple(
        text
        for n, text in enumerate(term)
        if n < 2 or term[n - 1] != "[" or not term[n - 2].isidentifier() or term[n - 2] == "in"
    )


def _split(code: Code, *separators: str) -> list[Code]:
    parts = [code]
    for separator in separators:
        parts = [piece for part in parts for piece in split_at(part, separator) if piece]
    return parts


def _constant_in(code: Code) -> tuple[str, ...] | None:
    """The values that code gives, or None if it uses a variable. A name may be a constructor."""
    returned = code[code.index("return") + 1 :] if "return" in code else ()
    value = returned if set(returned) - {";", ";;"} else split_at(code, "=")[-1]
    if {"raise", "throw", "panic"} & set(code):
        return None
    for before, text, after in zip(("", *value), value, (*value[1:], ""), strict=False):
        is_label = after in ("(", ":", "=", "{", "::", "!") or before == "." or text[0].isupper()
        if text.isidentifier() and not is_label and text.lower() not in _ANSWERS | _KEYWORDS:
            return None
    is_an_answer = not {"true", "false"}.isdisjoint(map(str.lower, value))
    return tuple(_values(value)) if _values(value) or is_an_answer else None


def _returns_a_name(code: Code) -> bool:
    return code[0] == "return" and len(names_in(code)) > 1 and "(" not in code


def _values(code: Iterable[str]) -> list[str]:
    """A string keeps its quotes. A number loses its sign and a `.0`."""
    return [re.sub(r"^(\d+)\.0+$", r"\1", text) for text in code if is_literal(text)]


def _telling(values: Iterable[str]) -> list[str]:
    return [value for value in values if not re.fullmatch(_BASE_CASE, value)]


def _is_sample(value: str) -> bool:
    """A piece of data, such as a sentence, an address or a date: one of countless like it."""
    return value[0] == '"' and len(value) > len('"abc"') and not re.fullmatch(_KEY, value)
