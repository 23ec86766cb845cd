"""What the readers of XML reports share, and the formats other than JUnit XML."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from forge_analyzers.runners.logs.lines import visible
from forge_analyzers.runners.logs.reader import MAX_NAME, MAX_TESTS, LogReader, Problem, method_name
from forge_analyzers.runners.logs.reading import TestOutcome


class ReportFormat(LogReader):
    roots: Sequence[str] = ()  # the tags that its documents start with
    # These stay in the tree for an element around them to read. Any other is dropped at its end.
    details: Sequence[str] = ()

    def read(self, element: Element, around: Sequence[Element]) -> None:
        """Gets each element at its end, with those that are still open, outermost first."""
        raise NotImplementedError

    def add_test(self, title: str, outcome: TestOutcome, *error: str | None) -> None:
        """`title` is a method with its class, or a display name."""
        name, case = method_name(title)
        self.totals(int(outcome == "passed"), outcome == "failed")
        self.record(None, name, outcome)
        if outcome == "failed":
            self.add_error(Problem(None, name, case), *error)

    def add_error(self, problem: Problem, *texts: str | None) -> None:
        self.begin(problem)
        for text in filter(None, texts):
            for line in text.split("\n"):
                problem.add(visible(line))


_TRX_OUTCOMES: dict[str, TestOutcome] = {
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
                self._keep(element, _TRX_OUTCOMES.get(outcome, "skipped"))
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
            self._run_failed |= _TRX_OUTCOMES.get(outcome) == "failed"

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


_NUNIT_OUTCOMES: dict[str, TestOutcome] = {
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
        outcome = "skipped" if element.get("executed") == "False" else _NUNIT_OUTCOMES.get(result)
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


_XUNIT_OUTCOMES: dict[str, TestOutcome] = {"Pass": "passed", "Fail": "failed"}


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
            outcome = _XUNIT_OUTCOMES.get(element.get("result", ""), "skipped")
            self.add_test(element.get("name", ""), outcome, *error)


_TESTNG_OUTCOMES: dict[str, TestOutcome] = {"PASS": "passed", "FAIL": "failed"}


class TestngReport(ReportFormat):
    name = "testng-xml"
    roots = ("testng-results",)
    details = ("exception", "message", "full-stacktrace")

    def read(self, element: Element, around: Sequence[Element]) -> None:
        if element.tag != "test-method" or element.get("retried") == "true":
            return
        outcome = _TESTNG_OUTCOMES.get(element.get("status", ""), "skipped")
        if element.get("is-config") == "true" and outcome != "failed":
            return  # a set-up or a tear-down is no test, but its failure is the run's
        error = element.findtext("exception/full-stacktrace", "").strip()
        if not error and (raised := element.find("exception")) is not None:
            error = f"{raised.get('class', '')}: {raised.findtext('message', '').strip()}"
        self.add_test(f"{around[-1].get('name', '')}.{element.get('name', '')}", outcome, error)


_ROBOT_OUTCOMES: dict[str, TestOutcome] = {"PASS": "passed", "FAIL": "failed"}


class Robot(ReportFormat):
    name = "robot-xml"
    roots = ("robot",)

    def read(self, element: Element, around: Sequence[Element]) -> None:
        if element.tag != "status" or not around:
            return
        outcome = _ROBOT_OUTCOMES.get(element.get("status", ""), "skipped")
        if around[-1].tag == "test":
            name = " > ".join(holder.get("name", "") for holder in around[-2:])
            self.totals(int(outcome == "passed"), outcome == "failed")
            self.record(None, name, outcome)
            if outcome == "failed":
                self.add_error(Problem(None, name), element.text)
        elif around[-1].tag == "suite" and outcome == "failed" and not self.problems:
            self.add_error(Problem(), element.text)  # its tear-down failed
