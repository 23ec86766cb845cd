"""RSpec, and Minitest, also as Rails runs it."""

from collections.abc import Sequence

from forge_analyzers.base.steps import Step
from forge_analyzers.runners.logs.reader import LazyPattern, LogReader, Problem, counts, outcome_of
from forge_analyzers.runners.logs.reading import Frame
from forge_analyzers.runners.tools.command import Command, WantedTest, files_of, is_under
from forge_analyzers.runners.tools.project import ProjectFiles
from forge_analyzers.runners.tools.tool import Arguments, Tool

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


_MAY_SET_A_FLOOR = (".simplecov", "spec/spec_helper.rb", "spec/rails_helper.rb")


def usual_runner(project: ProjectFiles, path: str) -> tuple[str, str] | None:
    if not path.endswith("_spec.rb") or project.says(path, "minitest"):
        return None
    folder = next(project.holding(path, ".rspec", "Gemfile"), "")
    return None if project.says(folder + "spec/spec_helper.rb", "minitest/") else ("rspec", folder)


class RspecCommand(Command):
    valued = "-r --require -I -f --format -o --out -t --tag -e --example -P --*pattern --*-path"
    switches = "--color --no-color --fail-fast -b --backtrace -w --warnings"

    def _has_patterns(self) -> bool:
        """RSpec runs a file that it is given by name, whatever they say."""
        in_settings = self.says(".rspec", "pattern", "-P", "--default-path")
        return in_settings or self.given.has("-P --*pattern --default-path")

    def includes(self, path: str) -> bool:
        return self._has_patterns() or any(
            is_under(path, t) for t in self.given.targets or ["spec"]
        )

    def steps(self, tests: Sequence[WantedTest]) -> list[Step]:
        """Whole files: an example that is asked for by name runs even if its tag is excluded."""
        start = self.start or self._usual_start()
        # No option turns SimpleCov's floor off, and only the whole suite reaches it.
        has_floor = any(self.says(name, "minimum_coverage") for name in _MAY_SET_A_FLOOR)
        if has_floor or self._has_patterns() or not tests:
            return [self.step(*start, *self.arguments, "--fail-fast")]
        return [self.step(*start, *self.given.without(), "--fail-fast", *files_of(tests))]

    def _usual_start(self) -> Sequence[str]:
        if self.project.has(self.folder + "bin/rspec"):
            return ["ruby", "bin/rspec"]
        bundled = any(self.says(name, "rspec", "gemspec") for name in ("Gemfile", "Gemfile.lock"))
        return ["bundle", "exec", "rspec"] if bundled else ["rspec"]


RSPEC = Tool(
    kind="runner",
    families=("ruby",),
    programs=("rspec",),
    prose_names=("rspec",),
    cues=(" examples, ", " example, ", "Failure/Error:", "\nrspec ./"),
    reader=Rspec,
    bad_summaries=("3 examples, 1 failure",),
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
    command=RspecCommand,
)


_RESULT = LazyPattern(r"([^#]++)#(test_.+) = [\d.]++ s = ([.SFE])$")
_HEADING = LazyPattern(r"(?: *+\d++\) )?(Failure|Error|Skipped):$")
_MINITEST_TITLE = LazyPattern(r"([^#]++)#(?:(?>(.+?) \[)(.+):(\d{1,9})\]|(.+)):$")
# Minitest 4 and test-unit
_OLD_TITLE = LazyPattern(
    r"(?:Failure|Error): (test[_:].*?)\(([A-Z][\w:]*+)\)(?: \[.*\])?(?::(.*))?$"
)
_MINITEST_TOTALS = LazyPattern(r"\d++ (?:runs|tests), \d++ assertions, \d++ failures, \d++ errors")


class Minitest(LogReader):
    _heading = ""

    def feed(self, line: str) -> None:
        heading, self._heading = self._heading, ""
        if _MINITEST_TOTALS.match(line):
            found = counts(line)
            failed = found.get("failure", 0) + found.get("error", 0)
            self.totals(
                found.get("run", found.get("test", 0)) - failed - found.get("skip", 0), failed
            )
        elif line.startswith("Run options: "):
            self.ended = False
        elif line.startswith("Interrupted. Exiting"):
            self.stopped = True
        elif next_heading := _HEADING.match(line):
            self.current, self._heading = None, next_heading[1]
        elif heading in ("Failure", "Error") and (title := _MINITEST_TITLE.match(line)):
            self.recognised = True
            problem = self.begin(Problem(None, f"{title[1]}::{title[2] or title[5]}"))
            if title[3]:
                problem.add_frame(Frame(title[3], int(title[4]), None))
        elif old := _OLD_TITLE.match(f"{heading}: {line}" if heading else line):
            self.recognised = True
            self.begin(Problem(None, f"{old[2]}::{old[1]}")).add(old[3] or "")
        elif result := _RESULT.match(line):
            self.recognised = True
            self.record(None, f"{result[1]}::{result[2]}", outcome_of(result[3]))
        elif line.startswith(("bin/rails test ", "rails test ", "Finished in ")):
            self.current = None
        elif self.current:
            self.current.add(line)


MINITEST = Tool(
    kind="runner",
    families=("ruby",),
    prose_names=("minitest",),
    cues=("Run options: ", " assertions, ", ") Failure:", ") Error:"),
    reader=Minitest,
    bad_summaries=("3 runs, 3 assertions, 1 failures, 0 errors, 0 skips",),
    arguments=Arguments(filters=("--name",), excluders=("--exclude",)),
)
