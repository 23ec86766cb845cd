"""Mocha, and Cypress, which prints the same."""

import os
import re
from collections.abc import Sequence
from functools import cached_property

from forge_analyzers.base.names import folder_of, folders_above
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.logs.reader import (
    MAX_NAME,
    LazyPattern,
    LogReader,
    Problem,
    SuiteStack,
    indent_of,
    untimed,
)
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools.command import WantedTest, files_of
from forge_analyzers.runners.tools.javascript import ScriptCommand
from forge_analyzers.runners.tools.tool import Arguments, Tool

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


_DEFINES_TESTS = r"(?<![\w.])(?:describe|it|suite|test)[(.]"
_PICKS_TESTS = r"""\b(?:spec|ignore|exclude)["']?:|--(?:spec|ignore|exclude)\b"""
_SETTINGS = [f".mocharc.{ending}" for ending in ("cjs", "js", "yaml", "yml", "jsonc", "json")]


class MochaCommand(ScriptCommand):
    valued = (
        "-r --require -R --reporter* -t --timeout -s --slow -u --ui -g --grep -f --fgrep --file -p"
        " --config --extension --ignore --exclude --spec -j --jobs -n --node-option -O --opts"
    )
    switches = "--recursive --exit --bail -b --check-leaks --colors -c --parallel --watch -w --no-*"
    usual = ("mocha",)
    dropped = "--watch -w --bail -b"
    added = ("--bail",)
    title_options = "--grep -g -f --fgrep"

    def reporting(self, argv: Sequence[str]) -> Sequence[str]:
        return ["--no-bail" if word == "--bail" else word for word in argv]

    @cached_property
    def _settings(self) -> str:
        files = [*self.given.values("--config"), *_SETTINGS]
        texts = [self.project.text(self.folder + file) for file in files]
        in_manifest = self.project.table(self.folder + "package.json", "mocha")
        return " ".join([*texts, str(in_manifest), *self.arguments])

    def targets(self) -> list[str]:
        is_usual = self.start and self.project.has(self.folder + "test")
        return self.given.targets or (["test"] if is_usual else [])

    def includes(self, path: str) -> bool:
        if re.search(_PICKS_TESTS, self._settings):
            return True
        folders = [f"{target.removeprefix('./').rstrip('/')}/" for target in self.targets()]
        is_below = folder_of(path) not in folders and path.startswith(tuple(folders))
        return super().includes(path) and (not is_below or "recursive" in self._settings)

    def surely_runs(self, path: str) -> bool:
        """Mocha adds the files that it is given to those of its settings."""
        return not re.search(_PICKS_TESTS, self._settings) and super().surely_runs(path)

    def steps(self, tests: Sequence[WantedTest]) -> list[Step]:
        """A filter by title would replace the one in the settings."""
        return super().steps([(p, None) for p, _ in tests] if "grep" in self._settings else tests)

    def files(self, tests: Sequence[WantedTest]) -> list[str]:
        """With those that the project loads beside them, for their root hooks and globals."""
        folders = sorted({folder for path in dict(tests) for folder in folders_above(path)[:-1]})
        near = [f + name for f in folders for name in self.project.names_in(self.folder + f)]
        endings = tuple({os.path.splitext(path)[1] for path in dict(tests)})
        loaded = [file for file in near if file.endswith(endings) and self.includes(file)]
        named = [file for file in self.targets() if re.fullmatch(r"[\w./-]+\.[cm]?[jt]s", file)]
        named += filter(self.surely_runs, loaded)
        texts = {file: self.project.text(self.folder + file) for file in named}
        set_up = [file for file, text in texts.items() if not re.search(_DEFINES_TESTS, text)]
        return [*dict.fromkeys([*(set_up if self.start else ()), *files_of(tests)])]


MOCHA = Tool(
    kind="runner",
    families=("javascript",),
    programs=("mocha",),
    prose_names=("mocha",),
    cues=(" passing (", " failing\n", "at Context.<anonymous>"),
    reader=Mocha,
    bad_summaries=("  1 failing",),
    arguments=Arguments(
        subcommands=("mocha",),
        filters=("-g", "--grep", "--fgrep"),
        excluders=("--ignore", "--exclude"),
        settings=("-r", "--require", "--config", "--jobs"),
        fail_fast=("--bail", "-b"),
        fail_fast_settings=dict.fromkeys(
            (*_SETTINGS, "package.json"), r"""\bbail["']?: *true|--bail\b"""
        ),
        dry_runs=("--dry-run",),
        variables=("MOCHA_OPTIONS",),
        narrowers=("-i", "--invert"),
    ),
    command=MochaCommand,
)
