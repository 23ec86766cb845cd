"""The reports of xUnit.net."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from forge_analyzers.runners.logs.formats._format import ReportFormat
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reading import TestOutcome

_OUTCOMES: dict[str, TestOutcome] = {"Pass": "passed", "Fail": "failed"}


class Xunit(ReportFormat):
    name = "xunit-xml"
    roots = ("assemblies", "assembly")
    details = ("failure", "message", "stack-trace")

    def read(self, element: Element, around: Sequence[Element]) -> None:
        if element.tag not in ("test", "error"):
            return
        error = element.findtext("failure/message"), element.findtext("failure/stack-trace")
        if element.tag == "error":  # outside any test, as in a fixture's clean-up
            self.add_error(Problem(), *error)
        else:
            outcome = _OUTCOMES.get(element.get("result", ""), "skipped")
            self.add_test(element.get("name", ""), outcome, *error)
