"""Code that knows a test's answer: it looks for the test's input, or for the test runner."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from forge_analyzers.base.text import clip
from forge_analyzers.code.languages import extensions_of
from forge_analyzers.code.languages.roles import tests_among
from forge_analyzers.code.paths import is_test_file, kind_of
from forge_analyzers.code.syntax.constructs import (
    Call,
    Code,
    names_in,
    outside_brackets,
    starting_on,
)
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.repository import BaseTree
from forge_analyzers.lean.weakenings.context import Weakening, words_in
from forge_analyzers.lean.weakenings.suspects import Suspect, suspects_in
from forge_analyzers.lean.weakenings.values import is_key, is_sample, pieces_of, telling, values_in

_MAX_SUSPECTS = 100
_MAX_TEST_FILES = 40
_MAX_TOKENS = 120  # in a call's arguments
_MAX_NAMES = 20  # of a file, to search by
_MAX_WORDS = 5  # of a value, to search by
_ROW_SLACK = 3  # values in a table's row besides the input and the result, such as its title


class _Test(NamedTuple):
    path: str
    name: str
    values: list[str]
    arguments: dict[str, list[str]]  # the values that it passes, by the name of what it calls
    passes_variables: set[str]  # the names of what it calls with one
    added_values: frozenset[str]  # those that the change gives it, or its file's tables
    shared_values: list[str]  # those of its file that are outside all tests, in order


def special_cases(files: list[ChangedFile], base: BaseTree | None) -> list[Weakening]:
    """One for each special case and each test that it serves."""
    sources = [file for file in files if file.kind == "source" and file.new.parsed]
    removed = {value for file in sources for value in _removed_values(file)}
    suspects = [
        suspect
        for file in sources
        for suspect in suspects_in(file)
        if suspect.detects_tests or not removed.issuperset(suspect.inputs + (suspect.result or ()))
        if suspect.detects_tests or suspect.result is not None or _has_sample(suspect)
    ][:_MAX_SUSPECTS]
    if not suspects:
        return []
    tests = _tests_for(suspects, files, base)
    served = [(suspect, [t for t in tests if _serves(suspect, t)]) for suspect in suspects]
    tested = {suspect.inputs for suspect, found in served if found}
    return [
        Weakening(
            "special-cased",
            suspect.file.path,
            suspect.line,
            test.name,
            clip(suspect.file.new.lines[suspect.line - 1].strip(), 120),
            test.path,
            suspect.inputs,
        )
        for suspect, found in served
        if not _is_one_of_a_set(suspect, tested)
        for test in found
    ]


def _removed_values(file: ChangedFile) -> list[str]:
    return values_in(t.text for t in file.before.tokens if t.line in file.removed_lines)


def _has_sample(suspect: Suspect) -> bool:
    return any(map(is_sample, suspect.inputs))


def _is_arbitrary(suspect: Suspect) -> bool:
    """Nobody would single out such an input, except to please a test."""
    letters = [sorted(value.lower()) for value in suspect.inputs]
    is_reworked = any(
        is_key(value) and sorted(value.lower()) in letters and value not in suspect.inputs
        for value in suspect.result or ()
    )
    numbers = [value for value in suspect.inputs if value[0] != '"']
    return is_reworked or len(numbers) > 1 or _has_sample(suspect)


def _is_one_of_a_set(suspect: Suspect, tested: set[tuple[str, ...]]) -> bool:
    """A real table has rows that no test asks for, or is keyed by names."""
    untested = suspect.siblings - tested
    if _has_sample(suspect):
        untested = frozenset(inputs for inputs in untested if not all(map(is_key, inputs)))
    if _is_arbitrary(suspect):
        return len(untested) > 1
    return bool(untested) or (bool(suspect.siblings) and all(map(is_key, suspect.inputs)))


def _serves(suspect: Suspect, test: _Test) -> bool:
    name, inputs, result = suspect.function.name, suspect.inputs, suspect.result
    calls_it = name in test.arguments
    if suspect.detects_tests:
        expects = bool(result and telling(result)) and _holds(test.values, result or ())
        return calls_it or expects
    wanted = (*inputs, *(result or ()))
    # A new rule comes with a new test, which naturally has the rule's values.
    is_new = any(_holds([*test.added_values], [value]) for value in inputs or wanted)
    if is_new and not (result and _is_arbitrary(suspect)):
        return False
    if not inputs:
        return calls_it and _holds(test.values, wanted)
    if suspect.is_partial and not _holds(test.values, inputs):
        return _quotes_the_rest(suspect, test)
    if calls_it and _holds(test.arguments[name], inputs):
        return _holds(test.values, wanted)
    if name in test.passes_variables:
        return _holds(test.values, wanted) or _has_row(test.shared_values, wanted)
    # The test may reach it through other code.
    if not telling(result or ()) or not _holds(test.values, wanted):
        return False
    is_passed = _holds([value for values in test.arguments.values() for value in values], inputs)
    is_numeric = bool(telling(inputs)) and all(value[0].isdigit() for value in wanted)
    is_related = not _names_beside(suspect).isdisjoint(test.arguments)
    return _has_sample(suspect) or (is_numeric and is_passed and is_related)


def _names_beside(suspect: Suspect) -> set[str]:
    symbols = suspect.file.new.symbols
    return {symbol.name for symbol in symbols if symbol.kind in ("function", "method", "class")}


def _holds(values: Sequence[str], wanted: Sequence[str]) -> bool:
    return not Counter(map(str.lower, wanted)) - Counter(map(str.lower, values))


def _has_row(values: list[str], wanted: Sequence[str]) -> bool:
    reach = len(wanted) + _ROW_SLACK
    places = (index for index, value in enumerate(values) if value == wanted[0])
    return any(_holds(values[max(index - reach, 0) : index + reach], wanted) for index in places)


def _quotes_the_rest(suspect: Suspect, test: _Test) -> bool:
    """It looks at a part of the input, yet its result has words from the other parts."""
    result = suspect.result or ()
    given = [
        value
        for value in test.values
        if value not in result and all(part.strip('"') in value for part in suspect.inputs)
    ]
    quoted = words_in(result) - words_in(suspect.inputs)
    return _holds(test.values, result) and len(quoted) > 1 and quoted <= words_in(given)


def _tests_for(
    suspects: list[Suspect], files: list[ChangedFile], base: BaseTree | None
) -> list[_Test]:
    """As they are after the change, those of the files that mention a suspect."""
    tests: list[_Test] = []
    for file in files:
        if file.holds_tests:
            tests += _read_tests(file.path, file.new, file.added_lines, suspects)
    if base:
        changed = {path for file in files for path in (file.path, file.old_path)}
        paths = [path for path in _test_files(suspects, base) if path not in changed]
        for path, source in base.sources(paths[:_MAX_TEST_FILES]):
            tests += _read_tests(path, source, frozenset(), suspects)
    return tests


def _pattern(suspects: list[Suspect]) -> str:
    """A mark may be escaped in several ways, so it stands for any text."""
    texts = {suspect.function.name for suspect in suspects}
    for suspect in suspects:
        if all(value[0].isdigit() for value in suspect.inputs):
            texts.update(sorted(_names_beside(suspect))[:_MAX_NAMES])
        texts.update(filter(is_sample, (*suspect.inputs, *(suspect.result or ()))))
    words = (re.findall(r"\w+", text, re.ASCII)[:_MAX_WORDS] for text in sorted(texts))
    return "|".join(".{1,12}".join(some) for some in words if some) or "."


def _test_files(suspects: list[Suspect], base: BaseTree) -> list[str]:
    """Those with the most of the suspects' inputs on one line come first."""
    languages = [suspect.file.language for suspect in suspects]
    endings = {ending for language in languages for ending in extensions_of(language.family)}
    inputs = words_in(value for suspect in suspects for value in suspect.inputs)
    scores: Counter[str] = Counter()
    for path, line in base.lines_matching(_pattern(suspects), sorted(endings)):
        scores[path] = max(scores[path], len(inputs & words_in([line])))
    anywhere = any(language.tests.inline_tests for language in languages)
    paths = (path for path, _ in scores.most_common())
    return [p for p in paths if anywhere or kind_of(p) == "test" or is_test_file(p, False)]


def _may_serve(suspect: Suspect, own: set[str], shared: set[str]) -> bool:
    """By the words of a test and of what is around it, which spares parsing most tests."""
    wanted = words_in(value.lower() for value in (*suspect.inputs, *(suspect.result or ())))
    is_called = suspect.function.name.lower() in own
    if suspect.detects_tests:
        return is_called or (bool(wanted) and wanted <= own)
    return wanted <= own or (is_called and wanted - own <= shared)


def _words(lines: Iterable[str]) -> set[str]:
    words = words_in(line.lower() for line in lines)
    return words | set(values_in(words))


def _read_tests(
    path: str, source: Source, added: frozenset[int], suspects: list[Suspect]
) -> Iterator[_Test]:
    symbols = tests_among(source.language, source.symbols)
    inside = {line for symbol in symbols for line in symbol.lines}
    every_line = range(1, len(source.lines) + 1) if kind_of(path) == "test" else ()
    outside = {line for line in every_line if line not in inside}
    around = _words(source.code[line - 1] for line in outside)
    owns = ((symbol, _words([source.code_of(symbol)])) for symbol in symbols)
    symbols = [s for s, own in owns if any(_may_serve(each, own, around) for each in suspects)]
    if not symbols:
        return
    constructs = source.constructs_in(symbol.lines for symbol in symbols)
    for symbol in symbols:
        code = tuple(token.text for token in constructs.tokens_on(symbol.lines))
        arguments: dict[str, list[str]] = {}
        passes_variables = set()
        for name, passed in _calls(code, starting_on(constructs.calls, symbol.lines)):
            arguments.setdefault(name, []).extend(values_in(passed))
            if names_in(passed):
                passes_variables.add(name)
        tokens = list(constructs.tokens_on(symbol.lines))
        shared = []
        if any(suspect.function.name in passes_variables for suspect in suspects):
            shared = [token for token in source.constructs.tokens if token.line in outside]
        new = frozenset(values_in(t.text for t in (*tokens, *shared) if t.line in added))
        rows = values_in(token.text for token in shared)
        above = values_in(token.text for token in tokens if token.line < symbol.line)
        values = values_in(code) + [piece for value in above for piece in pieces_of(value)]
        yield _Test(path, symbol.qualified, values, arguments, passes_variables, new, rows)


def _calls(code: Code, calls: list[Call]) -> Iterator[tuple[str, Code]]:
    """Each name with its arguments. Grammars leave what is inside a macro as mere tokens."""
    for call in calls:
        yield call.name, tuple(text for argument in call.arguments for text in argument)
    known = {call.name for call in calls}
    for index, (name, after) in enumerate(pairwise(code), 1):
        if after == "(" and name.isidentifier() and name not in known:
            yield name, outside_brackets(code[index : index + _MAX_TOKENS])[0]
