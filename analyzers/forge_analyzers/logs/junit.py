"""JUnit XML reports, with each test named as its runner's log names it."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from junitparser import Error, Failure, Skipped, TestCase

from forge_analyzers.errors import ForgeError
from forge_analyzers.logs.lines import visible
from forge_analyzers.logs.problem import Problem
from forge_analyzers.logs.reader import LogReader
from forge_analyzers.logs.reading import Reading, TestOutcome
from forge_analyzers.logs.signature import conclude
from forge_analyzers.text import decode
from forge_analyzers.tools import JunitCase, JunitName, Reports, all_tools

_STEP = 65_536
# The parser holds a whole element's text, such as a test's captured output.
_MAX_ELEMENT = 32_000_000


def read_junit(data: bytes) -> Reading:
    """Raises `ForgeError` unless the data is a whole report."""
    report = _Report()
    if fault := report.parse([decode(data)]):
        message = f"cannot read the JUnit XML report ({fault}); have the runner write it again"
        raise ForgeError("bad-input", message)
    return conclude([report])


def read_report(pieces: Iterable[str]) -> Reading:
    """A report that breaks off shows the failures before the break, but never a pass."""
    report = _Report()
    fault = report.parse(pieces)
    reading = conclude([report])
    if fault:
        return reading._replace(failed=reading.failed or None, complete=False, ended=False)
    return reading


class _Report(LogReader):
    name = "junit-xml"

    def __init__(self) -> None:
        super().__init__()
        self._open: list[Element] = []
        self._ended = False
        self._dialects = [tool.reports for tool in all_tools() if tool.reports != Reports()]

    def parse(self, pieces: Iterable[str]) -> str | None:
        """Gives the fault, if any. Each test is dropped from the tree once it has been read."""
        parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
        pending, begun = 0, False
        try:
            for piece in pieces:
                for start in range(0, len(piece), _STEP):
                    part = piece[start : start + _STEP]
                    part = part if begun else part.lstrip()
                    begun = begun or bool(part)
                    # Runners copy colour codes into their reports, though XML forbids them.
                    parser.feed(re.sub(r"\x1b\[[\d;]*+m|[\0-\x08\x0b\x0c\x0e-\x1f]", "", part))
                    pending += len(part)
                    for event, element in parser.read_events():  # type: ignore[misc]
                        assert isinstance(element, Element)
                        pending = 0
                        self._visit(str(event), element)
                    if self._ended:
                        self.ended = True
                        return None
                    if pending > _MAX_ELEMENT:
                        return f"an element is over the limit of {_MAX_ELEMENT:,} characters"
            parser.close()
        except ParseError as error:
            return str(error)
        return "it has no <testsuite> element"

    def _visit(self, event: str, element: Element) -> None:
        if event == "start":
            self._open.append(element)
            return
        self._open.pop()
        if element.tag == "testcase":
            self._read_case(element)
        if not self._open:
            self._ended = element.tag in ("testsuite", "testsuites")
        elif element.tag not in ("failure", "error", "skipped"):
            self._open[-1].remove(element)

    def _read_case(self, element: Element) -> None:
        case = TestCase.fromelem(element)  # type: ignore[no-untyped-call]
        suites = [e.get("name", "") for e in self._open[-20:] if e.tag == "testsuite"]
        path, name, parameters = _identity(_attributes(element, suites), self._dialects)
        results = case.result
        faults = [result for result in results if isinstance(result, Failure | Error)]
        for fault in faults:
            problem = self.begin(Problem(path, name, parameters))
            _explain(problem, fault, self._dialects)
        if element.get("status") == "notrun" and element.get("result") != "suppressed":
            self.stopped = True
        skipped = any(isinstance(result, Skipped) for result in results)
        self.totals(int(not faults and not skipped), len(faults))
        if name:
            self.record(path, name, _outcome(bool(faults), skipped))


def _outcome(failed: bool, skipped: bool) -> TestOutcome:
    if failed:
        return "failed"
    return "skipped" if skipped else "passed"


def _attributes(element: Element, suites: list[str]) -> JunitCase:
    owner, name, file = (element.get(key, "").strip() for key in ("classname", "name", "file"))
    bare_name = re.split(r"[\[(]| with data set ", name, maxsplit=1)[0]
    return JunitCase(owner, name, bare_name, file.replace("\\", "/").removeprefix("./"), suites)


def _identity(case: JunitCase, dialects: list[Reports]) -> JunitName:
    for dialect in dialects:
        if dialect.identify and (identity := dialect.identify(case)):
            return identity
    owner, name, bare_name, file, _ = case
    is_class = re.fullmatch(r"(?:[\w$]++[.\\]|\w++::)*+[A-Z][\w$]*+", owner)
    if is_class and owner != name and re.fullmatch(r"[\w$.]++", bare_name):
        owner, method = re.split(r"[.\\]", owner)[-1], bare_name.rpartition(".")[2]
        return None, f"{owner}::{method}", name.removeprefix(bare_name).removeprefix("()")
    return file or None, name or owner or None, ""


def _explain(problem: Problem, fault: Failure | Error, dialects: list[Reports]) -> None:
    lines = [visible(line) for line in (fault.text or "").split("\n")]
    if any(dialect.explain and dialect.explain(problem, lines) for dialect in dialects):
        return
    for dialect in dialects:
        if dialect.unwrap:
            lines = dialect.unwrap(lines)
    for line in lines:
        repeats_title = problem.test and line.endswith(problem.test + problem.case)
        if not repeats_title:
            problem.add(line)
    if not problem.lines:
        problem.say(visible((fault.message or "").partition("\n")[0]))
    if not problem.kind and re.search("Error|Exception", fault.type or ""):
        problem.kind = fault.type
