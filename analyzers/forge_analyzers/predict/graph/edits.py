"""Where a search starts: the definitions that a change alters, or that the user names."""

from collections import Counter
from functools import cached_property
from typing import Literal, NamedTuple

from forge_analyzers.base.text import identifiers
from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.code.syntax.constructs import Token, same_letters, same_meaning
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.code.syntax.units import FileUnits, Unit
from forge_analyzers.predict.graph.edges import LOADING, MODULE, NAMED_MEMBER, SIDE_EFFECT, Node
from forge_analyzers.predict.index.lookup import Index
from forge_analyzers.predict.index.scan import split_into_units

Action = Literal["changed", "added", "removed", "deleted", "renamed", "named"]


class Edit(NamedTuple):
    node: Node
    line: int | None = None
    text: str = ""  # the lines that differ
    how: Action = "changed"  # a definition is "removed", and a file "deleted"
    weight: float = 1.0
    names: frozenset[str] = frozenset()  # those that the lines have more or less often than before


def whole_file(path: str, units: list[Unit], how: Action) -> list[Edit]:
    return [Edit((path, at), unit.start if at else None, "", how) for at, unit in enumerate(units)]


def removed_file(path: str, text: str, how: Action, cache: str | None) -> list[Edit]:
    units = split_into_units(language_of(path) or UNKNOWN, text, cache).units[1:]
    names = dict.fromkeys(unit.name for unit in units if not unit.owner and unit.role != "test")
    return [Edit((path, LOADING), how=how), *(Edit((path, name), how=how) for name in names)]


def compare(
    path: str, old_text: str, new_text: str, cache: str | None, index: Index | None = None
) -> list[Edit]:
    """The definitions and imports that differ, other than in comments and layout.

    Only with an index can it tell the docstrings that are read.
    """
    language = language_of(path) or UNKNOWN
    old, new = (_Version(language, text, cache) for text in (old_text, new_text))
    before = {key: at for at, key in enumerate(_keys(old.file))}
    reader, edits, is_laid_out_anew = language.indexing.unit_reader, [], False
    for at, key in enumerate(_keys(new.file)):
        was = before.pop(key, None)
        lines, old_lines = new.file.own_lines(at), [] if was is None else old.file.own_lines(was)
        if was is not None and (lines == old_lines or _only_layout_differs(old, was, new, at)):
            is_laid_out_anew |= lines != old_lines
            if not (index and _read_docs_differ(index, path, old.written(was), new, at)):
                continue
        line = _first_difference(new.file, at, old_lines)
        how: Action = "added" if was is None else "changed"
        text = _difference([] if was is None else old.written(was), new.written(at))
        edits.append(Edit((path, at), line, text, how, names=_differing_names(old_lines, lines)))
    for was in before.values():
        edits += _removed(path, old.file.units[was], new.file)
    edits += _imports(path, old.file, new.file, language)
    differing = {"".join(text.split()) for text in {*old.lines} ^ {*new.lines}}
    directs = (language.syntax.directives + "#!*").has_any(differing)
    if directs or (is_laid_out_anew and new.is_refused() and not old.is_refused()):
        edits.append(Edit((path, LOADING)))
    # An example in a comment is run by whoever takes the whole module.
    if reader.examples(old_text) != reader.examples(new_text):
        edits.append(Edit((path, LOADING if index and index.is_test(path) else MODULE)))
    return edits


class _Version:
    def __init__(self, language: Language, text: str, cache: str | None) -> None:
        self.language, self._text, self._cache = language, text, cache
        self.lines = text.split("\n")
        self.file = split_into_units(language, text, cache)

    def written(self, unit: int) -> list[str]:
        """Its lines with their comments, which often say what a test's name says."""
        return [line for start, end in self.file.spans[unit] for line in self.lines[start:end]]

    def tokens_of(self, unit: int) -> list[Token]:
        """Raises `Unparsed`."""
        tokens = self._source.constructs.tokens_on
        spans = (range(start + 1, end + 1) for start, end in self.file.spans[unit])
        return [token for span in spans for token in tokens(span) if self._is_code(token)]

    def _is_code(self, token: Token) -> bool:
        """Imports and docstrings are blanked out. Only a skim marks the blank lines of a string."""
        in_string = token.kind == "text" and not self.language.indexing.skim
        return in_string or bool(self.file.lines[token.line - 1].strip(" \t"))

    def is_refused(self) -> bool:
        """By the language's own parser, which may mind layout that the grammar does not."""
        try:
            (self.language.syntax.strict_parser or str)(self._text)
        except (SyntaxError, ValueError, RecursionError):
            return True
        return False

    @cached_property
    def _source(self) -> Source:
        return Source(self._text, self.language, self._cache)


def _only_layout_differs(old: _Version, was: int, new: _Version, at: int) -> bool:
    if not same_letters(old.file.own_lines(was), new.file.own_lines(at)):
        return False
    try:
        return same_meaning(old.tokens_of(was), new.tokens_of(at), new.language)
    except Unparsed:
        return False


def _read_docs_differ(index: Index, path: str, old: list[str], new: _Version, at: int) -> bool:
    """Whether the unit's docstrings differ, where code or a decorator may read them."""
    indexing, written = new.language.indexing, new.written(at)
    docs = indexing.unit_reader.docstrings
    if old == written or docs("\n".join(old)) == docs("\n".join(written)):
        return False
    inert = new.language.definitions.inert_marks + indexing.marks_blind_to_docs
    # A definition with nothing but a docstring ends at its heading, and leaves that to the file.
    bare = (n for n, u in enumerate(new.file.units) if new.file.lines[u.end - 1].endswith(":"))
    marks = (mark for owner in ([at] if at else bare) for mark in new.file.annotated[owner])
    is_handed_on = not index.is_test(path) and any(mark not in inert for mark in marks)
    in_this_file = index.holders(path, *indexing.reads_own_docs.split())
    return bool(is_handed_on or in_this_file or index.frequency(*indexing.reads_any_docs.split()))


def _keys(file: FileUnits) -> list[tuple[str, int]]:
    """Overloads, getters and setters share a name, and are told apart by their order."""
    seen: Counter[str] = Counter()
    keys = []
    for unit in file.units:
        name = f"{unit.qualified} {unit.name}"
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys


def _removed(path: str, unit: Unit, new: FileUnits) -> list[Edit]:
    if unit.role == "test" or unit.kind == "suite":
        return []
    if not unit.owner:
        loading = [Edit((path, LOADING))] if unit.role == "hook" else []
        return [Edit((path, unit.name), how="removed"), *loading]
    owners = [at for at, other in enumerate(new.units) if other.name == unit.owner]
    return [
        Edit((path, f".{unit.name}"), how="removed"),
        *(Edit((path, at), new.units[at].start, unit.name, weight=NAMED_MEMBER) for at in owners),
    ]


def _imports(path: str, old: FileUnits, new: FileUnits, language: Language) -> list[Edit]:
    before, after = ({entry[:3]: entry for entry in file.imports} for file in (old, new))
    edits = []
    for key in sorted(before.keys() ^ after.keys()):
        line = after[key].start if key in after else None
        if alias := key[2]:
            edits.append(Edit((path, alias), line, how="changed" if line else "removed"))
        # Even an import that nothing uses can fail, or register something.
        if not alias or language.modules.runs_at_import:
            edits.append(Edit((path, LOADING), line, weight=SIDE_EFFECT if alias else 1.0))
    return edits


def _first_difference(file: FileUnits, at: int, old_lines: list[str]) -> int:
    known = set(old_lines)
    numbers = (n for start, end in file.spans[at] for n in range(start, end))
    fresh = (n + 1 for n in numbers if file.lines[n].strip() and file.lines[n] not in known)
    return next(fresh, file.units[at].start)


def _difference(old: list[str], new: list[str]) -> str:
    return "\n".join(sorted(set(old) ^ set(new)))


def _differing_names(old: list[str], new: list[str]) -> frozenset[str]:
    before, after = (Counter(identifiers("\n".join(lines))) for lines in (old, new))
    return frozenset((before - after) + (after - before))
