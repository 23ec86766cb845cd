"""Mocha, and Cypress, which prints the same."""

import os
import re
from collections.abc import Sequence

from forge_analyzers.base.names import folders_above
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
from forge_analyzers.runners.tools.javascript import (
    in_environment,
    is_built,
    is_for_a_browser,
    start_of,
    title_filter,
)
from forge_analyzers.runners.tools.options import Options, is_under, matches, split_words
from forge_analyzers.runners.tools.project import OwnCommand, ProjectFiles, WantedTest, files_of
from forge_analyzers.runners.tools.tool import Arguments, Command, Tool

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


_OPTIONS = Options(
    valued="-r --require -R --reporter -t --timeout -s --slow -u --ui -g --grep -f --fgrep --file"
    " --config --extension --ignore --exclude --spec -j --jobs -n --node-option -O --opts -p"
    " --reporter-option --reporter-options --loader --import --watch-files --package",
    switches="--recursive --exit --bail -b --check-leaks --colors -c --parallel --watch -w"
    " --forbid-* --invert -i --full-trace --no-*",
)
_DEFINES_TESTS = r"(?<![\w.])(?:describe|it|suite|test)[(.]"
_SETTINGS = [f".mocharc.{ending}" for ending in ("cjs", "js", "yaml", "yml", "jsonc", "json")]


def _includes(project: ProjectFiles, own: OwnCommand, path: str) -> bool:
    if is_for_a_browser(project, own.folder + path):
        return False
    ignored = _OPTIONS.values(own.arguments, "--ignore --exclude")
    ignored += _setting(project, own, "ignore") + _setting(project, own, "exclude")
    if any(matches(path, glob.removeprefix("./")) for glob in ignored):
        return False
    specs = _specs(own) + _setting(project, own, "spec")
    if not specs and own.start and not _names_specs(project, own):
        specs = ["test"] if project.has(own.folder + "test") else []
    recursive = "--recursive" in own.arguments or "recursive" in _settings_text(project, own)
    found = (is_under(path, spec) and (recursive or _is_at_top(path, spec)) for spec in specs)
    return not specs or any(found) or is_built(path, specs)


def _steps(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    options = _OPTIONS.without(_OPTIONS.options(own.arguments), "--watch -w --spec")
    options += [] if _OPTIONS.has(options, "--bail -b") else ["--bail"]
    settings = _settings_text(project, own)
    if not (_OPTIONS.has(options, "-g --grep -f --fgrep") or "grep" in settings):
        options += title_filter("--grep", tests)
    specs = _specs(own)
    # Mocha adds the files that it is given to those of its settings, so there it runs them all.
    if tests and not _names_specs(project, own) and not any(is_built(p, specs) for p, _ in tests):
        specs = [*dict.fromkeys([*_set_up_files(project, own, tests), *files_of(tests)])]
    return [own.step(*start_of(own, "mocha"), *options, *specs)]


def _specs(own: OwnCommand) -> list[str]:
    return [*_OPTIONS.targets(own.arguments), *_OPTIONS.values(own.arguments, "--spec")]


def _set_up_files(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[str]:
    """The files that the project loads with the tests, for their root hooks and globals."""
    if not own.start:
        return []
    named = [spec for spec in _specs(own) if re.fullmatch(r"[\w./-]+\.[cm]?[jt]s", spec)]
    endings = tuple({os.path.splitext(path)[1] for path in dict(tests)})
    folders = sorted({folder for path in dict(tests) for folder in folders_above(path)[:-1]})
    near = [folder + name for folder in folders for name in project.names_in(own.folder + folder)]
    loaded = [file for file in near if file.endswith(endings) and _includes(project, own, file)]
    return [
        file
        for file in (*named, *loaded)
        if not re.search(_DEFINES_TESTS, project.text(own.folder + file))
    ]


def _is_at_top(path: str, spec: str) -> bool:
    spec = spec.removeprefix("./").rstrip("/")
    return matches(path, spec) or matches(path, f"{spec}/*") or (spec == "." and "/" not in path)


def _names_specs(project: ProjectFiles, own: OwnCommand) -> bool:
    return bool(re.search(r"\bspec['\"]?\s*:", _settings_text(project, own)))


def _settings_text(project: ProjectFiles, own: OwnCommand) -> str:
    files = [*_OPTIONS.values(own.arguments, "--config"), *_SETTINGS]
    text = next(filter(None, (project.text(own.folder + file) for file in files)), "")
    return f"{text}\n{project.table(own.folder + 'package.json', 'mocha')}"


def _setting(project: ProjectFiles, own: OwnCommand, key: str) -> list[str]:
    """A text or a list of texts, as JSON, YAML and a plain script all write them."""
    value = r"\[[^\]]*\]|(?:\s*\n\s*- .*)+|'[^']*'|\"[^\"]*\"|[\w./*-]*/[^\s,]*"
    found = re.search(rf"\b{key}['\"]?\s*: *({value})", _settings_text(project, own))
    words = split_words(
        re.sub(r"(?m)^\[|\]$|,\s|,(?=['\"])|^[ \t]*+- ", " ", found[1] if found else "")
    )
    return [word for word in words if word.strip(",")]


MOCHA = Tool(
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
            (*_SETTINGS, "package.json"), r"""\bbail["']?: *true|--bail\b"""
        ),
        dry_runs=("--dry-run",),
        variables=("MOCHA_OPTIONS",),
        narrowers=("-i", "--invert"),
    ),
    command=Command(_steps, includes=_includes, in_environment=in_environment),
)
