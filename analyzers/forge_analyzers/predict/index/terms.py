"""The names and words that each unit of a file holds.

A whole repository is read this way, so it takes the words of the text and not the tree's tokens.
"""

from functools import cache

from forge_analyzers.code.languages.units import STARTS_PROCESS, FileUnits, unit_reader
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.predict.index.urls import add_url_terms
from forge_analyzers.predict.records import AT_IMPORT, spellings


def read_terms(file: FileUnits, language: Language) -> list[set[str]]:
    """For each unit. Words in strings count: they name fixtures, attributes, modules and files."""
    lines = _spaced("\n".join(file.lines), language).split("\n")
    terms = []
    for unit, spans in zip(file.units, file.spans, strict=True):
        if len(spans) == 1:
            own = lines[spans[0][0] : spans[0][1]]
        else:  # `del name` tidies a module, and uses nothing
            own = [line for a, b in spans for line in lines[a:b] if line[:4] != "del "]
            own += unit.bases
        words = " ".join(own).split()
        # To define a name is not to use it.
        if unit.kind != "variable" and (opening := unit.name + "(") in words:
            words.remove(opening)
        elif unit.kind != "module" and unit.name in words:
            words.remove(unit.name)
        terms.append(set(words))
    unit_reader(language).amend_terms(file, terms)
    if language.runs_at_import:
        terms[0] |= _called_at_import(file, terms)
    starters = [entry.alias for entry in file.imports if entry.module in language.process_modules]
    starting = {term for alias in starters if alias for term in spellings(alias)[:3]}
    for held in terms:
        if not starting.isdisjoint(held):
            held.add(STARTS_PROCESS)
    add_url_terms(file, terms)
    return terms


def _called_at_import(file: FileUnits, terms: list[set[str]]) -> set[str]:
    called = {name for names in file.annotated for name in names}
    for unit, held in zip(file.units, terms, strict=True):
        if unit.kind == "variable":
            called.update(term for term in held if term[-1] == "(")
    return {AT_IMPORT + term.strip(".(") for term in called}


def _spaced(code: str, language: Language) -> str:
    data = code.encode(errors="replace").replace(b"..", b" ")
    for mark in language.member_marks:
        data = data.replace(mark.encode(), b".")
    data = data.translate(_kept_bytes(language.name_marks))
    return data.replace(b".", b". .").replace(b"(", b"( ").decode()


@cache
def _kept_bytes(name_marks: str) -> bytes:
    marks = f"_.(\n{name_marks}"
    return bytes(b if chr(b).isalnum() or b > 127 or chr(b) in marks else 32 for b in range(256))
