"""What JavaScript's runners share, and the package managers that start them."""

import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from forge_analyzers.base.names import as_prefix
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools.command import Command, WantedTest, files_of, is_under, names_of
from forge_analyzers.runners.tools.project import Copy, ProjectFiles, on_path
from forge_analyzers.runners.tools.tool import Arguments, Tool

_PROGRAMS = "node_modules/.bin"
_RUNNERS = ("jest", "vitest", "mocha", "_mocha")
_BUILD_FOLDERS = {"dist", "build", "out", "lib", "compiled", ".tmp", "dist-test", "test-dist"}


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


def variables_for_copy(copy: Copy, env: Mapping[str, str]) -> dict[str, str]:
    """pnpm would find that the packages have moved, and install them again."""
    return {"pnpm_config_verify_deps_before_run": "false"}


class ScriptCommand(Command):
    """JavaScript's runners differ only in their words."""

    names_passes = True
    usual: Sequence[str] = ()  # how it is started where the project has no script
    dropped = ""  # options that watch, or that suit only the whole suite
    added: Sequence[str] = ()  # after the project's own options
    before_files: Sequence[str] = ()
    title_options = ""  # those that pick tests by their titles

    def targets(self) -> list[str]:
        return self.given.targets

    def includes(self, path: str) -> bool:
        """Playwright's and Cypress's specs are named like any other, and need their own runner."""
        is_cypress = ".cy." in path or "/cypress/" in f"/{self.folder}{path}"
        if is_cypress or self.says(path, '"@playwright/test"', "'@playwright/test'"):
            return False
        # A target may also be a pattern for a part of the path, or hold compiled copies.
        return self.surely_runs(path) or any(
            is_under(path, target)
            or not re.fullmatch(r"[\w./*-]+", target)
            or re.search(re.escape(target.removeprefix("./")), f"/{path}", re.I)
            or target.removeprefix("./").partition("/")[0] in _BUILD_FOLDERS
            for target in self.targets()
        )

    def surely_runs(self, path: str) -> bool:
        """If so, the file can take the place of the command's own targets."""
        return not self.targets() or any(_is_named(path, target) for target in self.targets())

    def steps(self, tests: Sequence[WantedTest]) -> list[Step]:
        narrows = bool(tests) and all(map(self.surely_runs, dict(tests)))
        options = self.given.without(self.dropped, keep_targets=not narrows)
        files = [*self.before_files, *self.files(tests)] if narrows else []
        return [self.step(*self.program(), *options, *self.added, *self._by_title(tests), *files)]

    def program(self) -> Sequence[str]:
        return self.start or self.usual

    def files(self, tests: Sequence[WantedTest]) -> list[str]:
        return files_of(tests)

    def _by_title(self, tests: Sequence[WantedTest]) -> list[str]:
        """By a test's own title, as runners differ in how they join it to its suites' titles."""
        titles = [name.rpartition(" > ")[2] for name in names_of(tests)]
        is_computed = any(re.search(r"[%$\\]", title) for title in titles)
        if not (titles and self.title_options) or is_computed or self.given.has(self.title_options):
            return []
        escaped = (re.sub(r"[][(){}.*+?^|/]", r"\\\g<0>", title) for title in dict.fromkeys(titles))
        return [self.title_options.split()[0], f"({'|'.join(escaped)})"]


def _is_named(path: str, target: str) -> bool:
    glob = target.removeprefix("./")
    if not re.search(r"[*?{(\[]", glob):
        return is_under(path, glob)
    is_as_deep = "**" in glob or glob.count("/") == path.count("/")
    return is_as_deep and fnmatchcase(path, glob.replace("**/", "*"))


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
