"""node:test. The reader is for its `spec` reporter; its other reporter is TAP."""

import re
from collections.abc import Sequence

from forge_analyzers.logs.patterns import LazyPattern
from forge_analyzers.logs.problem import Problem
from forge_analyzers.logs.reader import indent_of
from forge_analyzers.tools import (
    Arguments,
    Command,
    JunitCase,
    JunitName,
    ProjectFiles,
    Reports,
    Tool,
    WantedTest,
)
from forge_analyzers.tools._nesting import NestedReader
from forge_analyzers.tools._project import files_of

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


def _argv(project: ProjectFiles, folder: str, tests: Sequence[WantedTest]) -> list[str]:
    """Whole files: up to Node 20, a name filter also skips the suites around the test."""
    loader = ["--import=tsx"] if project.says(folder + "package.json", '"tsx"') else []
    return ["node", *loader, "--test", *files_of(tests)]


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
    arguments=Arguments(
        filters=("--test-name-pattern",),
        settings=("-r", "--require", "--import"),
        switches=("--test",),
        narrowers=("--test-only", "--test-shard", "--test-skip-pattern"),
    ),
    command=Command(_home, _argv),
    reports=Reports(identify=_identify_case, unwrap=_unwrap_error),
)
