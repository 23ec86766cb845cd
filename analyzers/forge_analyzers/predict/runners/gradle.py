from collections.abc import Sequence

from forge_analyzers.predict.paths import stem_of
from forge_analyzers.predict.runners import Test, Tree

KEEPS_ORDER = False


def home(tree: Tree, path: str) -> str | None:
    return next(tree.holding(path, "build.gradle", "build.gradle.kts"), None)


def command(tree: Tree, folder: str, tests: Sequence[Test]) -> list[str]:
    names = dict.fromkeys((name or stem_of(path)).replace("::", ".") for path, name in tests)
    filters = [word for name in names for word in ("--tests", name)]
    return [tree.program(folder, "gradlew") or "gradle", "test", "--fail-fast", *filters]
