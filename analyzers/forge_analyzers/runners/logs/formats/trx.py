"""TRX, which `dotnet test --logger trx` and Visual Studio write."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from forge_analyzers.runners.logs.formats._format import ReportFormat
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import MAX_NAME, MAX_TESTS
from forge_analyzers.runners.logs.reading import TestOutcome

_OUTCOMES: dict[str, TestOutcome] = {
    **dict.fromkeys(("Passed", "PassedButRunAborted", "Warning", "Completed"), "passed"),
    **dict.fromkeys(("Failed", "Error", "Timeout"), "failed"),
}
_CUT_SHORT = ("Aborted", "PassedButRunAborted", "Disconnected", "InProgress")
_MAX_ERROR = 8_000  # characters


class Trx(ReportFormat):
    name = "trx"
    roots = ("TestRun",)
    details = ("Output", "ErrorInfo", "Message", "StackTrace", "TestMethod", "Text")

    def __init__(self) -> None:
        super().__init__()
        # A result may lack its class, which is in a definition before or after it.
        self._classes: dict[str, str] = {}
        self._results: list[tuple[str, str, TestOutcome, str]] = []
        self._has_rows = False
        self._run_error = ""
        self._run_failed = False

    def read(self, element: Element, around: Sequence[Element]) -> None:
        outcome = element.get("outcome", "")
        self.stopped |= outcome in _CUT_SHORT
        if element.tag == "UnitTestResult":
            if not self._has_rows:  # or it only sums them up
                self._keep(element, _OUTCOMES.get(outcome, "skipped"))
            self._has_rows = False
        elif element.tag == "InnerResults":
            self._has_rows = True
        elif element.tag == "UnitTest" and len(self._classes) < MAX_TESTS:
            for method in element.iter("TestMethod"):
                self._classes[element.get("id", "")] = method.get("className", "").split(",")[0]
        elif element.tag == "RunInfo" and outcome == "Error":
            self._run_error = element.findtext("Text", "")
            self.stopped |= "test run was aborted" in self._run_error
        elif element.tag == "ResultSummary":
            self._run_failed |= _OUTCOMES.get(outcome) == "failed"

    def _keep(self, result: Element, outcome: TestOutcome) -> None:
        if len(self._results) >= MAX_TESTS and (outcome != "failed" or not self.complete):
            self.complete = False
            self.failed |= outcome == "failed"
            return
        error = "\n".join(part.text or "" for part in result.iterfind("Output/ErrorInfo/*"))
        title = result.get("testName", "")[:MAX_NAME]
        self._results.append((result.get("testId", ""), title, outcome, error[:_MAX_ERROR]))

    def finish(self) -> None:
        for test_id, title, outcome, error in self._results:
            owner = self._classes.get(test_id)
            is_bare = owner and title.partition("(")[0].strip().isidentifier()
            self.add_test(f"{owner}.{title}" if is_bare else title, outcome, error)
        if self._run_failed and not self.failed:
            self.add_error(Problem(), self._run_error or "the test run failed")
