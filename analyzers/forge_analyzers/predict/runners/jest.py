from collections.abc import Sequence

from forge_analyzers.predict.runners import Test, Tree, files_of
from forge_analyzers.predict.runners._package import executable, package_using, title_filter

KEEPS_ORDER = False


def home(tree: Tree, path: str) -> str | None:
    return package_using(tree, path, "jest")


def command(tree: Tree, folder: str, tests: Sequence[Test]) -> list[str]:
    options = ["--bail", *title_filter("-t", tests), *(["--runTestsByPath"] if tests else [])]
    return [*executable(tree, folder, "jest"), *options, *files_of(tests)]
