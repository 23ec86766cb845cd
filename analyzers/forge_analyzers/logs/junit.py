"""JUnit XML reports, with each test named as its runner's log names it."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from junitparser import Error, Failure, Skipped, TestCase

from forge_analyzers.errors import ForgeError
from forge_analyzers.logs.lines import visible
from forge_analyzers.logs.problem import Problem
from forge_analyzers.logs.reader import LogReader
from forge_analyzers.logs.reading import Reading
from forge_analyzers.logs.runners.pytest_report import PytestReport
from forge_analyzers.logs.runners.traceback import PythonTraceback
from forge_analyzers.logs.runners.unittest import locate
from forge_analyzers.logs.signature import conclude
from forge_analyzers.text import decode

_STEP = 65_536
# The parser holds a whole element's text, such as a test's captured output.
_MAX_ELEMENT = 32_000_000
_SCRIPT_PATH = r"[^\s\\/]*+[\\/].*\.[cm]?[jt]s$"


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
    return reading._replace(failed=reading.failed or None, complete=False) if fault else reading


class _Report(LogReader):
    name = "junit-xml"

    def __init__(self) -> None:
        super().__init__()
        self._open: list[Element] = []
        self._ended = False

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
        path, name, parameters = _identity(element, suites)
        results = case.result
        faults = [result for result in results if isinstance(result, Failure | Error)]
        for fault in faults:
            problem = self.begin(Problem(path, name, parameters))
            _explain(problem, fault.type or "", fault.message or "", fault.text or "")
        skipped = any(isinstance(result, Skipped) for result in results)
        self.totals(int(not faults and not skipped), len(faults))
        if name:
            self.record(path, name, "failed" if faults else "skipped" if skipped else "passed")


def _identity(case: Element, suites: list[str]) -> tuple[str | None, str | None, str]:
    """The path, the name and the parameters. Producers agree on none of them."""
    owner, name, file = (case.get(key, "").strip() for key in ("classname", "name", "file"))
    file = file.replace("\\", "/").removeprefix("./")
    bare = re.split(r"[\[(]| with data set ", name, maxsplit=1)[0]
    if "pytest" in suites or file.endswith(".py") or re.search(r"(?:^|\.)test_\w++", owner):
        if not owner:  # a module that could not be collected
            return file or name.replace(".", "/") + ".py", None, ""
        path, test = locate(f"{owner}.{bare}")
        return path, test, name[len(bare) :]
    if re.search(r"\.[cm]?[jt]sx?$", owner):  # vitest
        return owner, None if name == owner else name, ""
    if owner == "test":  # node:test
        if not suites and re.match(_SCRIPT_PATH, name):  # a file that did not load
            return name, None, ""
        return None, " > ".join([*suites, name]), ""
    is_class = re.fullmatch(r"(?:[\w$]++[.\\]|\w++::)*+[A-Z][\w$]*+", owner)
    if is_class and owner != name and re.fullmatch(r"[\w$.]++", bare):
        owner = re.split(r"[.\\]", owner)[-1]
        return None, f"{owner}::{bare.rpartition('.')[2]}", name[len(bare) :].removeprefix("()")
    return file or None, name or owner or None, ""


def _explain(problem: Problem, kind: str, message: str, text: str) -> None:
    lines = [visible(line) for line in text.split("\n")]
    if any(line.startswith("E   ") for line in lines):
        report: PythonTraceback = PytestReport(problem)
    elif "Traceback (most recent call last):" in lines:
        report = PythonTraceback(problem)
    else:
        # Node wraps the test's own error in one of its own.
        causes = [i for i, line in enumerate(lines) if line.lstrip().startswith("cause: ")]
        if causes and "ERR_TEST_FAILURE" in text:
            lines = [lines[causes[0]].lstrip().removeprefix("cause: "), *lines[causes[0] + 1 :]]
        elif "ERR_TEST_FAILURE" in text:
            lines = []
        for line in lines:
            if not (problem.test and line.endswith(problem.test + problem.case)):  # PHPUnit's title
                problem.add(line)
        if not problem.lines:
            problem.say(visible(message.partition("\n")[0]))
        problem.kind = problem.kind or (kind if re.search("Error|Exception", kind) else "")
        return
    for line in lines:
        report.feed(line)
