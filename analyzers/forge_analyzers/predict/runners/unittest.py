"""unittest, and the Django runners that take its names."""

from collections.abc import Sequence

from forge_analyzers.predict.paths import folders_above
from forge_analyzers.predict.runners import Test, Tree
from forge_analyzers.predict.runners._python import PROJECT_FILES, interpreter

KEEPS_ORDER = True

_SCRIPTS = {"runtests.py": ["runtests.py"], "manage.py": ["manage.py", "test"]}
_MAY_NAME_PYTEST = (*PROJECT_FILES, "requirements.txt", "requirements-dev.txt")


def home(tree: Tree, path: str) -> str | None:
    if next(tree.holding(path, "conftest.py", "pytest.ini"), None) is not None:
        return None
    if any(tree.says(f + name, "pytest") for f in folders_above(path) for name in _MAY_NAME_PYTEST):
        return None
    if tree.says(path, "pytest", "\ndef test") or not tree.says(path, "TestCase", "django"):
        return None
    scripted = (f for f in tree.holding(path, *_SCRIPTS) if _script(tree, f))
    return next(scripted, next(tree.holding(path, *PROJECT_FILES), ""))


def command(tree: Tree, folder: str, tests: Sequence[Test]) -> list[str]:
    labels = [
        ".".join([*path.removesuffix(".py").split("/"), *(name.split("::") if name else ())])
        for path, name in tests
    ]
    start = _script(tree, folder) or ["-m", "unittest"]
    return [interpreter(tree, folder), *start, "--failfast", *labels]


def _script(tree: Tree, folder: str) -> list[str] | None:
    return next((argv for n, argv in _SCRIPTS.items() if tree.says(folder + n, "django")), None)
