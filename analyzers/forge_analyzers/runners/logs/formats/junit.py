"""JUnit XML reports, with each test named as its runner's log names it."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from junitparser import Error, Failure, Skipped, TestCase

from forge_analyzers.runners.logs.formats._format import ReportFormat
from forge_analyzers.runners.logs.lines import visible
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools import JunitCase, JunitName, Reports, all_tools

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
