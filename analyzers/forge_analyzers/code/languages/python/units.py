"""What the index has to know of pytest and unittest."""

from collections.abc import Sequence

from forge_analyzers.code.languages.units import FileUnits, Unit, UnitReader
from forge_analyzers.code.syntax.outline import Role, Symbol

_NOT_TEST_BASES = ("object", "Generic", "ABC", "Protocol")
_DEFINE_BY_NAME = ("setattr(", "globals(", "locals(", "exec(")


class PythonUnits(UnitReader):
    def name_of(self, symbol: Symbol, role: Role) -> str:
        for annotation in symbol.annotations if role == "fixture" else ():
            for argument in annotation.arguments.split(","):
                if argument.startswith(("name='", 'name="')):
                    return argument.removeprefix("name=").strip("'\"")
        return symbol.name

    def amend_terms(self, file: FileUnits, terms: list[set[str]]) -> None:
        """`__all__` lists names, and uses none."""
        for unit, held in zip(file.units, terms, strict=True):
            if unit.name == "__all__":
                held.clear()

    def makers_of_tests(self, file: FileUnits, terms: Sequence[set[str]]) -> set[int]:
        if all(unit.role != "test" for unit in file.units):
            return set()
        variables = (unit.name for unit in file.units if unit.kind == "variable")
        borrowed = any(i.name == "*" or i.alias.startswith("test_") for i in file.imports)
        assigned = any(name.startswith(("test_", "Test")) for name in variables)
        return {0} if borrowed or assigned or not terms[0].isdisjoint(_DEFINE_BY_NAME) else set()

    def examples(self, text: str) -> list[str]:
        return [part.partition("\n\n")[0].partition('"""')[0] for part in text.split(">>> ")[1:]]

    def is_collected(self, unit: Unit) -> bool:
        """pytest takes a class for its name, unittest for its base; a mixin has neither."""
        bases = (base for base in unit.bases if base not in _NOT_TEST_BASES)
        return unit.name.startswith("Test") or any(not base.endswith("Mixin") for base in bases)
