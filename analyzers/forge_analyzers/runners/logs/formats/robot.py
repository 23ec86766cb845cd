"""Robot Framework's `output.xml`."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from forge_analyzers.runners.logs.formats._format import ReportFormat
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reading import TestOutcome

_OUTCOMES: dict[str, TestOutcome] = {"PASS": "passed", "FAIL": "failed"}


class Robot(ReportFormat):
    name = "robot-xml"
    roots = ("robot",)

    def read(self, element: Element, around: Sequence[Element]) -> None:
        if element.tag != "status" or not around:
            return
        outcome = _OUTCOMES.get(element.get("status", ""), "skipped")
        if around[-1].tag == "test":
            name = " > ".join(holder.get("name", "") for holder in around[-2:])
            self.totals(int(outcome == "passed"), outcome == "failed")
            self.record(None, name, outcome)
            if outcome == "failed":
                self.add_error(Problem(None, name), element.text)
        elif around[-1].tag == "suite" and outcome == "failed" and not self.problems:
            self.add_error(Problem(), element.text)  # its tear-down failed
