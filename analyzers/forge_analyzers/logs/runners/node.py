"""node:test's `spec` reporter. Its other reporter is TAP."""

import re

from forge_analyzers.logs.problem import Problem
from forge_analyzers.logs.reader import indent_of
from forge_analyzers.logs.runners.nesting import NestedReader

_RESULT = re.compile(r"([✔✖﹣▶⚠]) (.+) \(\d++(?:\.\d++)?ms\)( # .*)?$")


class NodeSpec(NestedReader):
    name = "node"

    def __init__(self) -> None:
        super().__init__()
        self._indent = 0
        # The closing list of failures has no suites, and in later versions alone has the errors.
        self._listed: dict[str | None, list[Problem]] | None = None

    def feed(self, line: str) -> None:
        text, indent = line.lstrip(), indent_of(line)
        if line == "✖ failing tests:":
            self.finish()
            self.recognised, self.current, self._listed = True, None, {}
            for problem in reversed(self.problems):
                title = problem.test.rpartition(" > ")[2] if problem.test else None
                self._listed.setdefault(title, []).append(problem)
        elif result := _RESULT.match(text):
            self._indent = indent
            if self._listed is not None and result[1] == "✖" and not indent:
                self._explain_again(result[2], self._listed)
            elif result[3] or result[1] == "﹣":
                self.result(indent, result[2], "skipped")
            else:
                self.recognised |= result[1] == "✖" and "." in text.rpartition("(")[2]
                self.result(indent, result[2], "failed" if result[1] == "✖" else "passed")
        elif text.startswith("▶ "):
            self.recognised, self.current, self._listed = True, None, None
            self.outline.enter(indent, text[2:])
        elif not line.startswith("#") and self.take_total(line):
            self._listed = None
        elif self.current and (indent > self._indent or not text):
            self.current.add(line)
        else:
            self.current = None
            self.take_output(text)

    def _explain_again(self, title: str, listed: dict[str | None, list[Problem]]) -> None:
        if known := listed.get(title.rpartition(" > ")[2]) or listed.get(None):
            problem = known.pop()
            self.current = None if problem.lines else problem
        else:
            self.begin(Problem(None, title))


READER = NodeSpec
