"""PHPUnit."""

import re
from collections.abc import Sequence

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.steps import NoTests, Step
from forge_analyzers.runners.logs.reader import LazyPattern, LogReader, Problem
from forge_analyzers.runners.tools.command import Command, WantedTest, files_of
from forge_analyzers.runners.tools.project import ProjectFiles
from forge_analyzers.runners.tools.tool import Arguments, Tool

_HEADING = LazyPattern(r"There (?:was|were) \d++ ([\w ]++):$|\d++ tests? triggered ")
_TITLE = LazyPattern(r"\d++\) (?:\w++\\)*+(\w++::\w++)( with data set (?:#\d++|\"[^\"]*+\"))?")
_TOTALS = LazyPattern(r"Tests: \d++, Assertions: \d")


class Phpunit(LogReader):
    _failing = True  # as opposed to the lists of risky and skipped tests

    def feed(self, line: str) -> None:
        if heading := _HEADING.match(line):
            self.current = None
            self._failing = (heading[1] or "").startswith(("failure", "error"))
        elif title := _TITLE.match(line):
            self.recognised, self.current = True, None
            if self._failing:
                self.begin(Problem(None, title[1], title[2] or ""))
        elif _TOTALS.match(line):
            found = {word: int(number) for word, number in re.findall(r"\b(\w++): (\d{1,9})", line)}
            failed = found.get("Failures", 0) + found.get("Errors", 0)
            unrun = found.get("Skipped", 0) + found.get("Incomplete", 0)
            self.totals(found["Tests"] - failed - unrun, failed)
        elif passed := re.match(r"OK \((\d{1,9}) tests?, ", line):
            self.totals(int(passed[1]), 0)
        elif re.match(r"PHPUnit \d.* by Sebastian", line):
            self.ended = False
        elif line == "No tests executed!":
            self.totals(0, 0)
        elif line in ("--", "FAILURES!", "ERRORS!"):
            self.current = None
        elif self.current:
            self.current.add(line)


_SETTINGS = ("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
_PROGRAMS = ("vendor/bin/pest", "bin/phpunit", "vendor/bin/phpunit", "vendor/bin/simple-phpunit")
_NO_TESTS = NoTests(1, b"No tests ")  # from version 10 on


def usual_runner(project: ProjectFiles, path: str) -> tuple[str, str] | None:
    folder = next(project.holding(path, *_SETTINGS), None)
    if folder is None and project.says(path, "PHPUnit"):
        folder = next(project.holding(path, "composer.json"), "")
    return None if folder is None else ("phpunit", folder)


class PhpunitCommand(Command):
    valued = "--coverage-clover --coverage-html --coverage-xml --coverage-cobertura"
    switches = "--coverage-text --coverage"

    def steps(self, tests: Sequence[WantedTest]) -> list[Step]:
        """By a filter and not by path, so that the suites of the project's settings still apply."""
        installed = (("php", name) for name in _PROGRAMS if self.project.has(self.folder + name))
        words = [*(self.start or next(installed, ["phpunit"]))]
        words += self.given.without("--coverage* --min", keep_targets=True)
        words += ["--stop-on-failure", "--no-coverage"]
        if not (self.start or any(self.project.has(self.folder + name) for name in _SETTINGS)):
            return [self.step(*words, file) for file in files_of(tests) or ["."]]
        if tests and not self.given.has("--filter"):
            words += ["--filter", _filter(tests)]
        return [self.step(*words, no_tests=_NO_TESTS)]


def _filter(tests: Sequence[WantedTest]) -> str:
    """A class is named as its file is. A name that is no method, as Pest's, asks for the file."""
    names = (
        name if name and re.fullmatch(r"\w+::\w+", name) else f"{re.escape(stem_of(path))}::"
        for path, name in tests
    )
    return f"/{'|'.join(dict.fromkeys(names))}/"


def in_environment(project: ProjectFiles, step: Step) -> Step:
    """Composer puts a project's programs on the PATH of its scripts."""
    installed = f"vendor/bin/{step.argv[0]}"
    if project.has(f"{step.folder or '.'}/{installed}"):
        return step._replace(argv=["php", installed, *step.argv[1:]], programs=["vendor/bin"])
    return step


PHPUNIT = Tool(
    kind="runner",
    families=("php",),
    programs=("phpunit",),
    prose_names=("phpunit",),
    cues=("PHPUnit ", "\nThere was 1 ", "\nThere were ", "Assertions: ", "\nOK ("),
    reader=Phpunit,
    bad_summaries=("Tests: 3, Assertions: 3, Failures: 1.", "Tests: 3, Assertions: 3, Errors: 1."),
    arguments=Arguments(
        filters=("--filter",),
        settings=("-c",),
        fail_fast=("--stop-on-(?:failure|defect|error)",),
        fail_fast_settings=dict.fromkeys(
            ("phpunit.xml", "phpunit.xml.dist"), r'stopOn(?:Failure|Defect|Error)="true"'
        ),
        narrowers=("--group", "--exclude-group", "--testsuite"),
    ),
    command=PhpunitCommand,
)
