"""unittest, and the Django runners that take its names."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from forge_analyzers.base.names import folder_of, folders_above, stem_of
from forge_analyzers.base.steps import NoTests, Step
from forge_analyzers.runners.logs.reader import LazyPattern, LogReader, Problem, outcome_of
from forge_analyzers.runners.tools.command import Command, WantedTest
from forge_analyzers.runners.tools.python import PythonTraceback, django_script, locate
from forge_analyzers.runners.tools.tool import Arguments, Tool

_TEST = r"(?P<method>\w[^\s(]*+) \((?P<owner>[\w.<>-]++)\)"
_TITLE = LazyPattern(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS): {_TEST}(?P<case> .*)?$")
_RUNNING = LazyPattern(rf"{_TEST}(?: \.\.\.|$)")
_RESULT = LazyPattern(r"(?:^|\.\.\. )(ok$|FAIL$|ERROR$|skipped ['\"]|expected failure$)")
_RAN = LazyPattern(r"Ran (\d{1,9}) tests? in [\d.]++s$")
_VERDICT = LazyPattern(r"(OK|FAILED|NO TESTS RAN)(?: \(((?:[A-Za-z ]++=\d{1,9}(?:, )?)++)\))?$")


def _identity(match: re.Match[str]) -> tuple[str | None, str | None]:
    method, owner = match["method"], match["owner"]
    if "._FailedTest" in owner:  # a module that could not be imported
        return method.replace(".", "/") + ".py", None
    return locate(owner if owner.endswith(f".{method}") else f"{owner}.{method}")


class Unittest(LogReader):
    _traceback: PythonTraceback | None = None
    _running: tuple[str | None, str | None] = (None, None)
    _ran: int | None = None

    def feed(self, line: str) -> None:
        if title := _TITLE.match(line):
            self.recognised = True
            problem = Problem(*_identity(title), title["case"] or "")
            self._traceback = PythonTraceback(self.begin(problem))
        elif ran := _RAN.match(line):
            self.recognised, self.ended = True, False
            self._ran, self._traceback = int(ran[1]), None
        elif (verdict := _VERDICT.match(line)) and (self._ran is not None or verdict[2]):
            others = sum(map(int, re.findall(r"\d+", verdict[2] or "")))
            self.totals(None if self._ran is None else self._ran - others, verdict[1] == "FAILED")
            self._ran = None
        elif line == "Result: FAILURE then SUCCESS":  # CPython's runner tried them again
            for problem in [*self.problems]:
                self.forgive(problem.path, problem.test or "")
            self.failed = False
            self.totals(None, 0)
        elif self._traceback:
            ended = line.startswith(("=" * 20, "-" * 20)) or line in ("Stdout:", "Stderr:")
            if ended and self._traceback.raised:
                self._traceback = None
            else:
                self._traceback.feed(line)
        else:
            self._progress(line)

    def _progress(self, line: str) -> None:
        """A docstring, or the test's own output, may stand between its name and its result."""
        if running := _RUNNING.match(line):
            self._running, self.ended = _identity(running), False
        path, name = self._running
        if name and (result := _RESULT.search(line)):
            self.recognised = True
            self.record(path, name, outcome_of(result[1]))
            self._running = (None, None)


_NO_TESTS = NoTests(5, b"NO TESTS RAN")  # from Python 3.12 on


class UnittestCommand(Command):
    switches = "-v -b -f -c --buffer --failfast --verbose --no*input --keepdb --parallel --shuffle"
    subcommands = "discover"
    keeps_order = names_passes = True

    def includes(self, path: str) -> bool:
        """A package may gather modules of any name."""
        if self._picks_tests() or not (self.start or self._is_django()):
            return True
        is_found = re.fullmatch(r"test.*|__init__\.py", path.rpartition("/")[2])
        return bool(is_found) or self.says(f"{folder_of(path)}__init__.py", "import")

    def steps(self, tests: Sequence[WantedTest]) -> list[Step]:
        if self._picks_tests() or not tests:
            return [self.step(*self.whole_suite().argv, "--failfast")]
        by_root: dict[str, list[str]] = {}
        for path, name in tests:
            root = self._import_root(path)
            module = path.removeprefix(root).removesuffix(".py").removesuffix("/__init__")
            # `load_tests` may add to a module's tests, as for doctests, or take from them.
            inner = name.split("::") if name and not self.says(path, "load_tests") else []
            by_root.setdefault(root, []).append(".".join([*module.split("/"), *inner]))
        return [self._step(*group) for group in by_root.items()]

    def reporting(self, argv: Sequence[str]) -> Sequence[str]:
        # Django would ask before it replaces a test database that a stopped run left.
        naming = ["--verbosity=2", "--noinput"] if self._program()[-1] == "test" else []
        naming = naming or ([] if self._is_django() else ["-v"])
        return [*(word for word in argv if word not in ("-f", "--failfast")), *naming]

    def whole_suite(self) -> Step:
        arguments = [word for word in self.arguments if word not in ("-f", "--failfast")]
        if not (self.start or self._is_django()):
            arguments = ["discover", *self._usual_start_folder()]
        return self.step(*self._program(), *arguments)

    def _picks_tests(self) -> bool:
        return bool(self.given.targets) or self.given.has("-s -p -t --*-directory --pattern")

    def _step(self, root: str, labels: list[str]) -> Step:
        words = [*self._program(), *self.given.without(), "--failfast", *dict.fromkeys(labels)]
        step = self.step(*words, no_tests=_NO_TESTS)
        if not root or self._is_django():
            return step
        # As discovery puts it on the module path.
        folders = os.pathsep.join(filter(None, (root.rstrip("/"), self.variable("PYTHONPATH"))))
        return step._replace(env={**step.env, "PYTHONPATH": folders})

    def _usual_start_folder(self) -> list[str]:
        """Discovery enters only packages."""
        if any(fnmatchcase(name, "test*.py") for name in self.project.names_in(self.folder)):
            return []
        for name in ("tests", "test", "src"):
            if self.project.has(self.folder + name):
                return [] if self.project.has(f"{self.folder}{name}/__init__.py") else ["-s", name]
        return []

    def _import_root(self, path: str) -> str:
        """The folder from which the command imports a test module, with its slash."""
        if self.start or self._is_django():
            script = next((word for word in self.start if word.endswith(".py")), "")
            root = folder_of(script.removeprefix("./"))
            return root if path.startswith(root) else ""
        folders, has = folders_above(path), self.project.has
        outside = next((f for f in folders if not has(f"{self.folder}{f}__init__.py")), "")
        modules = map(stem_of, self.project.names_in(self.folder + folders[0]))
        imports_a_neighbour = any(self.says(path, f"import {m}\n", f"from {m} ") for m in modules)
        return outside if outside != folders[0] or imports_a_neighbour else ""

    def _program(self) -> Sequence[str]:
        usual = django_script(self.project, self.folder) or ("-m", "unittest")
        start = self.start or ["python", *usual]
        return ["python", *start] if start[0].endswith(".py") else start

    def _is_django(self) -> bool:
        return self._program()[-1] != "unittest"


UNITTEST = Tool(
    kind="runner",
    families=("python",),
    programs=("unittest", "manage.py", "runtests.py"),
    prose_names=("unittest",),
    cues=("\nRan ", "\nFAIL: ", "\nERROR: ", ") ... ", "\nFAILED ("),
    reader=Unittest,
    bad_summaries=("FAILED (failures=1)", "FAILED (errors=1)"),
    arguments=Arguments(
        subcommands=("unittest", "discover"),
        filters=("-k",),
        narrowers=("--tag", "--exclude-tag"),
        settings=("-t", "--settings", "--parallel"),
        switches=("--keepdb", "--noinput", "--failfast"),
        fail_fast=("-[qvs]*f[qvs]*", "--failfast"),
    ),
    command=UnittestCommand,
)
