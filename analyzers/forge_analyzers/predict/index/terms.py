"""The names and words that each unit of a file holds."""

import re

from forge_analyzers.predict.index.units import FileUnits
from forge_analyzers.predict.records import AT_IMPORT, COMPUTED_IMPORT, Unit

_COMPUTED_IMPORT = (
    r"""\b(?:require|import)\(\s*+(?:[\w`]|["'][^"'\n]*+["'] ?\+)|import\.meta\.glob"""
)
_TEST_CALLS = frozenset(("it(", "it.", "test(", "test.", "specify("))
_KEPT = bytes(b if chr(b).isalnum() or b > 127 or b in b"_.(\n" else 32 for b in range(256))
_KEPT_WITH_DOLLAR = _KEPT[: ord("$")] + b"$" + _KEPT[ord("$") + 1 :]


def read_terms(facts: FileUnits, family: str) -> list[set[str]]:
    """For each unit. Words in strings count: they name fixtures, attributes, modules and files."""
    lines = _spaced("\n".join(facts.lines), family).split("\n")
    terms = []
    for unit, spans in zip(facts.units, facts.spans, strict=True):
        if len(spans) == 1:
            own = lines[spans[0][0] : spans[0][1]]
        else:  # `del name` tidies a module, and uses nothing
            own = [line for a, b in spans for line in lines[a:b] if line[:4] != "del "]
            own += unit.bases
        words = [] if unit.name == "__all__" else " ".join(own).split()
        # To define a name is not to use it.
        if unit.kind != "variable" and (opening := unit.name + "(") in words:
            words.remove(opening)
        elif unit.kind != "module" and unit.name in words:
            words.remove(unit.name)
        terms.append(set(words))
    if family in ("python", "javascript", "go"):
        terms[0] |= _called_at_import(facts, terms, lines)
    if family == "javascript":
        for at in range(len(terms)):
            if re.search(_COMPUTED_IMPORT, "\n".join(facts.own_lines(at))):
                terms[at].add(COMPUTED_IMPORT)
    return terms


def with_computed_tests(facts: FileUnits, terms: list[set[str]], family: str) -> list[Unit]:
    """Marks the suites, and the file, that may hold tests besides those with a written name."""
    units = facts.units
    if family in ("javascript", "ruby"):
        makers = {i for i, u in enumerate(units) if u.role != "test" and terms[i] & _TEST_CALLS}
        by_helper = any(units[i].kind == "function" for i in makers)
        by_helper &= any(unit.kind in ("suite", "test") for unit in units)
        parents = {unit.parent for unit in units}
        holders = {
            i
            for i, unit in enumerate(units)
            if unit.kind in ("suite", "file")
            and (by_helper or i in makers or (i > 0 and i not in parents))
        }
    elif family == "python" and any(unit.role == "test" for unit in units):
        borrowed = any(i.name == "*" or i.alias.startswith("test_") for i in facts.imports)
        assigned = any(u.kind == "variable" and u.name.startswith(("test_", "Test")) for u in units)
        generated = not terms[0].isdisjoint(("setattr(", "globals(", "locals(", "exec("))
        holders = {0} if borrowed or assigned or generated else set()
    elif family == "rust":  # a macro called among the tests may write more of them
        holders = {
            i
            for i, unit in enumerate(units)
            if unit.kind in ("module", "file")
            and re.search(
                r"(?m)^ *+\w{0,40}test\w{0,40}!|^ ++\w++! ?[({]", "\n".join(facts.own_lines(i))
            )
            and (i == 0 or "test" in unit.name)
        }
    else:
        return units
    return [u._replace(role="test") if i in holders else u for i, u in enumerate(units)]


def _called_at_import(facts: FileUnits, terms: list[set[str]], spaced: list[str]) -> set[str]:
    called: set[str] = set()
    for unit, held in zip(facts.units, terms, strict=True):
        if unit.kind == "variable":
            called.update(term for term in held if term[-1] == "(")
        line = unit.start - 1
        while (
            "@" in facts.lines[line]
            and facts.lines[line].lstrip()[0] == "@"
            and line + 1 < unit.end
        ):
            words = spaced[line].split()
            called.update([word for word in words if word[-1] == "("] or words[-1:])
            line += 1
    return {AT_IMPORT + term.strip(".(") for term in called}


def _spaced(code: str, family: str) -> str:
    data = code.encode(errors="replace").replace(b"..", b" ")
    if family != "python":
        data = data.replace(b"::", b".").replace(b".#", b".")
    if family in ("c", "php"):
        data = data.replace(b"->", b".")
    data = data.translate(_KEPT_WITH_DOLLAR if family == "javascript" else _KEPT)
    return data.replace(b".", b". .").replace(b"(", b"( ").decode()
