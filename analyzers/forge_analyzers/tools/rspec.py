"""RSpec."""

from forge_analyzers.logs.patterns import LazyPattern
from forge_analyzers.logs.problem import Problem
from forge_analyzers.logs.reader import LogReader, counts
from forge_analyzers.tools import Arguments, Tool

_TITLE = LazyPattern(r" {2}\d++\) (.++)")
_TOTALS = LazyPattern(r"\d++ examples?, \d++ failures?")
_RERUN = LazyPattern(r"rspec '?(?:\./)?([^\s:\[]++)\S*+ # (.++)")
_NOT_LOADED = LazyPattern(r"An error occurred while loading (?:\./)?(.+)\.$")
_CLASS = LazyPattern(r" *+([A-Z][\w:]*):$")


class Rspec(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._pending = False
        self._in_source = False
        self._by_name: dict[str | None, Problem] = {}

    def feed(self, line: str) -> None:
        if _TOTALS.match(line):
            found = counts(line)
            failed = found.get("failure", 0)
            passed = found.get("example", 0) - failed - found.get("pending", 0)
            self.totals(passed, failed + found.get("error", 0))
            self.stopped |= "error" in found  # outside of examples
            self._by_name = {problem.test: problem for problem in self.problems}
        elif line.startswith("RSpec is shutting down"):
            self.stopped = True
        elif line.startswith(("Pending:", "Failures:", "Finished in ")):
            self.current, self._pending = None, line.startswith("Pending:")
        elif title := _TITLE.match(line):
            if self._pending:
                self.record(None, title[1], "skipped")
            else:
                self.begin(Problem(None, title[1]))
        elif not_loaded := _NOT_LOADED.match(line):
            self.begin(Problem(not_loaded[1]))
        elif rerun := _RERUN.match(line):
            self.recognised = True
            (self._by_name.get(rerun[2]) or self.begin(Problem(None, rerun[2]))).path = rerun[1]
        elif self.current:
            self._explain(self.current, line)

    def _explain(self, problem: Problem, line: str) -> None:
        if line.lstrip().startswith("Failure/Error:"):
            self.recognised = True
            self._in_source = line.endswith("Failure/Error:")  # several lines of it follow
        elif self._in_source:
            self._in_source = bool(line)
        elif not (problem.kind or problem.lines) and (error := _CLASS.match(line)):
            problem.kind = error[1]
        else:
            problem.add(line)


TOOL = Tool(
    kind="runner",
    families=("ruby",),
    programs=("rspec",),
    prose_names=("rspec",),
    cues=(" examples, ", " example, ", "Failure/Error:", "\nrspec ./"),
    reader=Rspec,
    arguments=Arguments(
        filters=("-e",),
        settings=("-r", "--require"),
        fail_fast=("--fail-fast",),
        fail_fast_settings={
            ".rspec": "--fail-fast",
            "spec/spec_helper.rb": r"(?m)^ *config\.fail_fast = [t1-9]",
        },
        narrowers=("-t", "--tag"),
        reruns=("--only-failures", "--next-failure"),
    ),
)
