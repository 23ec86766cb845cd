"""node:test. The reader is for its `spec` reporter; its other reporter is TAP."""

import re
from collections.abc import Sequence

from forge_analyzers.base.steps import Step
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import indent_of
from forge_analyzers.runners.tools import (
    Arguments,
    Command,
    JunitCase,
    JunitName,
    OwnCommand,
    ProjectFiles,
    Reports,
    Tool,
    WantedTest,
)
from forge_analyzers.runners.tools._javascript import (
    in_environment,
    is_built,
    is_for_a_browser,
    start_of,
)
from forge_analyzers.runners.tools._nesting import NestedReader
from forge_analyzers.runners.tools._project import files_of
from forge_analyzers.runners.tools._words import Options, expanded, is_under

_RESULT = LazyPattern(r"([✔✖﹣▶⚠]) (.+) \(\d++(?:\.\d++)?ms\)( # .*)?$")
_SCRIPT_PATH = LazyPattern(r"[^\s\\/]*+[\\/].*\.[cm]?[jt]s$")


class NodeSpec(NestedReader):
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
                self.ended = False
                self.recognised |= "." in text.rpartition("(")[2]
                self.result(indent, result[2], "failed" if result[1] == "✖" else "passed")
        elif text.startswith("▶ "):
            self.current = self._listed = None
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


def _home(project: ProjectFiles, path: str) -> str | None:
    return (
        next(project.holding(path, "package.json"), "") if project.says(path, "node:test") else None
    )


_OPTIONS = Options(
    valued="-r --require --import --loader --experimental-loader --env-file --test-reporter"
    " --test-reporter-destination --test-name-pattern --test-skip-pattern --test-concurrency"
    " --test-timeout --test-shard --test-coverage-* --test-global-setup --conditions -C",
    switches="--experimental-test-* --experimental-strip-types --no-warnings --watch"
    " --enable-source-maps --test-force-exit --test-only",
)
_NOT_FOR_A_PART = "--watch --experimental-test-coverage --test-coverage-* --test-shard"


def _includes(project: ProjectFiles, own: OwnCommand, path: str) -> bool:
    targets = _OPTIONS.targets(own.arguments)
    if is_for_a_browser(project, own.folder + path):
        return False
    return not targets or is_built(path, targets) or any(is_under(path, t) for t in targets)


def _steps(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    """Whole files: up to Node 20, a name filter also skips the suites around the test."""
    targets = _OPTIONS.targets(own.arguments)
    if not tests or any(is_built(path, targets) for path, _ in tests):
        files = expanded(project, own.folder, targets)
    else:
        files = files_of(tests)
    loader = ["--import=tsx"] if project.says(own.folder + "package.json", '"tsx"') else []
    start = start_of(own, "node", *loader, "--test")
    words = _OPTIONS.without([*start, *_OPTIONS.options(own.arguments)], _NOT_FOR_A_PART)
    return [own.step(*words, *files)]


def _identify_case(case: JunitCase) -> JunitName | None:
    # Later versions give the suites as the class, and the file by its full path.
    named_by_suites = case.owner == ".".join(case.suites) and _SCRIPT_PATH.match(case.file)
    if case.owner != "test" and not (named_by_suites and re.match(r"/|\w:", case.file)):
        return None
    is_file = _SCRIPT_PATH.match(case.name) or case.file.endswith(f"/{case.name}")
    if is_file and not case.suites:  # it did not load
        return case.name, None, ""
    return None, " > ".join([*case.suites, case.name]), ""


def _unwrap_error(lines: list[str]) -> list[str]:
    if not any("ERR_TEST_FAILURE" in line for line in lines):
        return lines
    for number, line in enumerate(lines):
        if line.lstrip().startswith("cause: "):
            return [line.lstrip().removeprefix("cause: "), *lines[number + 1 :]]
    return []


TOOL = Tool(
    kind="runner",
    families=("javascript",),
    programs=("node",),
    cues=("▶ ", "✔ ", "✖ ", "failing tests:", " duration_ms "),
    reader=NodeSpec,
    test_signs=("node:test",),
    arguments=Arguments(
        filters=("--test-name-pattern",),
        settings=("-r", "--require", "--import"),
        switches=("--test",),
        narrowers=("--test-only", "--test-shard", "--test-skip-pattern"),
    ),
    command=Command(
        _home,
        _steps,
        spellings=("node --test", "tsx --test"),
        includes=_includes,
        in_environment=in_environment,
    ),
    reports=Reports(identify=_identify_case, unwrap=_unwrap_error),
)
