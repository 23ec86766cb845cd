import re
from collections.abc import Sequence

from forge_analyzers.predict.runners import Test, Tree, names_of

KEEPS_ORDER = False


def home(tree: Tree, path: str) -> str | None:
    return next(tree.holding(path, "Cargo.toml"), None)


def command(tree: Tree, folder: str, tests: Sequence[Test]) -> list[str]:
    crates = [re.fullmatch(r"tests/([\w-]+)\.rs", path) for path in dict(tests)]
    # Without a manifest that says otherwise, each file in tests/ is a target of its own name.
    by_name = all(crates) and not tree.says(folder + "Cargo.toml", "[[test]]", "autotests")
    targets = [f"--test={crate[1]}" for crate in crates if crate and by_name]
    names = names_of(tests)
    return ["cargo", "test", *targets, *(["--", *names] if names else [])]
