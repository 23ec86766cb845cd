"""node:test. It gets whole files: up to Node 20, a name filter also skips the suites around it."""

from collections.abc import Sequence

from forge_analyzers.predict.runners import Test, Tree, files_of

KEEPS_ORDER = False


def home(tree: Tree, path: str) -> str | None:
    return next(tree.holding(path, "package.json"), "") if tree.says(path, "node:test") else None


def command(tree: Tree, folder: str, tests: Sequence[Test]) -> list[str]:
    loader = ["--import=tsx"] if tree.says(folder + "package.json", '"tsx"') else []
    return ["node", *loader, "--test", *files_of(tests)]
