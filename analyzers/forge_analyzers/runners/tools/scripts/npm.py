"""The scripts of package.json, as npm, pnpm, Yarn and Bun run them."""

import re
import shlex
from collections.abc import Sequence

from forge_analyzers.base.names import Names, as_prefix, folders_above
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools import ProjectFiles, on_path
from forge_analyzers.runners.tools.scripts.shell import commands_of

FAMILY = "javascript"

_TEST_SCRIPTS = ("test", "test:unit", "test:run", "test:ci", "unit")
_MANAGERS = {
    "pnpm": "pnpm-lock.yaml",
    "yarn": "yarn.lock",
    "bun": "bun.lock",
    "npm": "package-lock.json",
}
_RUN_SEVERAL = ("run-s", "run-p", "npm-run-all", "npm-run-all2")


def test_call(project: ProjectFiles, folder: str) -> Step | None:
    scripts = _scripts(project, folder)
    for name in _TEST_SCRIPTS:
        # `npm init` writes a script that only says that there is none.
        if name in scripts and not re.fullmatch(
            r"(?:echo [^&;]*)?(?:&& )?(?:exit \d)?", scripts[name]
        ):
            return Step(_call(project, folder, name), folder.rstrip("/"))
    return None


def called(project: ProjectFiles, step: Step) -> list[Step] | None:
    folder = as_prefix(step.folder)
    if step.argv[0] in _RUN_SEVERAL:
        wanted = [Names(word) for word in step.argv[1:] if not word.startswith("-")]
        names = [name for some in wanted for name in _scripts(project, folder) if name in some]
        return [step._replace(argv=_call(project, folder, name)) for name in names]
    name, arguments = _script_named(step.argv)
    if not name or name not in (scripts := _scripts(project, folder)):
        return None
    before, after = (
        [step._replace(argv=[step.argv[0], "run", hook])] if hook in scripts else []
        for hook in (f"pre{name}", f"post{name}")
    )
    text = f"{scripts[name]} {shlex.join(arguments)}"
    return [*before, *commands_of(project, text, step), *after]


def with_arguments(project: ProjectFiles, call: Step) -> Sequence[str]:
    """The words after which arguments reach the script's command. None if it has several."""
    name, arguments = _script_named(call.argv)
    scripts = _scripts(project, as_prefix(call.folder))
    if name not in scripts or arguments or re.search(r"[&;#\n]", scripts[name]):
        return ()
    if call.argv[0] in ("npm", "node"):
        return [*call.argv, "--"]
    return [call.argv[0], "run", name]  # `pnpm test` would take them for options of its own


def _script_named(argv: Sequence[str]) -> tuple[str, list[str]]:
    if argv[0] not in _MANAGERS and [*argv[:2]] != ["node", "--run"]:
        return "", []
    words = [word for word in argv[1:] if word not in ("-s", "--silent", "--if-present", "--")]
    if words[:1] in (["run"], ["run-script"], ["--run"]):
        words = words[1:]
    elif argv[0] == "bun":  # `bun test` is a runner
        return "", []
    elsewhere = re.search(
        r" (?:-ws?|--workspaces?|--prefix|--filter)\b", " ".join(argv).split(" -- ")[0]
    )
    return ("", []) if elsewhere or not words else (words[0], words[1:])


def _scripts(project: ProjectFiles, folder: str) -> dict[str, str]:
    scripts = project.table(folder + "package.json", "scripts")
    return {name: text for name, text in scripts.items() if isinstance(text, str)}


def _call(project: ProjectFiles, folder: str, name: str) -> list[str]:
    manager = _manager(project, folder)
    return [manager, name] if name == "test" and manager != "bun" else [manager, "run", name]


def _manager(project: ProjectFiles, folder: str) -> str:
    """The project's own. Where that is not installed, npm runs the same script."""
    for above in folders_above(folder):
        for name, lock in _MANAGERS.items():
            if project.has(above + lock) or project.says(above + "package.json", f'"{name}@'):
                return name if on_path(name) else "npm"
    return "npm"
