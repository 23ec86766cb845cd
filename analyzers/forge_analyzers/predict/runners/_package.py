import os
import re
from collections.abc import Sequence

from forge_analyzers.predict.runners import Test, Tree, names_of


def package_using(tree: Tree, path: str, tool: str) -> str | None:
    """The nearest package that depends on the tool, or runs it."""
    words = (f'"{tool}"', f'"{tool} ', f" {tool} ", f' {tool}"', f"/{tool}.js")
    folders = tree.holding(path, "package.json")
    return next((f for f in folders if tree.says(f + "package.json", *words)), None)


def executable(tree: Tree, folder: str, tool: str) -> list[str]:
    """`npx --no` never downloads."""
    own = tree.program(folder, f"node_modules/.bin/{tool}") if os.name != "nt" else None
    return [own] if own else ["npx", "--no", "--", tool]


def title_filter(option: str, tests: Sequence[Test]) -> list[str]:
    """By a test's own title, as runners differ in how they join it to its suites' titles."""
    titles = [name.rpartition(" > ")[2] for name in names_of(tests)]
    if not titles or any(re.search(r"[%$\\]", title) for title in titles):  # filled in at run time
        return []
    escaped = (re.sub(r"[][(){}.*+?^|/]", r"\\\g<0>", title) for title in dict.fromkeys(titles))
    return [option, f"({'|'.join(escaped)})"]
