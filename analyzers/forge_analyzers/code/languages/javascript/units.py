"""What the index has to know of JavaScript beyond its words."""

import re

from forge_analyzers.code.languages.units import COMPUTED_IMPORT, FileUnits, TitledTests

# The index reads no constructs, as they would double its cost.
_COMPUTED = r"""\b(?:require|import)\(\s*+(?:[\w`]|["'][^"'\n]*+["'] ?\+)|import\.meta\.glob"""


class JavaScriptUnits(TitledTests):
    def amend_terms(self, file: FileUnits, terms: list[set[str]]) -> None:
        for at, held in enumerate(terms):
            if re.search(_COMPUTED, "\n".join(file.own_lines(at))):
                held.add(COMPUTED_IMPORT)
