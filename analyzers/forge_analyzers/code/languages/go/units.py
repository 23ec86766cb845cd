"""What the index has to know of Go beyond its words."""

import re

from forge_analyzers.code.languages.units import FileUnits, UnitReader

# A pointer is never an interface, so the methods of these are the standard library's own.
_STANDARD_POINTER = re.compile(
    r"\b(\w++) (?:\*|:= &)(?:testing|http|httptest|sync|bytes|strings|os|url|sql|exec)\.[A-Z]"
)


class GoUnits(UnitReader):
    def amend_terms(self, file: FileUnits, terms: list[set[str]]) -> None:
        """`t.Run(` is no call of a `Run` that the repository defines."""
        for at, held in enumerate(terms):
            code = "\n".join(file.own_lines(at))
            for receiver in set(_STANDARD_POINTER.findall(code)):
                for method in set(re.findall(rf"(?<![\w.]){receiver}\.(\w++)\(", code)):
                    own = re.findall(rf"(?<![\w.]){receiver}\.{method}\(", code)
                    if len(own) == code.count(f".{method}("):
                        held.discard(f".{method}(")
