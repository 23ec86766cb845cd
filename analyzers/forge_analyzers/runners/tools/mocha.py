"""Mocha, and Cypress, which prints the same."""

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import MAX_NAME, LogReader, SuiteStack, indent_of, untimed
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools import Arguments, Command, ProjectFiles, Tool, _mocha_command
from forge_analyzers.runners.tools._javascript import in_environment, package_using

_TOTAL = LazyPattern(r" {2}(\d{1,9}) (passing \(\d\w*+\)|failing)$")
_RESULT = LazyPattern(r" {2,}+(?:([✔✓√-])|\d++\)) (.++)")
_MARKS: dict[str, TestOutcome] = {**dict.fromkeys("✔✓√", "passed"), "-": "skipped"}
_TITLE = LazyPattern(r" {2}\d++\) (.++)")


class Mocha(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._outline = SuiteStack()
        self._reports_left = 0
        self._previous = ""
        self._title: list[str] = []

    def feed(self, line: str) -> None:
        previous, self._previous = self._previous, line
        self.recognised |= bool(self.current) and "at Context.<anonymous>" in line
        if line in ("  (Run Starting)", "  (Run Finished)"):  # Cypress sums up each file
            self.may_be_cut = "Starting" in line
        elif line.startswith("  Running:  "):
            self.may_be_cut, self.ended = True, False
        elif "(Attempt " in line:  # it is tried again
            return
        elif total := _TOTAL.match(line):
            failing = total[2] == "failing"
            self._reports_left = int(total[1]) if failing else 0
            self.totals(None if failing else int(total[1]), self._reports_left)
        elif self._reports_left and (title := _TITLE.match(line)):
            self._reports_left -= 1
            self._extend_title(title[1])
        elif self._title:
            self._extend_title(line.strip())
        elif (title := _TITLE.match(previous)) and indent_of(line) == 7:  # the totals were cut off
            self._extend_title(title[1])
            self._extend_title(line.strip())
        elif self.current and _TITLE.match(line):
            self.current = None
        elif self.current and (not line or line.startswith("    ") or not self.current.frames):
            self.current.add(line)
        elif result := _RESULT.match(line):
            name = " > ".join([*self._outline.above(indent_of(line)), untimed(result[2])])
            self.record(None, name, _MARKS.get(result[1], "failed"))
            self.ended &= _MARKS.get(result[1]) != "passed"
        elif line.startswith("  "):
            self.current = None
            self._outline.enter(indent_of(line), line.strip())

    def _extend_title(self, part: str) -> None:
        """One line for each suite, then the test with a colon."""
        self._title.append(part[:MAX_NAME])
        if part.endswith(":") or len(self._title) > 20:
            self.begin(Problem(None, " > ".join(self._title).removesuffix(":")))
            self._title = []

    def finish(self) -> None:
        """What tests print can pass for a suite's title, so the reports name the failures."""
        if self.problems:
            self.tests = {key: result for key, result in self.tests.items() if result != "failed"}


def _home(project: ProjectFiles, path: str) -> str | None:
    return package_using(project, path, "mocha")


TOOL = Tool(
    kind="runner",
    families=("javascript",),
    programs=("mocha",),
    prose_names=("mocha",),
    cues=(" passing (", " failing\n", "at Context.<anonymous>"),
    reader=Mocha,
    arguments=Arguments(
        subcommands=("mocha",),
        filters=("-g", "--grep", "--fgrep"),
        excluders=("--ignore", "--exclude"),
        settings=("-r", "--require", "--config", "--jobs"),
        fail_fast=("--bail", "-b"),
        fail_fast_settings=dict.fromkeys(
            (
                ".mocharc.json",
                ".mocharc.jsonc",
                ".mocharc.yml",
                ".mocharc.yaml",
                ".mocharc.js",
                ".mocharc.cjs",
                "package.json",
            ),
            r"""\bbail["']?: *true|--bail\b""",
        ),
        dry_runs=("--dry-run",),
        variables=("MOCHA_OPTIONS",),
        narrowers=("-i", "--invert"),
    ),
    command=Command(
        _home,
        _mocha_command.steps,
        spellings=("mocha", "_mocha", "ts-mocha"),
        includes=_mocha_command.includes,
        in_environment=in_environment,
        yields_to=("node", "vitest", "jest"),
    ),
)
