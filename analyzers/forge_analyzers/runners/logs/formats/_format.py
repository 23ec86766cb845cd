"""What the readers of XML reports share."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from forge_analyzers.runners.logs.lines import visible
from forge_analyzers.runners.logs.names import method_name
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader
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
