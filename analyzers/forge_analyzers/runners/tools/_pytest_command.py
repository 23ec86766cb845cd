"""The project's own pytest command, narrowed.

pytest runs a file that it is given by name, whatever its settings say of that file. So what the
settings leave out is worked out here.
"""

import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from forge_analyzers.base.names import folders_above
from forge_analyzers.base.steps import NoTests, Step
from forge_analyzers.runners.tools._project import OwnCommand, ProjectFiles, WantedTest, files_of
from forge_analyzers.runners.tools._python import PROJECT_FILES, without_coverage
from forge_analyzers.runners.tools._python_environment import OWN_ENVIRONMENT
from forge_analyzers.runners.tools._words import Options, expanded, is_under, split_words

_OPTIONS = Options(
    valued="-c -k -m -n -o -p -r -W --cov --cov-report --cov-config --cov-fail-under --rootdir"
    " --ignore --ignore-glob --deselect --doctest-glob --ds --tb --maxfail --basetemp --confcutdir"
    " --config-file --junitxml --junit-xml --durations --timeout",
    switches="-v* -q* -x* -s* -l -r* --verbose --quiet --strict* --doctest-modules --pyargs"
    " --cov-branch --cov-append --no-* --disable-* --exitfirst --reuse-db --showlocals",
)
# In the order in which pytest looks, each with the keys of its table.
_SETTINGS = (
    ("pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("pyproject.toml", "tool pytest ini_options"),
    ("pyproject.toml", "tool pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
)
_TEST_FILES = ["test_*.py", "*_test.py"]
_NOT_ENTERED = ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"]
_STRING = r"""'[^'\n]*'|"[^"\n]*\""""
_NO_TESTS = NoTests(5, is_likely=True)
_SKIPS_A_MODULE = ("importorskip", "allow_module_level")


def home(project: ProjectFiles, path: str) -> str | None:
    """Where its settings are, as a workspace keeps those at its root."""
    for folder in folders_above(path):
        if _settings_in(project, folder) or project.has(folder + "pytest.ini"):
            return folder
        if any(project.has(folder + name) for name in OWN_ENVIRONMENT):
            return next((f for f in project.holding(path, *PROJECT_FILES) if f >= folder), folder)
    return next(project.holding(path, *PROJECT_FILES), "")


def includes(project: ProjectFiles, own: OwnCommand, path: str) -> bool:
    settings, words = _settings(project, own), _all_arguments(project, own)
    targets = [target.partition("::")[0] for target in _OPTIONS.targets(words)]
    if path in map(os.path.normpath, targets):
        return True
    if _OPTIONS.has(words, "--pyargs"):
        targets = [f"**/{target.replace('.', '/')}" for target in targets]
    if not targets and _settings_in(project, own.folder):
        usual = split_words(settings.get("testpaths"))
        # Where none of them exists, pytest looks everywhere.
        targets = usual if any("*" in t or project.has(own.folder + t) for t in usual) else []
    if targets and not any(is_under(path, target) for target in targets):
        return False
    if any(is_under(path, ignored) for ignored in _OPTIONS.values(words, "--ignore")):
        return False
    if _conftest_ignores(project, own.folder + path):
        return False
    folders = [folder.rstrip("/") for folder in folders_above(path)[:-1]]
    globs = [glob.removeprefix("./") for glob in _OPTIONS.values(words, "--ignore-glob")]
    if any(_fits(part, globs) for part in (path, *folders)):
        return False
    # The folders that it is sent to, and those above them, are entered whatever their names.
    sent_to = [f"{os.path.normpath(target)}/" for target in targets]
    entered = [f for f in folders if not any(t.startswith(f"{f}/") for t in sent_to)]
    if any(_fits(f, split_words(settings.get("norecursedirs", _NOT_ENTERED))) for f in entered):
        return False
    # With no settings at all, nothing says that pytest's usual names are the project's.
    return not (settings or own.start) or _fits(path, _test_files(settings))


def steps(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    words = _all_arguments(project, own)
    no_tests = _NO_TESTS._replace(is_likely=_may_run_none(project, own, tests))
    if not tests or any("::" in target for target in _OPTIONS.targets(words)):
        return [own.step(*_whole(project, own), "-xq", no_tests=no_tests)]
    if any(_conftest_ignores(project, own.folder + path) is None for path in dict(tests)):
        files = [*dict.fromkeys(path.rpartition("/")[2] for path, _ in tests)]
        plain = all(re.fullmatch(r"[\w.-]+", file) for file in files)
        by_file = ["-k", " or ".join(files)] if plain and not _OPTIONS.has(words, "-k") else []
        return [own.step(*_whole(project, own), "-xq", *by_file, no_tests=_NO_TESTS)]
    # In a module that skips itself, a test's name is an error.
    whole = {p for p, name in tests if not name or project.says(own.folder + p, *_SKIPS_A_MODULE)}
    ids = [
        files_of([(path, name)])[0] + ("" if path in whole else f"::{name}") for path, name in tests
    ]
    options = _OPTIONS.without(_OPTIONS.options(own.arguments), "--pyargs")
    start = _with_options(project, own, options)
    return [own.step(*start, "-xq", *dict.fromkeys(ids), no_tests=no_tests)]


def doctests(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    """The project's command without its test files."""
    settings = _settings(project, own)
    wanted = _OPTIONS.has(_all_arguments(project, own), "--doctest-modules --doctest-glob")
    if not wanted:
        return []
    files = [glob for glob in _test_files(settings) if glob != "*.py"]
    rest = [f"--ignore-glob={folder}{glob}" for glob in files for folder in ("", "*/")]
    return [own.step(*_whole(project, own), "-xq", *rest, no_tests=_NO_TESTS)]


def whole_suite(project: ProjectFiles, own: OwnCommand) -> Step:
    return own.step(*_whole(project, own), "-q", "--maxfail=0", "--continue-on-collection-errors")


def _whole(project: ProjectFiles, own: OwnCommand) -> list[str]:
    targets = expanded(project, own.folder, _OPTIONS.targets(own.arguments))
    return [*_with_options(project, own, _OPTIONS.options(own.arguments)), *targets]


def _with_options(project: ProjectFiles, own: OwnCommand, options: Sequence[str]) -> list[str]:
    """With no coverage, whose floor only the whole suite reaches."""
    start = without_coverage(own.start or ["pytest"])
    if start == ["pytest"]:
        start = ["python", "-m", "pytest"]
    measures = _OPTIONS.has(_added_arguments(project, own), "--cov")
    return [
        *start,
        *_OPTIONS.without(options, "--cov --cov-*"),
        *(["--no-cov"] if measures else []),
    ]


def _may_run_none(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> bool:
    """Whether the project picks among its tests, so that none of these may be left."""
    if _OPTIONS.has(_all_arguments(project, own), "-m* -k* --deselect"):
        return True
    files = [own.folder + path for path in dict(tests)]
    conftests = {folder + "conftest.py" for path in files for folder in folders_above(path)}
    if any(project.says(path, "pytest_collection_modifyitems") for path in conftests):
        return True
    return any(project.says(path, *_SKIPS_A_MODULE, "__test__") for path in files)


def _conftest_ignores(project: ProjectFiles, path: str) -> bool | None:
    """None where code decides which files are collected, so that only pytest can tell."""
    for folder in folders_above(path):
        text = project.text(folder + "conftest.py")
        lists = re.findall(rf"(?m)^collect_ignore(_glob)? = \[((?:{_STRING}|[,\s])*)\]$", text)
        if "pytest_ignore_collect" in text or text.count("collect_ignore") > len(lists):
            return None
        inner = path.removeprefix(folder)
        for are_globs, written in lists:
            for entry in (string[1:-1] for string in re.findall(_STRING, written)):
                if is_under(inner, entry) or (are_globs and fnmatchcase(inner, entry)):
                    return True
    return False


def _all_arguments(project: ProjectFiles, own: OwnCommand) -> list[str]:
    return [*own.arguments, *_added_arguments(project, own)]


def _added_arguments(project: ProjectFiles, own: OwnCommand) -> list[str]:
    settings = _settings(project, own)
    return split_words(settings.get("addopts")) + split_words(own.variable("PYTEST_ADDOPTS"))


def _settings(project: ProjectFiles, own: OwnCommand) -> Mapping[str, Any]:
    for file in _OPTIONS.values(own.arguments, "-c --config-file"):
        tables = (project.table(own.folder + file, *keys.split()) for _, keys in _SETTINGS)
        return next(filter(None, tables), {})
    return next(filter(None, (_settings_in(project, f) for f in folders_above(own.folder))), {})


def _settings_in(project: ProjectFiles, folder: str) -> Mapping[str, Any]:
    tables = (project.table(folder + file, *keys.split()) for file, keys in _SETTINGS)
    return next(filter(None, tables), {})


def _test_files(settings: Mapping[str, Any]) -> list[str]:
    return split_words(settings.get("python_files")) or _TEST_FILES


def _fits(path: str, globs: Sequence[str]) -> bool:
    """As pytest has it: a glob with no slash is for the last name, and another for the end."""
    name = path.rpartition("/")[2]
    return any(
        fnmatchcase(f"/{path}", f"*/{glob.rstrip('/')}") if "/" in glob else fnmatchcase(name, glob)
        for glob in globs
    )
