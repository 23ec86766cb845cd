"""What JavaScript's runners share, and the package managers that start them."""

import os
import re
from collections.abc import Sequence

from forge_analyzers.base.names import as_prefix
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools.options import Options, is_under
from forge_analyzers.runners.tools.project import (
    OwnCommand,
    ProjectFiles,
    WantedTest,
    names_of,
    on_path,
)
from forge_analyzers.runners.tools.tool import Arguments, Tool

_PROGRAMS = "node_modules/.bin"
_RUNNERS = ("jest", "vitest", "mocha", "_mocha")
_BUILD_FOLDERS = {"dist", "build", "out", "lib", "compiled", ".tmp", "dist-test", "test-dist"}
_COVERAGE_OPTIONS = Options()


def usual_runner(project: ProjectFiles, path: str) -> tuple[str, str] | None:
    """node:test if the file imports it, or else the runner that a package above it names."""
    packages = [*project.holding(path, "package.json")]
    if project.says(path, "node:test"):
        return "node", next(iter(packages), "")
    for tool in ("vitest", "jest", "mocha"):
        words = (f'"{tool}"', f'"{tool} ', f" {tool} ", f' {tool}"', f"/{tool}.js")
        for folder in packages:
            if project.says(folder + "package.json", *words):
                return tool, folder
    return None


def in_environment(project: ProjectFiles, step: Step) -> Step:
    """As a package manager would start it, with the project's installed programs first."""
    folder, (program, *arguments) = as_prefix(step.folder), step.argv
    if project.program(folder, ".pnp.cjs", ".pnp.js"):  # Yarn's Plug'n'Play installs no programs
        return step if program == "yarn" else step._replace(argv=["yarn", "exec", *step.argv])
    ups = ["../" * depth for depth in range(folder.count("/") + 1)]
    installed = [up + _PROGRAMS for up in ups if project.has(folder + up + _PROGRAMS)]
    step = step._replace(programs=installed)

    def local(word: str) -> str | None:
        is_name = re.fullmatch(r"\w[\w-]*", word)
        return project.program(folder, f"{_PROGRAMS}/{word}") if is_name else None

    own = local(program)
    if own and os.name != "nt":
        # A wrapper, as in `dotenv -- jest`, looks on PATH for the runner.
        wrapped = [(word in _RUNNERS and local(word)) or word for word in arguments]
        return step._replace(argv=[own, *(arguments if program in _RUNNERS else wrapped)])
    if own or (program in _RUNNERS and not on_path(program)):
        return step._replace(argv=["npx", "--no", "--", *step.argv])  # which never downloads
    return step


def start_of(own: OwnCommand, *usual: str) -> Sequence[str]:
    """The words up to the runner's name, with no wrapper's coverage floor."""
    words = [*(own.start or usual)]
    at = next((n for n, word in enumerate(words) if word in ("nyc", "c8")), None)
    if at is None:
        return words
    rest = _COVERAGE_OPTIONS.without(words[at + 1 :], "--check-coverage --100")
    return [*words[: at + 1], "--check-coverage=false", *rest]


def is_for_a_browser(project: ProjectFiles, path: str) -> bool:
    """Playwright's and Cypress's specs are named like any other, and need their own runner."""
    is_cypress = ".cy." in path or "/cypress/" in f"/{path}"
    return is_cypress or project.says(path, '"@playwright/test"', "'@playwright/test'")


def is_built(path: str, targets: Sequence[str]) -> bool:
    """Whether the command runs compiled copies, whose names forge cannot know."""
    folders = {target.removeprefix("./").partition("/")[0] for target in targets}
    return bool(folders & _BUILD_FOLDERS) and not any(is_under(path, t) for t in targets)


def title_filter(option: str, tests: Sequence[WantedTest]) -> list[str]:
    """By a test's own title, as runners differ in how they join it to its suites' titles."""
    titles = [name.rpartition(" > ")[2] for name in names_of(tests)]
    if not titles or any(re.search(r"[%$\\]", title) for title in titles):  # filled in at run time
        return []
    escaped = (re.sub(r"[][(){}.*+?^|/]", r"\\\g<0>", title) for title in dict.fromkeys(titles))
    return [option, f"({'|'.join(escaped)})"]


NPM = Tool(
    families=("javascript",),
    programs=("npm", "pnpm", "yarn", "bun"),
    arguments=Arguments(subcommands=("t", "exec"), narrowers=("--workspace",), hands_on=True),
)


DENO = Tool(
    kind="runner",
    families=("javascript",),
    programs=("deno",),
    arguments=Arguments(filters=("--filter",), fail_fast=("--fail-fast",)),
)
