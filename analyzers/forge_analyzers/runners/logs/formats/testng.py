"""TestNG's `testng-results.xml`."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from forge_analyzers.runners.logs.formats._format import ReportFormat
from forge_analyzers.runners.logs.reading import TestOutcome

_OUTCOMES: dict[str, TestOutcome] = {"PASS": "passed", "FAIL": "failed"}


class TestngReport(ReportFormat):
    name = "testng-xml"
    roots = ("testng-results",)
    details = ("exception", "message", "full-stacktrace")

    def read(self, element: Element, around: Sequence[Element]) -> None:
        if element.tag != "test-method" or element.get("retried") == "true":
            return
        outcome = _OUTCOMES.get(element.get("status", ""), "skipped")
        if element.get("is-config") == "true" and outcome != "failed":
            return  # a set-up or a tear-down is no test, but its failure is the run's
        error = element.findtext("exception/full-stacktrace", "").strip()
        if not error and (raised := element.find("exception")) is not None:
            error = f"{raised.get('class', '')}: {raised.findtext('message', '').strip()}"
        self.add_test(f"{around[-1].get('name', '')}.{element.get('name', '')}", outcome, error)
