from collections.abc import Sequence

from forge_analyzers.predict.paths import stem_of
from forge_analyzers.predict.runners import Test, Tree

KEEPS_ORDER = False


def home(tree: Tree, path: str) -> str | None:
    """The outermost project, so that the modules which a test depends on are built too."""
    return min(tree.holding(path, "pom.xml"), key=len, default=None)


def command(tree: Tree, folder: str, tests: Sequence[Test]) -> list[str]:
    names = ",".join(dict.fromkeys((name or stem_of(p)).replace("::", "#") for p, name in tests))
    only = [f"-Dtest={names}", "-Dsurefire.failIfNoSpecifiedTests=false"] if tests else []
    program = tree.program(folder, "mvnw") or "mvn"
    return [program, "-B", "test", "-Dsurefire.skipAfterFailureCount=1", *only]
