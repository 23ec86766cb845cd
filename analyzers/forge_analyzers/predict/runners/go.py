from collections.abc import Sequence

from forge_analyzers.predict.paths import folder_of
from forge_analyzers.predict.runners import Test, Tree, names_of

KEEPS_ORDER = False


def home(tree: Tree, path: str) -> str | None:
    return next(tree.holding(path, "go.mod"), "")


def command(tree: Tree, folder: str, tests: Sequence[Test]) -> list[str]:
    packages = dict.fromkeys(f"./{folder_of(path)}".rstrip("/") for path, _ in tests) or ["./..."]
    names = dict.fromkeys(name.partition("/")[0] for name in names_of(tests))
    # A suite's method is run by a test function of another name.
    plain = names and all(name.isidentifier() for name in names)
    return [
        "go",
        "test",
        "-failfast",
        *(["-run", f"^({'|'.join(names)})$"] * bool(plain)),
        *packages,
    ]
