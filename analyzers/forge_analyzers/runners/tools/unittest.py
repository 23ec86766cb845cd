"""unittest, and the Django runners that take its names."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from forge_analyzers.base.names import folder_of, folders_above
from forge_analyzers.base.steps import NoTests, Step
from forge_analyzers.runners.logs.reader import LazyPattern, LogReader, Problem
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools.options import Options, is_under
from forge_analyzers.runners.tools.project import OwnCommand, ProjectFiles, WantedTest
from forge_analyzers.runners.tools.python import (
    PythonTraceback,
    django_script,
    in_environment,
    locate,
    without_coverage,
)
from forge_analyzers.runners.tools.tool import Arguments, Command, Tool

_TEST = r"(?P<method>\w[^\s(]*+) \((?P<owner>[\w.<>-]++)\)"
_TITLE = LazyPattern(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS): {_TEST}(?P<case> .*)?$")
_RULE = "=" * 70
_NOSE_TITLE = LazyPattern(r"(?:FAIL|ERROR): (.++)")
_RUNNING = LazyPattern(rf"{_TEST}(?: \.\.\.|$)")
_RESULT = LazyPattern(r"(?:^|\.\.\. )(ok$|FAIL$|ERROR$|skipped ['\"]|expected failure$)")
_RAN = LazyPattern(r"Ran (\d{1,9}) tests? in [\d.]++s$")
_VERDICT = LazyPattern(r"(OK|FAILED|NO TESTS RAN)(?: \(((?:[A-Za-z ]++=\d{1,9}(?:, )?)++)\))?$")
_OUTCOMES: dict[str, TestOutcome] = {"ok": "passed", "FAIL": "failed", "ERROR": "failed"}


def _identity(match: re.Match[str]) -> tuple[str | None, str | None]:
    method, owner = match["method"], match["owner"]
    if "._FailedTest" in owner:  # a module that could not be imported
        return method.replace(".", "/") + ".py", None
    return locate(owner if owner.endswith(f".{method}") else f"{owner}.{method}")


def _nose_problem(title: str) -> Problem:
    """nose names a test by its dotted path, or by its docstring."""
    if title.startswith(("Failure: ", "test suite for ")):  # it could not be loaded or set up
        return Problem()
    if dotted := re.fullmatch(r"(?:Doctest: )?(\w++(?:\.\w++)++)(\(.*)?", title):
        return Problem(*locate(dotted[1]), dotted[2] or "")
    return Problem(None, title)


class Unittest(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._traceback: PythonTraceback | None = None
        self._running: tuple[str | None, str | None] = (None, None)
        self._ran: int | None = None
        self._previous = ""

    def feed(self, line: str) -> None:
        previous, self._previous = self._previous, line
        if title := _TITLE.match(line):
            self.recognised = True
            problem = Problem(*_identity(title), title["case"] or "")
            self._traceback = PythonTraceback(self.begin(problem))
        elif previous == _RULE and (title := _NOSE_TITLE.match(line)):
            self.recognised = True
            self._traceback = PythonTraceback(self.begin(_nose_problem(title[1])))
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
            self.record(path, name, _OUTCOMES.get(result[1], "skipped"))
            self._running = (None, None)


_OPTIONS = Options(
    valued="-s -t -p -k --start-directory --top-level-directory --pattern --settings --pythonpath"
    " --tag --exclude-tag --verbosity --testrunner",
    switches="-v -b -f -c --buffer --failfast --verbose --noinput --no-input"
    " --keepdb --reverse --parallel --shuffle",
    subcommands="discover",
)
_PLACES = "-s --start-directory", "-p --pattern", "-t --top-level-directory"
_NO_TESTS = NoTests(5, b"NO TESTS RAN")  # from Python 3.12 on


def _includes(project: ProjectFiles, own: OwnCommand, path: str) -> bool:
    if not (own.start or django_script(project, own.folder)):
        return True
    start, pattern, _ = _discovery(own)
    labels = [] if _discovers(own) else _OPTIONS.targets(own.arguments)
    module = path.removesuffix(".py")
    for label in labels:
        dotted = label.removesuffix(".py").replace("/", ".").strip(".")
        parts = module.split("/")
        tails = (".".join(parts[at:]) for at in range(len(parts)))  # from any folder on sys.path
        if any(
            f"{dotted}.".startswith(f"{tail}.") for tail in tails if "." in tail or tail == dotted
        ):
            return True  # it names the module, or something in it
    places = [f"**/{label.replace('.', '/')}" if label.strip("./") else "." for label in labels]
    within = any(is_under(path, place) for place in places or [start])
    is_found = fnmatchcase(path.rpartition("/")[2], pattern) or module.endswith("/__init__")
    # A package may gather modules of any name.
    gathered = project.says(f"{own.folder}{folder_of(path)}__init__.py", "import")
    return within and (is_found or gathered)


def _steps(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    if not tests:
        whole = _whole_suite(project, own)
        return [whole._replace(argv=[*whole.argv, "--failfast"])]
    by_root: dict[str, list[str]] = {}
    for path, name in tests:
        root = _import_root(project, own, path)
        module = path.removeprefix(root).removesuffix(".py").removesuffix("/__init__")
        # `load_tests` may add to a module's tests, as for doctests, or take from them.
        inner = (
            name.split("::") if name and not project.says(own.folder + path, "load_tests") else []
        )
        by_root.setdefault(root, []).append(".".join([*module.split("/"), *inner]))
    options = _OPTIONS.options(own.arguments)
    is_django = _is_django(project, own)
    if not is_django:
        options = _OPTIONS.without(options, " ".join(_PLACES))
    start = [*_start(project, own), *options, "--failfast"]
    found = []
    for root, labels in by_root.items():
        step = own.step(*start, *dict.fromkeys(labels), no_tests=_NO_TESTS)
        found.append(step if is_django else _with_root(own, root, step))
    return found


def _whole_suite(project: ProjectFiles, own: OwnCommand) -> Step:
    arguments = [word for word in own.arguments if word not in ("-f", "--failfast")]
    if not (own.start or django_script(project, own.folder)):
        arguments = ["discover", *_usual_start_folder(project, own.folder)]
    return own.step(*_start(project, own), *arguments)


def _usual_start_folder(project: ProjectFiles, folder: str) -> list[str]:
    """Discovery enters only packages."""
    if any(fnmatchcase(name, "test*.py") for name in project.names_in(folder)):
        return []
    for name in ("tests", "test", "src"):
        if project.has(folder + name):
            return [] if project.has(f"{folder}{name}/__init__.py") else ["-s", name]
    return []


def _import_root(project: ProjectFiles, own: OwnCommand, path: str) -> str:
    """The folder from which the project's command imports a test module, with its slash."""
    if _is_django(project, own):
        script = next((word for word in own.start if word.endswith(".py")), "")
        root = folder_of(script.removeprefix("./"))
        return root if path.startswith(root) else ""
    if own.start:
        start, _, top = _discovery(own)
        root = f"{os.path.normpath(top or start)}/".replace(os.sep, "/")
        return root if path.startswith(root) else ""
    folders = folders_above(path)
    outside = next((f for f in folders if not project.has(f"{own.folder}{f}__init__.py")), "")
    return outside if outside != folders[0] or _imports_a_neighbour(project, own, path) else ""


def _imports_a_neighbour(project: ProjectFiles, own: OwnCommand, path: str) -> bool:
    names = project.names_in(own.folder + folder_of(path))
    modules = (name.removesuffix(".py") for name in names)
    text = project.text(own.folder + path)
    return any(f"\nimport {name}\n" in f"\n{text}" or f"from {name} " in text for name in modules)


def _with_root(own: OwnCommand, root: str, step: Step) -> Step:
    """As discovery puts it on the module path."""
    if not root:
        return step
    folders = os.pathsep.join(filter(None, (root.rstrip("/"), own.variable("PYTHONPATH"))))
    return step._replace(env={**step.env, "PYTHONPATH": folders})


def _discovery(own: OwnCommand) -> tuple[str, str, str]:
    """The start folder, the pattern and the top folder. `discover` also takes them by position."""
    positional = [*(_OPTIONS.targets(own.arguments) if _discovers(own) else ()), "", "", ""]
    start, pattern, top = (
        next(iter(_OPTIONS.values(own.arguments, option)), word)
        for option, word in zip(_PLACES, positional, strict=False)
    )
    return start or ".", pattern or "test*.py", top


def _discovers(own: OwnCommand) -> bool:
    return "discover" in own.arguments


def _start(project: ProjectFiles, own: OwnCommand) -> Sequence[str]:
    usual = ["python", *(django_script(project, own.folder) or ("-m", "unittest"))]
    start = without_coverage(own.start or usual)
    return ["python", *start] if start[0].endswith(".py") else start


def _is_django(project: ProjectFiles, own: OwnCommand) -> bool:
    return _start(project, own)[-1] != "unittest"


UNITTEST = Tool(
    kind="runner",
    families=("python",),
    programs=("unittest", "manage.py", "runtests.py"),
    prose_names=("unittest",),
    cues=("\nRan ", "\nFAIL: ", "\nERROR: ", ") ... ", "\nFAILED ("),
    reader=Unittest,
    arguments=Arguments(
        subcommands=("unittest", "discover"),
        filters=("-k",),
        narrowers=("--tag", "--exclude-tag"),
        settings=("-t", "--settings", "--parallel"),
        switches=("--keepdb", "--noinput", "--failfast"),
        fail_fast=("-[qvs]*f[qvs]*", "--failfast"),
    ),
    command=Command(
        _steps,
        includes=_includes,
        whole_suite=_whole_suite,
        in_environment=in_environment,
        keeps_order=True,
    ),
)
