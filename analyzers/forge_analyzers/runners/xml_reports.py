"""Reads XML test reports: JUnit, TRX, NUnit, xUnit.net, TestNG and Robot Framework."""

import re
from collections.abc import Callable, Iterable
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import decode
from forge_analyzers.runners.logs.lines import visible
from forge_analyzers.runners.logs.reader import LogReader, Problem, method_name, outcome_of
from forge_analyzers.runners.logs.reading import Reading, TestOutcome
from forge_analyzers.runners.logs.signature import conclude
from forge_analyzers.runners.tools import all_tools
from forge_analyzers.runners.tools.tool import JunitCase, JunitName

_MAX_CHARACTERS = 64_000_000
_STEP = 65_536
_MAX_DEPTH = 20  # of the elements around a test
_ROOT = r"(?s)\s*+(?:(?:<!--.*?-->|<[?!][^>]*+>)\s*+)*+<([\w-]++)[\s>/]"
# Runners copy colour codes into their reports, though XML forbids them. A prolog may not stand
# inside the element that is put around the documents.
_UNWANTED = (
    r"(?:\x1b|&#27;|&#x1[bB];)(?:\[[\d;]*+m)?|[\0-\x08\x0b\x0c\x0e-\x1f\ufeff]"
    r"|<\?xml [^<>]*+>|<!DOCTYPE [^<>\[]*+>"
)
_BULKY = ("system-out", "system-err", "StdOut", "kw")  # they say nothing of a test's outcome
_LEFT_OUT = {"skipped", "disabled", "ignored", "pending", "suppressed"}
_NOT_RUN = {"notrun", "not run", "not-run", "untested"}
_CUT_SHORT = ("Aborted", "PassedButRunAborted", "Disconnected", "InProgress")


class _Report(LogReader):
    def add_test(self, title: str, outcome: TestOutcome, *error: str | None) -> None:
        """`title` is a method with its class, or a display name."""
        name, case = (title, "") if " > " in title else method_name(title)
        self.totals(int(outcome == "passed"), outcome == "failed")
        self.record(None, name, outcome)
        if outcome == "failed":
            self.add_error(Problem(None, name, case), *error)

    def add_error(self, problem: Problem, *texts: str | None) -> None:
        self.begin(problem)
        for line in "\n".join(filter(None, texts)).split("\n"):
            problem.add(visible(line))


def _junit(report: _Report, element: Element, around: list[Element]) -> None:
    faults = [child for child in element if child.tag in ("failure", "error")]
    if element.tag == "testcase":
        path, name, parameters = _identity(element, around)
        for fault in faults:
            _explain(report.begin(Problem(path, name, parameters)), fault)
        # Some producers say in an attribute what others say with an element.
        states = {element.get(key, "").lower() for key in ("status", "result")}
        skipped = element.find("skipped") is not None or bool(states & _LEFT_OUT)
        report.stopped |= bool(states & _NOT_RUN) and not skipped
        outcome: TestOutcome = "skipped" if skipped or states & _NOT_RUN else "passed"
        if faults or (not skipped and "failed" in map(outcome_of, states)):
            outcome = "failed"
        report.totals(int(outcome == "passed"), outcome == "failed")
        if name:
            report.record(path, name, outcome)
    elif element.tag in ("testsuite", "testsuites"):
        for fault in faults:  # it could not be loaded or set up
            _explain(report.begin(Problem(element.get("name"))), fault)
        counts_faults = any(re.match("[1-9]", element.get(k, "")) for k in ("errors", "failures"))
        if counts_faults and not report.problems:
            if element.tag == "testsuite" and element.find(".//testcase") is None:
                report.begin(Problem(element.get("name"))).say("the suite failed outside its tests")
            else:
                report.stopped = True  # it counts tests that it does not list


def _identity(element: Element, around: list[Element]) -> JunitName:
    owner, name, file = (element.get(key, "").strip() for key in ("classname", "name", "file"))
    bare_name = re.split(r"[\[(]| with data set ", name, maxsplit=1)[0]
    file = file.replace("\\", "/").removeprefix("./")
    suites = [suite.get("name", "") for suite in around if suite.tag == "testsuite"]
    case = JunitCase(owner, name, bare_name, file, suites)
    for tool in all_tools():
        if tool.reports.identify and (identity := tool.reports.identify(case)):
            return identity
    is_class = re.fullmatch(r"(?:[\w$]++[.\\]|\w++::)*+[A-Z][\w$]*+", owner)
    if is_class and owner != name and re.fullmatch(r"[\w$.]++", bare_name):
        owner, method = re.split(r"[.\\]", owner)[-1], bare_name.rpartition(".")[2]
        return None, f"{owner}::{method}", name.removeprefix(bare_name).removeprefix("()")
    return file or None, name or owner or None, ""


def _explain(problem: Problem, fault: Element) -> None:
    lines = [visible(line) for line in (fault.text or "").split("\n")]
    if any(tool.reports.explain and tool.reports.explain(problem, lines) for tool in all_tools()):
        return
    for line in lines:
        repeats_title = problem.test and line.endswith(problem.test + problem.case)
        if not repeats_title:
            problem.add(line)
    if not problem.lines:
        problem.say(visible(fault.get("message", "").partition("\n")[0]))
    if not problem.kind and re.search("Error|Exception", fault.get("type", "")):
        problem.kind = fault.get("type", "")


def _trx(report: _Report, element: Element, around: list[Element]) -> None:
    """It is read at its end, as a result's class is in a definition before or after it."""
    if around:
        return
    report.stopped |= any(inner.get("outcome") in _CUT_SHORT for inner in element.iter())
    methods = {test.get("id"): test.find("TestMethod") for test in element.iter("UnitTest")}
    for result in element.iter("UnitTestResult"):
        title, method = result.get("testName", ""), methods.get(result.get("testId"))
        if method is not None and title.partition("(")[0].strip().isidentifier():
            title = f"{method.get('className', '').split(',')[0]}.{title}"
        if result.find("InnerResults") is None:  # or it only sums up its rows
            error = (part.text for part in result.iterfind("Output/ErrorInfo/*"))
            report.add_test(title, outcome_of(result.get("outcome", "")), *error)
    run_error = element.findtext(".//RunInfo[@outcome='Error']/Text", "")
    report.stopped |= "test run was aborted" in run_error
    outcomes = [outcome_of(summary.get("outcome", "")) for summary in element.iter("ResultSummary")]
    if "failed" in outcomes and not report.failed:
        report.add_error(Problem(), run_error or "the test run failed")


def _nunit_or_xunit(report: _Report, element: Element, around: list[Element]) -> None:
    result = element.get("result") or element.get("success", "")
    outcome = "skipped" if element.get("executed") == "False" else outcome_of(result)
    error = element.findtext("failure/message"), element.findtext("failure/stack-trace")
    report.stopped |= "Cancelled" in (result, element.get("label"))
    # Otherwise a suite's tests have its error too, or it only reports that one of them failed.
    is_its_own = any(error) and (element.get("site") == "TearDown" or not report.problems)
    if element.tag in ("test-case", "test"):
        report.add_test(element.get("fullname") or element.get("name", ""), outcome, *error)
    elif element.tag == "error" or (outcome == "failed" and is_its_own):
        report.add_error(Problem(), *error)


def _testng(report: _Report, element: Element, around: list[Element]) -> None:
    if element.tag != "test-method" or element.get("retried") == "true" or not around:
        return
    outcome = outcome_of(element.get("status", ""))
    # A set-up or a tear-down is no test, but its failure is the run's.
    if element.get("is-config") != "true" or outcome == "failed":
        trace = element.findtext("exception/full-stacktrace", "").strip()
        title = f"{around[-1].get('name', '')}.{element.get('name', '')}"
        report.add_test(title, outcome, trace or element.findtext("exception/message"))


def _robot(report: _Report, element: Element, around: list[Element]) -> None:
    if element.tag != "status" or not around:
        return
    outcome = outcome_of(element.get("status", ""))
    if around[-1].tag == "test":
        report.add_test(" > ".join(e.get("name", "") for e in around[-2:]), outcome, element.text)
    elif around[-1].tag == "suite" and outcome == "failed" and not report.problems:
        report.add_error(Problem(), element.text)  # its tear-down failed


# By a document's first tag: the format's name, and what gets each element at its end, with those
# that are still open, outermost first.
_FORMATS: dict[str, tuple[str, Callable[[_Report, Element, list[Element]], None]]] = {
    **dict.fromkeys(("testsuite", "testsuites"), ("junit-xml", _junit)),
    **dict.fromkeys(("test-run", "test-results", "test-suite"), ("nunit-xml", _nunit_or_xunit)),
    **dict.fromkeys(("assemblies", "assembly"), ("xunit-xml", _nunit_or_xunit)),
    "TestRun": ("trx", _trx),
    "testng-results": ("testng-xml", _testng),
    "robot": ("robot-xml", _robot),
}


def report_root(head: str) -> str | None:
    """The first tag, if it is that of a report."""
    root = re.match(_ROOT, head)
    return root[1] if root and root[1] in _FORMATS else None


def read_junit(data: bytes) -> Reading:
    """Raises `ForgeError` unless the data is a whole report."""
    text = decode(data)
    reading, fault = _read(report_root(text) or "testsuite", text)
    if fault:
        form = "JUnit XML" if reading.runner == "junit-xml" else "XML"
        message = f"cannot read the {form} report ({fault}); have the runner write it again"
        raise ForgeError("bad-input", message)
    return reading


def read_report(root: str, pieces: Iterable[str]) -> Reading:
    """A report that breaks off, or is over the limit, shows its first failures but never a pass."""
    kept, size = [], 0
    for piece in pieces:
        kept += [piece] if size <= _MAX_CHARACTERS else []
        size += len(piece)
    reading, fault = _read(root, "".join(kept))
    if fault or size > _MAX_CHARACTERS:
        return reading._replace(failed=reading.failed or None, complete=False, ended=False)
    return reading


def _read(root: str, text: str) -> tuple[Reading, str | None]:
    """Also gives what is wrong with the text, if anything."""
    report, around = _Report(), list[Element]()
    report.name, read = _FORMATS[root]
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    parser.feed("<reports>")  # there may be several, as from `cat *.xml`
    next(parser.read_events())
    text, is_whole = re.sub(_UNWANTED, "", text), False
    fault = "it has no <testsuite> element"
    try:
        for start in range(0, len(text), _STEP):
            parser.feed(text[start : start + _STEP])
            for event, element in parser.read_events():  # type: ignore[misc]
                assert isinstance(element, Element)
                element.tag = element.tag.rpartition("}")[2]  # without its namespace
                if event == "start":
                    around.append(element)
                elif around:
                    read(report, around.pop(), around[-_MAX_DEPTH:])
                    if element.tag in _BULKY:
                        element.clear()
                is_whole = not around and _FORMATS.get(element.tag) == _FORMATS[root]
        fault = f"it ends inside <{around[-1].tag}>" if around else fault
    except ParseError as error:  # after a whole report, it is only more that the runner printed
        fault = str(error)
    if around and read is _trx:
        read(report, around[0], [])
    report.ended = is_whole
    return conclude([report]), None if is_whole else fault
