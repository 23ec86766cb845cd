"""What the runners that come as npm packages share."""

import os
import re
from collections.abc import Sequence

from forge_analyzers.tools._project import ProjectFiles, WantedTest, names_of


def package_using(project: ProjectFiles, path: str, tool: str) -> str | None:
    """The nearest package that depends on the tool, or runs it."""
    words = (f'"{tool}"', f'"{tool} ', f" {tool} ", f' {tool}"', f"/{tool}.js")
    folders = project.holding(path, "package.json")
    return next((f for f in folders if project.says(f + "package.json", *words)), None)


def executable(project: ProjectFiles, folder: str, tool: str) -> list[str]:
    """`npx --no` never downloads."""
    own = project.program(folder, f"node_modules/.bin/{tool}") if os.name != "nt" else None
    return [own] if own else ["npx", "--no", "--", tool]


def title_filter(option: str, tests: Sequence[WantedTest]) -> list[str]:
    """By a test's own title, as runners differ in how they join it to its suites' titles."""
    titles = [name.rpartition(" > ")[2] for name in names_of(tests)]
    if not titles or any(re.search(r"[%$\\]", title) for title in titles):  # filled in at run time
        return []
    escaped = (re.sub(r"[][(){}.*+?^|/]", r"\\\g<0>", title) for title in dict.fromkeys(titles))
    return [option, f"({'|'.join(escaped)})"]
