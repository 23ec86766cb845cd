"""What the index has to know of Rust's tests."""

import re
from collections.abc import Sequence

from forge_analyzers.code.languages.units import FileUnits, UnitReader

# The index reads no constructs, as they would double its cost.
_CALLS_A_MACRO = r"(?m)^ *+\w{0,40}test\w{0,40}!|^ ++\w++! ?[({]"


class RustUnits(UnitReader):
    knows_full_names = False  # a test's name starts with its module's path in the crate

    def makers_of_tests(self, file: FileUnits, terms: Sequence[set[str]]) -> set[int]:
        """A macro that is called among the tests may write more of them."""
        return {
            at
            for at, unit in enumerate(file.units)
            if (at == 0 or (unit.kind == "module" and "test" in unit.name))
            and re.search(_CALLS_A_MACRO, "\n".join(file.own_lines(at)))
        }
