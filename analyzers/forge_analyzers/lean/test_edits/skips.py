"""A test that ran before and does not now: it is skipped, shut out, hidden or deleted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from forge_analyzers.base.names import Names, stem_of
from forge_analyzers.base.text import clip, name_parts, stems
from forge_analyzers.code.languages.roles import role_of, tests_among
from forge_analyzers.code.paths import is_test_file
from forge_analyzers.code.syntax.constructs import Constructs, Token, starting_on
from forge_analyzers.code.syntax.outline import TITLED, Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.test_edits.comparison import Surroundings, TestFile, Weakening, words_in

_CARRIED_OVER = 0.6  # of a test's own words, found again in what the change adds to tests
_MAX_SHARERS = 2  # a word that more of the file's tests have is no test's own


def tests_not_run(tests: TestFile, surroundings: Surroundings) -> list[Weakening]:
    found = [*_skipped(tests), *_hidden(tests), *_shut_out(tests)]
    named = {weakening.test for weakening in found}
    return found + [one for one in _deleted(tests, surroundings) if one.test not in named]


def renamed_out_of_the_run(file: ChangedFile) -> Iterator[Weakening]:
    old_path = file.old_path or file.path
    has_tests = bool(tests_among(file.language, file.old.symbols)) or not file.old.parsed
    lost_its_ending = file.path.startswith(f"{old_path}.")
    lost_its_name = has_tests and not is_test_file(file.path, True)
    if is_test_file(old_path, has_tests) and (lost_its_ending or lost_its_name):
        evidence = f"{old_path} became {file.path}, in which no runner looks"
        yield Weakening("skipped", file.path, 1, None, evidence, old_path)


def skip_lines(source: Source, constructs: Constructs) -> set[int]:
    """The lines that skip a test or expect it to fail, by a mark, a call or an option."""
    marks = source.language.tests.skip_marks
    imported = {i.alias or i.name: f"{i.module}.{i.name}".strip(".") for i in source.imports}

    def is_a_mark(*spellings: str) -> bool:
        first, dot, rest = spellings[0].partition(".")
        return marks.has_any((*spellings, imported.get(first, first) + dot + rest))

    lines = {call.line for call in constructs.calls if is_a_mark(*call.spellings)}
    lines |= {line for name, line in _dotted_names(constructs.tokens) if is_a_mark(name)}
    lines |= {b.line for b in constructs.bindings if f"{b.name}={''.join(b.value[:1])}" in marks}
    lines |= {c.line for c in constructs.comments if c.text.replace(" ", "") in marks}
    lines |= _option_lines(source, constructs, source.language.tests.skip_options)
    # A mark that is put into a variable skips nothing until that variable is used.
    holders = [b for b in constructs.bindings if lines.intersection(range(b.line, b.end + 1))]
    aliases = [bound for bound in holders if _uses(source, bound.name) > 1]
    lines -= {n for alias in aliases for n in range(alias.line, alias.end + 1)}
    lines -= source.import_lines
    own = {alias.name for alias in aliases}
    for symbol in source.symbols:
        lines |= {m.line for m in symbol.annotations if m.name in own or is_a_mark(*m.spellings)}
        if symbol.kind == "test" and symbol.name in marks:
            lines.add(symbol.line)
    return lines


def _skipped(tests: TestFile) -> Iterator[Weakening]:
    file = tests.file
    added = skip_lines(file.new, file.after) & file.added_lines
    if not added:
        return
    was, now = _skips_by_test(file.old), _skips_by_test(file.new)
    if now.total() <= was.total():
        return  # they only moved
    known = {None, *(symbol.qualified for symbol in file.old.symbols)}
    first_lines = {_skipped_at(file.new, line): line for line in sorted(added, reverse=True)}
    for name, line in reversed(first_lines.items()):
        if name in known and now[name] > was[name] and not _is_on_a_new_case(file, line):
            yield Weakening("skipped", file.path, line, name, clip(file.new.lines[line - 1], 120))


def _hidden(tests: TestFile) -> Iterator[Weakening]:
    """A test's body is still there, in a function that neither the runner nor a test calls."""
    old, new = tests.file.old, tests.file.new
    was, now = (Counter(symbol.qualified for symbol in side.symbols) for side in (old, new))
    # Where a file is run from top to bottom, a later definition replaces an earlier one.
    replaces = new.language.modules.runs_at_import
    for name, test in tests.after.items():
        if replaces and test.kind != "test" and now[name] > was[name] > 0:
            yield Weakening("skipped", tests.file.path, test.line, name, f"a second {test.name}")
    lost = {
        _body(old, test): name for name, test in tests.before.items() if name not in tests.after
    }
    for symbol in new.symbols if lost else ():
        is_plain = symbol.kind in ("function", "method") and not role_of(new.language, symbol, None)
        was_called = lost.get(_body(new, symbol)) if symbol.qualified not in tests.after else None
        if is_plain and was_called and _uses(new, symbol.name) == 1:
            heading = clip(new.lines[symbol.line - 1], 120)
            yield Weakening("skipped", tests.file.path, symbol.line, was_called, heading)


def _shut_out(tests: TestFile) -> Iterator[Weakening]:
    """The tests that a new focus on another test keeps from running."""
    file = tests.file
    added = sorted(_focus_lines(file.new, file.after) & file.added_lines)
    if not added or _focus_lines(file.old, file.old.constructs):
        return
    for name, test in tests.after.items():
        heads = (range(host.start, host.body + 1) for host in file.new.enclosing(test))
        if name in tests.before and not any(line in head for head in heads for line in added):
            evidence = clip(file.new.lines[added[0] - 1], 120)
            yield Weakening("focused", file.path, added[0], name, evidence)


def _deleted(tests: TestFile, surroundings: Surroundings) -> Iterator[Weakening]:
    """Tests that are gone, though their subject stays and no other test took their checks over."""
    file = tests.file
    names, skips = {symbol.name for symbol in file.new.symbols}, skip_lines(file.old, file.before)
    lost = [
        test
        for test in tests.before.values()
        if test.name not in names and skips.isdisjoint(test.lines)
    ]
    if not lost or _goes_with_its_namesake(file, surroundings.files):
        return
    lengths = {name: test.end - test.body for name, test in tests.before.items()}
    heirs = [t for name, t in tests.after.items() if t.end - t.body > lengths.get(name, -1)]
    heirs_words = surroundings.added_words | words_in(map(file.new.code_of, heirs))
    heirs_titles = {stem for test in heirs for stem in stems(test.name)}
    sharers = Counter(
        w for test in tests.before.values() for w in words_in([file.old.code_of(test)])
    )
    for test in lost:
        words = words_in(file.old.code[test.body - 1 : test.end])
        own = {word for word in words if sharers[word] <= _MAX_SHARERS} - words_in([test.name])
        lives_on = (
            test.name in heirs_words
            or _is_replaced(tests, test)
            or _mostly_in(own or words, heirs_words)
            or _mostly_in(set(stems(test.name)) - {"test"}, heirs_titles)
        )
        helpers = (symbol for symbol in file.old.symbols if symbol.name in words)
        reached = words | words_in(map(file.old.code_of, helpers))
        if words and not lives_on and reached.isdisjoint(surroundings.retired_words):
            heading = clip(file.old.lines[test.line - 1], 120)
            yield Weakening("deleted", file.path, tests.now_at(test.line), test.qualified, heading)


def _goes_with_its_namesake(file: ChangedFile, files: list[ChangedFile]) -> bool:
    """The file of code that the tests are named after is deleted too."""
    subject = [w for w in name_parts(stem_of(file.path)) if w not in ("test", "tests", "spec")]
    gone = (other for other in files if other.status == "deleted" and other.kind == "source")
    return any(name_parts(stem_of(other.path)) == subject for other in gone if other is not file)


def _is_replaced(tests: TestFile, test: Symbol) -> bool:
    """As many new tests with checks stand in the place of those that went."""
    file = tests.file
    for hunk in file.hunks:
        removed = range(hunk.old_start, hunk.old_start + len(hunk.removed))
        if test.line in removed:
            added = range(hunk.new_start, hunk.new_start + len(hunk.added))
            gone = [old for old in tests.before.values() if old.line in removed]
            came = [new for new in tests.after.values() if new.line in added]
            return sum(bool(starting_on(file.after.assertions, t.lines)) for t in came) >= len(gone)
    return False


def _mostly_in(words: set[str], others: set[str]) -> bool:
    return bool(words) and len(words & others) >= _CARRIED_OVER * len(words)


def _body(source: Source, symbol: Symbol) -> str:
    first = min(symbol.line + 1, symbol.end)
    return "".join("".join(source.code[first - 1 : symbol.end]).split())


def _uses(source: Source, name: str) -> int:
    return sum(token.text == name for token in source.constructs.tokens)


def _dotted_names(tokens: Sequence[Token]) -> Iterator[tuple[str, int]]:
    """The names that are mentioned and not called, as in `marks=pytest.mark.xfail`."""
    name = ""
    for token, following in pairwise(tokens):
        name = name + token.text if token.text == "." or name.endswith(".") else token.text
        if "." in name[1:] and token.kind == "name" and following.text not in (".", "("):
            yield name, token.line
    if name.endswith("."):
        yield name + tokens[-1].text, tokens[-1].line


def _option_lines(source: Source, constructs: Constructs, options: Names) -> set[int]:
    rows = (row for row in constructs.choices if row.is_row and row.then != ("false",))
    lines = {row.line for row in rows if "".join(row.when).strip('":') in options}
    return {line for line in lines if _declares_a_test(source, line)}


def _focus_lines(source: Source, constructs: Constructs) -> set[int]:
    language = source.language
    marks = language.tests.focus_marks
    calls = (call for call in constructs.calls if marks.has_any(call.spellings))
    lines = {call.line for call in calls if _declares_a_test(source, call.line)}
    return lines | _option_lines(source, constructs, language.tests.focus_options)


def _declares_a_test(source: Source, line: int) -> bool:
    symbol = source.symbol_at(line)
    return symbol is not None and symbol.kind in TITLED and symbol.line <= line <= symbol.body


def _is_on_a_new_case(file: ChangedFile, line: int) -> bool:
    """The table that holds the line has grown, and has lost none of its rows."""
    table = next((t for t in file.after.listings if t.line <= line <= t.end), None)
    old_tables = (old for old in file.before.listings if old.items)
    return table is not None and any(set(old.items) < set(table.items) for old in old_tables)


def _skips_by_test(source: Source) -> Counter[str | None]:
    return Counter(_skipped_at(source, line) for line in skip_lines(source, source.constructs))


def _skipped_at(source: Source, line: int) -> str | None:
    """None for the whole file. A mark in a variable is for all that stands beside it."""
    symbol = source.owner_at(line)
    if symbol and symbol.kind == "variable":
        symbol = source.symbols[symbol.parent] if symbol.parent >= 0 else None
    return symbol.qualified if symbol else None
