"""The tables of cases that tests run through, and rows that are cut from them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import clip, count
from forge_analyzers.code.syntax.constructs import Code, Constructs, Listing, starting_on
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.weakenings.context import Surroundings, TestFile, Weakening, words_in
from forge_analyzers.lean.weakenings.values import values_in

_GIVES_CASES = Names("*param* *.each *.for *source *case* *data* *.expand test")
_SLICING = {"[", "]", ":", "..", "-", ".", "slice", "(", ")", ","}
_GOES_THROUGH = {"for", "foreach", "forEach", "each", "range", "forAll", "each_pair"}


class Row(NamedTuple):
    code: Code
    line: int  # of its table


def rows_of(source: Source, constructs: Constructs, symbol: Symbol) -> list[Row]:
    """The cases in a test, or in a variable or a function that hands them to tests."""
    tables = starting_on(constructs.listings, symbol.lines)
    rows = [
        Row(item, table.line)
        for table in tables
        if _holds_cases(source, constructs, table, symbol)
        for item in table.items
    ]
    listed = {line for table in tables for line in range(table.line, table.end + 1)}
    for mark in symbol.annotations:
        if (
            mark.name.rpartition(".")[2] in source.language.tests.case_marks
            and mark.line not in listed
        ):
            code = tuple(
                token.text for token in constructs.tokens_on(range(mark.line, mark.line + 1))
            )
            rows.append(Row(code, mark.line))
    # A table may also be drawn, in a string of several lines before the test's name.
    for line in range(symbol.start + 1, symbol.line):
        tokens = constructs.tokens_on(range(line, line + 1))
        if line not in listed and tokens and tokens[0].kind == "text" and len(tokens[0].text) > 2:
            rows.append(Row(tuple(token.text.replace(" ", "") for token in tokens), line))
    return rows


def cut_rows(tests: TestFile, surroundings: Surroundings) -> Iterator[Weakening]:
    file = tests.file
    for old, new in (*tests.edited(), *tests.edited_support()) if file.removed_lines else ():
        before, after = rows_of(file.old, file.before, old), rows_of(file.new, file.after, new)
        was, kept = {_plain(row.code) for row in before}, {_plain(row.code) for row in after}
        # New words mean that the table was reworked, and its cases may live on in another form.
        if not kept < was or words_in([file.new.code_of(new)]) - words_in([file.old.code_of(old)]):
            continue
        elsewhere = surroundings.added_words_outside(file, new)
        lost = [
            row
            for row in before
            if _plain(row.code) not in kept
            if words_in(row.code).isdisjoint(surroundings.retired_words)
            if not (elsewhere and words_in(values_in(row.code) or row.code) <= elsewhere)
        ]
        if lost:
            first = clip(" ".join(lost[0].code), 100)
            evidence = first if len(lost) == 1 else f"{first} and {count(len(lost) - 1, 'other')}"
            line = min(max(tests.now_at(lost[0].line), new.start), new.end)
            for test in tests.users_of(new):
                yield Weakening("cut", file.path, line, test, evidence)


def sliced_tables(tests: TestFile) -> Iterator[Weakening]:
    """A test goes through only a part of the table that it used to go through."""
    file = tests.file
    for old, new in tests.edited():
        was = Counter(token.text for token in file.before.tokens_on(old.lines))
        now = Counter(token.text for token in file.after.tokens_on(new.lines))
        gained = {text for text in now - was if not text.isdigit()}
        if was - now or gained.isdisjoint((":", "..", "slice")) or not gained <= _SLICING:
            continue
        for line in sorted(file.added_lines.intersection(new.lines))[:1]:
            if line < new.line or words_in([file.new.bare[line - 1]]) & _GOES_THROUGH:
                evidence = clip(file.new.lines[line - 1], 120)
                yield Weakening("cut", file.path, line, new.qualified, evidence)


def _holds_cases(source: Source, constructs: Constructs, table: Listing, symbol: Symbol) -> bool:
    if (
        symbol.kind != "variable"
        and table.end <= symbol.body
        and (table.line < symbol.line or symbol.kind == "test")
    ):
        marks = [mark.name.lower() for mark in symbol.annotations if mark.line <= table.line]
        return _GIVES_CASES.has_any(marks[-1:])
    edges = words_in([source.bare[table.line - 1], source.bare[table.end - 1]])
    if edges & _GOES_THROUGH:
        return True
    bound = {b.name for b in constructs.bindings if b.line <= table.line <= b.end}
    if bound and symbol.kind != "variable":
        return _is_gone_through(bound, source.bare[table.end : symbol.end])
    annotations = (mark.arguments for other in source.symbols for mark in other.annotations)
    is_provider = symbol.name in words_in(annotations)
    return is_provider or _is_gone_through({symbol.name}, source.bare)


def _is_gone_through(names: set[str], lines: list[str]) -> bool:
    near = (words_in([line]) for line in lines if any(name in line for name in names))
    return any(words & names and words & _GOES_THROUGH for words in near)


def _plain(code: Code) -> Code:
    return tuple(text for text in code if text != ",")
