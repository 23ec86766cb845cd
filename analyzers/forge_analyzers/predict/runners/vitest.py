from collections.abc import Sequence

from forge_analyzers.predict.runners import Test, Tree, files_of
from forge_analyzers.predict.runners._package import executable, package_using, title_filter

KEEPS_ORDER = False


def home(tree: Tree, path: str) -> str | None:
    return package_using(tree, path, "vitest")


def command(tree: Tree, folder: str, tests: Sequence[Test]) -> list[str]:
    options = ["run", "--bail=1", *title_filter("-t", tests)]
    return [*executable(tree, folder, "vitest"), *options, *files_of(tests)]
