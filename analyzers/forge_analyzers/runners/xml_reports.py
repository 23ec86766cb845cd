"""Reads an XML report as a stream. JUnit XML is here, and other formats are in `xml_formats`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from junitparser import Error, Failure, Skipped, TestCase

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import decode
from forge_analyzers.runners.logs.lines import visible
from forge_analyzers.runners.logs.reader import Problem
from forge_analyzers.runners.logs.reading import Reading, TestOutcome
from forge_analyzers.runners.logs.signature import conclude
from forge_analyzers.runners.tools import all_tools
from forge_analyzers.runners.tools.tool import JunitCase, JunitName, Reports
from forge_analyzers.runners.xml_formats import Nunit, ReportFormat, Robot, TestngReport, Trx, Xunit

_SUITES = ("testsuite", "testsuites")
# Some producers say in an attribute what others say with an element.
_FAILED = ("fail", "failed", "failure", "error")
_LEFT_OUT = ("skipped", "disabled", "ignored", "pending", "suppressed")
_NOT_RUN = ("notrun", "not run", "not-run", "untested")


class Junit(ReportFormat):
    name = "junit-xml"
    roots = _SUITES
    details = ("failure", "error", "skipped")

    def __init__(self) -> None:
        super().__init__()
        self._dialects = [tool.reports for tool in all_tools() if tool.reports != Reports()]
        self._suite_has_cases = False

    def read(self, element: Element, around: Sequence[Element]) -> None:
        if element.tag == "testcase":
            self._suite_has_cases = True
            suites = [e.get("name", "") for e in around[-20:] if e.tag == "testsuite"]
            self._read_case(element, suites)
        elif element.tag in _SUITES:
            self._read_suite(element)
            self._suite_has_cases = False

    def _read_suite(self, suite: Element) -> None:
        """A suite that cannot be loaded or set up has an error outside any test."""
        for element in suite:
            if element.tag in ("error", "failure"):
                fault = Error.fromelem(element)  # type: ignore[no-untyped-call]
                _explain(self.begin(Problem(suite.get("name"))), fault, self._dialects)
        counts_faults = any(re.match("[1-9]", suite.get(key, "")) for key in ("errors", "failures"))
        if counts_faults and not self.problems:
            if suite.tag == "testsuite" and not self._suite_has_cases:
                self.begin(Problem(suite.get("name"))).say("the suite failed outside its tests")
            else:
                self.stopped = True  # it counts tests that it does not list

    def _read_case(self, element: Element, suites: list[str]) -> None:
        case = TestCase.fromelem(element)  # type: ignore[no-untyped-call]
        path, name, parameters = _identity(_attributes(element, suites), self._dialects)
        results = case.result
        states = {element.get(key, "").lower() for key in ("status", "result")}
        faults = [result for result in results if isinstance(result, Failure | Error)]
        for fault in faults:
            _explain(self.begin(Problem(path, name, parameters)), fault, self._dialects)
        skipped = any(isinstance(result, Skipped) for result in results)
        left_out = not states.isdisjoint(_LEFT_OUT)
        not_run = not states.isdisjoint(_NOT_RUN)
        self.stopped |= not_run and not (left_out or skipped)
        failed = bool(faults) or not (skipped or states.isdisjoint(_FAILED))
        outcome = _outcome(failed, skipped or left_out or not_run)
        self.totals(int(outcome == "passed"), failed)
        if name:
            self.record(path, name, outcome)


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


_FORMATS = (Junit, Trx, Nunit, Xunit, TestngReport, Robot)
_STEP = 65_536
# The parser holds a whole element's text, such as a test's captured output.
_MAX_ELEMENT = 32_000_000
_ROOT = r"(?s)\s*+(?:(?:<!--.*?-->|<[?!][^>]*+>)\s*+)*+<([\w-]++)[\s>/]"
# Runners copy colour codes into their reports, though XML forbids them. A prolog may not stand
# inside the element that is put around the documents.
_UNWANTED = (
    r"(?:\x1b|&#27;|&#x1[bB];)(?:\[[\d;]*+m)?|[\0-\x08\x0b\x0c\x0e-\x1f\ufeff]"
    r"|<\?xml [^<>]*+>|<!DOCTYPE [^<>\[]*+>"
)


def format_of(head: str) -> type[ReportFormat] | None:
    root = re.match(_ROOT, head)
    return next((known for known in _FORMATS if root and root[1] in known.roots), None)


def read_junit(data: bytes) -> Reading:
    """Raises `ForgeError` unless the data is a whole report."""
    text = decode(data)
    report = (format_of(text) or Junit)()
    if fault := _Parser(report).parse([text]):
        form = "JUnit XML" if isinstance(report, Junit) else "XML"
        message = f"cannot read the {form} report ({fault}); have the runner write it again"
        raise ForgeError("bad-input", message)
    return conclude([report])


def read_stream(report: ReportFormat, pieces: Iterable[str]) -> Reading:
    """A report that breaks off shows the failures before the break, but never a pass."""
    fault = _Parser(report).parse(pieces)
    reading = conclude([report])
    return reading._replace(failed=reading.failed or None, complete=False) if fault else reading


class _Parser:
    def __init__(self, report: ReportFormat) -> None:
        self._report = report
        self._open: list[Element] = []
        self._whole = False

    def parse(self, pieces: Iterable[str]) -> str | None:
        """Gives the fault, if any."""
        fault = self._feed(pieces)
        self._report.finish()
        self._report.ended = fault is None
        return fault

    def _feed(self, pieces: Iterable[str]) -> str | None:
        parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
        parser.feed("<reports>")  # there may be several, as from `cat *.xml`
        next(parser.read_events())
        pending = 0
        try:
            for part in _parts(pieces):
                parser.feed(re.sub(_UNWANTED, "", part))
                pending += len(part)
                for event, element in parser.read_events():  # type: ignore[misc]
                    assert isinstance(element, Element)
                    pending = 0
                    self._visit(str(event), element)
                if pending > _MAX_ELEMENT:
                    return f"an element is over the limit of {_MAX_ELEMENT:,} characters"
        except ParseError as error:
            return None if self._whole else str(error)  # a runner may print more after it
        if self._open:
            return f"it ends inside <{self._open[-1].tag}>"
        return None if self._whole else "it has no <testsuite> element"

    def _visit(self, event: str, element: Element) -> None:
        if event == "start":
            element.tag = element.tag.rpartition("}")[2]  # without its namespace
            self._open.append(element)
            self._whole = False
            return
        if not self._open:
            return
        self._open.pop()
        self._report.read(element, self._open)
        if not self._open:
            self._whole = element.tag in self._report.roots
            element.clear()
        elif element.tag not in self._report.details:
            self._open[-1].remove(element)


def _parts(pieces: Iterable[str]) -> Iterator[str]:
    """Of bounded size, and not cut inside a short tag."""
    rest = ""
    for piece in pieces:
        for start in range(0, len(piece), _STEP):
            part = rest + piece[start : start + _STEP]
            cut = part.rfind("<", -200)
            part, rest = (part, "") if cut < 0 else (part[:cut], part[cut:])
            yield part
    yield rest
