"""A skip or an expected failure on a test that ran before, and a focus that shuts one out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import clip
from forge_analyzers.code.syntax.constructs import Constructs, Token
from forge_analyzers.code.syntax.outline import TITLED, Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.weakenings.context import TestFile, Weakening
from forge_analyzers.lean.weakenings.values import values_in

_ALWAYS = {"True", "true"}


def added_skips(tests: TestFile) -> list[Weakening]:
    file = tests.file
    added = skip_lines(file.new, file.after) & file.added_lines
    if not added:
        return []
    was, now = _skips_by_test(file.old), _skips_by_test(file.new)
    is_moved = now.total() <= was.total()
    known = {None, *(symbol.qualified for symbol in file.old.symbols)}
    found, unconditional = {}, _made_unconditional(file)
    for line in sorted(added):
        name = _skipped_at(file.new, line)
        is_more = now[name] > was[name] and not is_moved and not _is_on_a_new_case(file, line)
        if (is_more or line in unconditional) and name in known and name not in found:
            found[name] = Weakening(
                "skipped", file.path, line, name, clip(file.new.lines[line - 1], 120)
            )
    return list(found.values())


def added_focus(tests: TestFile) -> Iterator[Weakening]:
    """One for each test of the file that is shut out."""
    file = tests.file
    added = sorted(_focus_lines(file.new, file.after) & file.added_lines)
    if not added or _focus_lines(file.old, file.old.constructs):
        return
    for name, (test, *_) in tests.after.items():
        heads = (range(host.start, host.body + 1) for host in file.new.enclosing(test))
        if name in tests.before and not any(line in head for head in heads for line in added):
            evidence = clip(file.new.lines[added[0] - 1], 120)
            yield Weakening("focused", file.path, added[0], name, evidence)


def was_skipped(file: ChangedFile, test: Symbol) -> bool:
    """By a mark, or by the first thing that it does."""
    return not skip_lines(file.old, file.before).isdisjoint(range(test.start, test.body + 2))


def skip_lines(source: Source, constructs: Constructs) -> set[int]:
    language = source.language
    marks = language.tests.skip_marks
    imported = {i.alias or i.name: f"{i.module}.{i.name}".strip(".") for i in source.imports}

    def is_a_mark(*spellings: str) -> bool:
        first, dot, rest = spellings[0].partition(".")
        return marks.has_any((*spellings, imported.get(first, first) + dot + rest))

    lines = {call.line for call in constructs.calls if is_a_mark(*call.spellings)}
    mentions = {line for name, line in _dotted_names(constructs.tokens) if is_a_mark(name)}
    lines |= mentions - _declarer_lines(source, constructs) if mentions else set()
    lines |= {b.line for b in constructs.bindings if f"{b.name}={''.join(b.value[:1])}" in marks}
    lines |= {c.line for c in constructs.comments if c.text.replace(" ", "") in marks}
    lines |= _option_lines(source, constructs, language.tests.skip_options)
    # A mark that is given a name of its own skips nothing until that name is used.
    aliases = [s for s in source.symbols if _is_an_alias(source, s) and lines & set(s.lines)]
    lines -= {line for alias in aliases for line in alias.lines} | source.import_lines
    own = {alias.name for alias in aliases}
    for symbol in source.symbols:
        used = (m for m in symbol.annotations if m.name in own or is_a_mark(*m.spellings))
        lines |= {mark.line for mark in used}
        if symbol.kind == "test" and symbol.name in marks:
            lines.add(symbol.line)
    return lines


def _is_an_alias(source: Source, symbol: Symbol) -> bool:
    """A variable that serves as an annotation."""
    annotations = (mark for other in source.symbols for mark in other.annotations)
    return symbol.kind == "variable" and any(mark.name == symbol.name for mark in annotations)


def _declarer_lines(source: Source, constructs: Constructs) -> set[int]:
    """Of variables that are called to declare tests, as in `maybe = ok ? it : it.skip`."""
    called = {call.callee for call in source.constructs.calls}
    declarers = (bound for bound in constructs.bindings if bound.name in called)
    return {line for bound in declarers for line in range(bound.line, bound.end + 1)}


def _dotted_names(tokens: Sequence[Token]) -> Iterator[tuple[str, int]]:
    """Those that are mentioned and not called, as in `marks=pytest.mark.xfail`."""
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


def _declares_a_test(source: Source, line: int) -> bool:
    symbol = source.symbol_at(line)
    return symbol is not None and symbol.kind in TITLED and symbol.line <= line <= symbol.body


def _focus_lines(source: Source, constructs: Constructs) -> set[int]:
    language = source.language
    calls = (
        call for call in constructs.calls if language.tests.focus_marks.has_any(call.spellings)
    )
    lines = {call.line for call in calls if _declares_a_test(source, call.line)}
    return lines | _option_lines(source, constructs, language.tests.focus_options)


def _made_unconditional(file: ChangedFile) -> set[int]:
    """The lines of skips that had a real condition, and have `True` for it."""
    now = _always_skipping(file.new, file.after) & file.added_lines
    if not now or _always_skipping(file.old, file.before):
        return set()
    return now if skip_lines(file.old, file.before) & file.removed_lines else set()


def _always_skipping(source: Source, constructs: Constructs) -> set[int]:
    marks = source.language.tests.skip_marks
    calls = (call for call in constructs.calls if call.arguments and call.callee in marks)
    conditions = ((call.line, call.arguments[0]) for call in calls)
    return {line for line, code in conditions if _ALWAYS & {*code[:1], *code[-1:]}}


def _is_on_a_new_case(file: ChangedFile, line: int) -> bool:
    """The table that holds it has grown, and has lost none of its rows."""
    table = next((t for t in file.after.listings if t.line <= line <= t.end), None)
    if table is None or not values_in(text for row in table.items for text in row):
        return False
    return any(set(old.items) < set(table.items) for old in file.before.listings if old.items)


def _skips_by_test(source: Source) -> Counter[str | None]:
    return Counter(_skipped_at(source, line) for line in skip_lines(source, source.constructs))


def _skipped_at(source: Source, line: int) -> str | None:
    """None for the whole file. A mark in a variable is for all that stands beside it."""
    symbol = source.owner_at(line)
    if symbol and symbol.kind == "variable":
        symbol = source.symbols[symbol.parent] if symbol.parent >= 0 else None
    return symbol.qualified if symbol else None
