"""What Python's runners share: tracebacks, the choice of runner, and the project's environment."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from forge_analyzers.base.names import as_prefix, folders_above
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.logs.reader import (
    MAX_FRAMES,
    LazyPattern,
    LogReader,
    Problem,
    is_foreign,
    parse_frame,
)
from forge_analyzers.runners.logs.reading import Frame
from forge_analyzers.runners.tools.project import ProjectFiles, belongs_to_a_tool, on_path
from forge_analyzers.runners.tools.tool import Reports, Tool

HEADER = "Traceback (most recent call last):"
CHAINED = ("The above exception was the direct cause", "During handling of the above exception")
_RAISED = LazyPattern(r"((?:[\w<>]++\.)*+[A-Za-z_]\w*+)(?::(?: (.*))?)?$")
# Explanations that come and go with verbosity, and add nothing to a first line that is whole.
_ADVICE = LazyPattern(r"\? |Use -v|Full diff|\.\.\.Full output|Diff is \d|Omitting \d|Common items")
_SAYS_NOTHING = LazyPattern(r"(?:assert (?:not )?(?:False|True|None))?$")


class PythonTraceback:
    """Fills a problem with the last exception of a chain."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.raised = False
        self._in_stack = False
        self._source = ""
        self._wants_detail = False

    def feed(self, line: str) -> None:
        text = line.strip()
        if text.endswith(HEADER) or text.startswith(CHAINED):
            self.restart()
        elif text.startswith('File "') and not self.raised and (frame := parse_frame(text)):
            self.enter(frame)
            self._in_stack, self._source = True, ""
        elif self.raised:
            self.detail(text)
        elif self._in_stack and line.startswith(" "):
            self._source = self._source or text
        elif self._in_stack and text:
            self.error(text)

    def restart(self) -> None:
        self.raised = self._in_stack = False
        self.problem.frames = []

    def enter(self, frame: Frame) -> None:
        if not is_foreign(frame):
            self.problem.frames = [frame, *self.problem.frames[: MAX_FRAMES - 1]]

    def error(self, text: str) -> None:
        if text.startswith("assert "):
            kind, message = "AssertionError", text
        elif raised := _RAISED.match(text):
            kind, message = raised[1], raised[2] or ""
        else:
            kind, message = "", text
        self.raised = True
        self.problem.kind, self.problem.lines = kind, []
        # A bare `assert` has only its source to tell it from the next one.
        bare = kind == "AssertionError" and self._source.startswith("assert ")
        self.problem.say(message or (self._source if bare else ""))
        elided = "..." in message or " chars]" in message or message.endswith(":")
        self._wants_detail = elided or bool(_SAYS_NOTHING.match(message) and not bare)

    def detail(self, text: str) -> None:
        if self._wants_detail and not _ADVICE.match(text):
            self.problem.say(text)


class Traceback(LogReader):
    circumstantial = True

    _open: PythonTraceback | None = None

    def feed(self, line: str) -> None:
        if not self._open and line.startswith(('  File "', HEADER)):
            self._open = PythonTraceback(Problem())
        if self._open:
            self._open.feed(line)
            if self._open.raised:
                # Earlier ones were handled or chained: the last is what ended the program.
                if self._open.problem.kind:
                    self.recognised, self.problems = True, []
                    self.begin(self._open.problem)
                self._open = None


def _explain_case(problem: Problem, lines: list[str]) -> bool:
    if HEADER not in lines:
        return False
    traceback = PythonTraceback(problem)
    for line in lines:
        traceback.feed(line)
    return True


_PROJECT_FILES = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "manage.py")


def locate(dotted: str) -> tuple[str | None, str]:
    """`tests.test_a.TestX.test_y` gives `tests/test_a.py` and `TestX::test_y`."""
    parts = dotted.split(".")
    start = len(parts) - 1
    while start > 1 and parts[start - 1].lstrip("_")[:1].isupper():
        start -= 1
    module = "/".join(parts[:start])
    return None if module in ("", "__main__") else f"{module}.py", "::".join(parts[start:])


_INTERPRETERS = [
    f"{name}/{program}"
    for name in (".venv", "venv", "env", ".env")
    for program in ("bin/python", "Scripts/python.exe")
]
# A manager that keeps or makes the environment, by a file of its own. `--frozen` leaves the lock.
_MANAGERS = {
    "uv.lock": ("uv", "run", "--frozen"),
    "poetry.lock": ("poetry", "run"),
    "pdm.lock": ("pdm", "run"),
    "Pipfile": ("pipenv", "run"),
    "pixi.lock": ("pixi", "run", "--frozen"),
}
_OWN_ENVIRONMENT = (".venv", "venv", *_MANAGERS)  # a folder that holds one is a project by itself
_PYTHON = r"python[\d.]*|py"


def in_environment(project: ProjectFiles, step: Step) -> Step:
    folder, (program, *arguments) = as_prefix(step.folder), step.argv
    is_python = re.fullmatch(_PYTHON, program)
    if "/" in program or program in {"hatch", *(words[0] for words in _MANAGERS.values())}:
        return step
    active = active_environment()
    own = _own_python(project, folder)
    manager = manager_of(project, folder)
    if manager and manager[0] == "uv" and (asking := _asking_for_pytest(project, folder)):
        manager = [*manager, *asking]
        if own and not project.program(folder, ".venv/bin/pytest", ".venv/Scripts/pytest.exe"):
            own = active = None  # a plain `uv sync` has left pytest out
    if own and not (active and _is_in(project.root, active)):
        programs = own.rpartition("/")[0]
        if is_python or project.has(f"{folder}{programs}/{program}"):
            program = own if is_python else f"{programs}/{program}"
        return step._replace(argv=[program, *arguments], programs=[programs])
    if manager and not active:
        return step._replace(argv=[*manager, "python" if is_python else program, *arguments])
    if program != "python":
        return step
    python = "python" if on_path("python") else "python3"
    if arguments[:2] == ["-m", "pytest"] and on_path("pytest") not in (None, on_path(python)):
        return step._replace(argv=arguments[1:])  # it is installed apart
    return step._replace(argv=[python, *arguments])


def _asking_for_pytest(project: ProjectFiles, folder: str) -> list[str]:
    """The options with which uv installs pytest, where it does not unasked."""
    file = next(project.holding(folder, "pyproject.toml"), "") + "pyproject.toml"
    groups = project.table(file, "dependency-groups")
    usual = (project.table(file, "project").get("dependencies"), groups.get("dev"))
    if "pytest" in f"{usual} {project.table(file, 'tool', 'uv')}":
        return []
    tables = {"--group": groups, "--extra": project.table(file, "project", "optional-dependencies")}
    for option, table in tables.items():
        if name := next((name for name in table if "pytest" in str(table[name])), None):
            return [option, name]
    return []


def active_environment() -> str | None:
    """Conda's base is active in every shell, and so says nothing of this project."""
    virtual = os.environ.get("VIRTUAL_ENV")
    if virtual and not belongs_to_a_tool(virtual):
        return virtual
    return None if os.environ.get("CONDA_DEFAULT_ENV") == "base" else os.environ.get("CONDA_PREFIX")


def _is_in(root: str, path: str) -> bool:
    return os.path.realpath(path).startswith(os.path.join(os.path.realpath(root), ""))


def _own_python(project: ProjectFiles, folder: str) -> str | None:
    """The nearest environment's Python, unless a nearer lock file calls for another."""
    python = project.program(folder, *_INTERPRETERS)
    locked = next(project.holding(folder, *_MANAGERS), None)
    if python and locked is not None and manager_of(project, folder):
        return python if python.count("../") <= folder.count("/") - locked.count("/") else None
    return python


def manager_of(project: ProjectFiles, folder: str) -> Sequence[str] | None:
    for above in folders_above(folder):
        files = [name for name in _MANAGERS if project.has(above + name)]
        if project.says(above + "pyproject.toml", "[tool.poetry"):  # libraries commit no lock
            files.append("poetry.lock")
        managers: list[Sequence[str]] = [_MANAGERS[name] for name in files]
        if project.says(above + "pyproject.toml", "[tool.hatch.envs.default"):
            managers.append(("hatch", "run"))
        if found := next((words for words in managers if on_path(words[0])), None):
            return found
    return None


# In the order in which pytest looks, each with the keys of its table.
PYTEST_SETTINGS = (
    ("pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("pyproject.toml", "tool pytest ini_options"),
    ("pyproject.toml", "tool pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
)
_DJANGO_SCRIPTS = {"runtests.py": ("runtests.py",), "manage.py": ("manage.py", "test")}
_MAY_NAME_PYTEST = (*_PROJECT_FILES, "requirements.txt", "requirements-dev.txt")
_PYTEST_RUNS_DJANGO = ("pytest-django", "pytest_django", "DJANGO_SETTINGS_MODULE", "--ds")


def usual_runner(project: ProjectFiles, path: str) -> tuple[str, str] | None:
    folder = _unittest_home(project, path)
    return ("pytest", _pytest_home(project, path)) if folder is None else ("unittest", folder)


def _pytest_home(project: ProjectFiles, path: str) -> str:
    """The folder with pytest's settings, which a workspace keeps at its root."""
    for folder in folders_above(path):
        if pytest_settings_in(project, folder) or project.has(folder + "pytest.ini"):
            return folder
        if any(project.has(folder + name) for name in _OWN_ENVIRONMENT):
            return next((f for f in project.holding(path, *_PROJECT_FILES) if f >= folder), folder)
    return next(project.holding(path, *_PROJECT_FILES), "")


def _unittest_home(project: ProjectFiles, path: str) -> str | None:
    """None for a file that is written for pytest, or whose project uses pytest."""
    if next(project.holding(path, "conftest.py", "pytest.ini"), None) is not None:
        return None
    if project.says(path, "pytest", "\ndef test"):
        return None
    files = [folder + name for folder in folders_above(path) for name in _MAY_NAME_PYTEST]
    scripted = next(
        (f for f in project.holding(path, *_DJANGO_SCRIPTS) if django_script(project, f)), None
    )
    if scripted is not None:
        # Without its plugin, pytest cannot run Django's tests, though it may be installed.
        settings = (file for file in files if project.says(file, "pytest"))
        return None if any(project.says(f, *_PYTEST_RUNS_DJANGO) for f in settings) else scripted
    if any(project.says(file, "pytest") for file in files):
        return None
    if project.says(path, "TestCase", "unittest", "django"):
        return next(project.holding(path, *_PROJECT_FILES), "")
    return None


def pytest_settings_in(project: ProjectFiles, folder: str) -> Mapping[str, Any]:
    tables = (project.table(folder + file, *keys.split()) for file, keys in PYTEST_SETTINGS)
    return next(filter(None, tables), {})


def django_script(project: ProjectFiles, folder: str) -> Sequence[str] | None:
    return next(
        (argv for n, argv in _DJANGO_SCRIPTS.items() if project.says(folder + n, "django")), None
    )


PYTHON = Tool(
    kind="runtime",
    cues=("Traceback (most recent call last)", '  File "'),
    reader=Traceback,
    reports=Reports(explain=_explain_case),
)
