"""The project's own unittest or Django command, narrowed."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from forge_analyzers.base.names import folder_of, folders_above
from forge_analyzers.base.steps import NoTests, Step
from forge_analyzers.runners.tools._project import OwnCommand, ProjectFiles, WantedTest
from forge_analyzers.runners.tools._python import PROJECT_FILES, without_coverage
from forge_analyzers.runners.tools._words import Options, is_under

DJANGO = ("manage.py test", "django-admin test", "django test")

_OPTIONS = Options(
    valued="-s -t -p -k --start-directory --top-level-directory --pattern --settings --pythonpath"
    " --tag --exclude-tag --verbosity --testrunner",
    switches="-v -b -f -c --buffer --failfast --verbose --noinput --no-input"
    " --keepdb --reverse --parallel --shuffle",
    subcommands="discover",
)
_PLACES = "-s --start-directory", "-p --pattern", "-t --top-level-directory"
_SCRIPTS = {"runtests.py": ("runtests.py",), "manage.py": ("manage.py", "test")}
_MAY_NAME_PYTEST = (*PROJECT_FILES, "requirements.txt", "requirements-dev.txt")
_PYTEST_RUNS_DJANGO = ("pytest-django", "pytest_django", "DJANGO_SETTINGS_MODULE", "--ds")
_NO_TESTS = NoTests(5, b"NO TESTS RAN")  # from Python 3.12 on


def home(project: ProjectFiles, path: str) -> str | None:
    if next(project.holding(path, "conftest.py", "pytest.ini"), None) is not None:
        return None
    if project.says(path, "pytest", "\ndef test"):
        return None
    files = [folder + name for folder in folders_above(path) for name in _MAY_NAME_PYTEST]
    scripted = next((f for f in project.holding(path, *_SCRIPTS) if _script(project, f)), None)
    if scripted is not None:
        # Without its plugin, pytest cannot run Django's tests, though it may be installed.
        settings = (file for file in files if project.says(file, "pytest"))
        return None if any(project.says(f, *_PYTEST_RUNS_DJANGO) for f in settings) else scripted
    if any(project.says(file, "pytest") for file in files):
        return None
    if project.says(path, "TestCase", "unittest", "django"):
        return next(project.holding(path, *PROJECT_FILES), "")
    return None


def includes(project: ProjectFiles, own: OwnCommand, path: str) -> bool:
    if not (own.start or _script(project, own.folder)):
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


def steps(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    if not tests:
        whole = whole_suite(project, own)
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


def whole_suite(project: ProjectFiles, own: OwnCommand) -> Step:
    arguments = [word for word in own.arguments if word not in ("-f", "--failfast")]
    if not (own.start or _script(project, own.folder)):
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
    usual = ["python", *(_script(project, own.folder) or ("-m", "unittest"))]
    start = without_coverage(own.start or usual)
    return ["python", *start] if start[0].endswith(".py") else start


def _is_django(project: ProjectFiles, own: OwnCommand) -> bool:
    return _start(project, own)[-1] != "unittest"


def _script(project: ProjectFiles, folder: str) -> Sequence[str] | None:
    return next((argv for n, argv in _SCRIPTS.items() if project.says(folder + n, "django")), None)
