"""The reports of NUnit 2 and 3."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from forge_analyzers.runners.logs.formats._format import ReportFormat
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reading import TestOutcome

_OUTCOMES: dict[str, TestOutcome] = {
    **dict.fromkeys(("Passed", "Success", "Warning", "True"), "passed"),
    **dict.fromkeys(("Failed", "Failure", "Error", "False"), "failed"),
}


class Nunit(ReportFormat):
    name = "nunit-xml"
    roots = ("test-run", "test-results", "test-suite")
    details = ("failure", "message", "stack-trace")

    def read(self, element: Element, around: Sequence[Element]) -> None:
        if element.tag not in ("test-case", "test-suite"):
            return
        result = element.get("result") or element.get("success", "")
        outcome = "skipped" if element.get("executed") == "False" else _OUTCOMES.get(result)
        error = element.findtext("failure/message"), element.findtext("failure/stack-trace")
        self.stopped |= "Cancelled" in (result, element.get("label"))
        if element.tag == "test-case":
            title = element.get("fullname") or element.get("name", "")
            self.add_test(title, outcome or "skipped", *error)
            return
        # Otherwise its tests have the error too, or it only reports that one of them failed.
        is_its_own = element.get("site") == "TearDown" or not self.problems
        if outcome == "failed" and any(error) and is_its_own:
            self.add_error(Problem(), *error)
