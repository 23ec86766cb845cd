from collections.abc import Sequence

from forge_analyzers.predict.runners import Test, Tree, files_of
from forge_analyzers.predict.runners._python import PROJECT_FILES, interpreter, on_path

KEEPS_ORDER = True


def home(tree: Tree, path: str) -> str | None:
    return next(tree.holding(path, *PROJECT_FILES), "")


def command(tree: Tree, folder: str, tests: Sequence[Test]) -> list[str]:
    python = interpreter(tree, folder)
    apart = "/" not in python and on_path("pytest") not in (None, on_path(python))
    whole = {path for path, name in tests if name is None}
    ids = [
        files_of([(path, name)])[0] + ("" if path in whole else f"::{name}") for path, name in tests
    ]
    return [*(["pytest"] if apart else [python, "-m", "pytest"]), "-xq", *dict.fromkeys(ids)]
