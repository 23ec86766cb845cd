"""Add forge's pre-commit, commit-msg and pre-push hooks to this repository.

Hooks that are already there are kept, and run first. Where pre-commit, prek, husky
or lefthook owns the hooks, forge is added to that tool's own file. Where their folder
is tracked or global, this changes nothing and prints what to add. `forge uninstall`
puts everything back.

With --agent, add forge's hooks to that coding agent's settings instead.
"""

import argparse
import shutil
from pathlib import Path

from forge_analyzers.base.config import load_config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import listed
from forge_analyzers.git.repo import Repo, open_repo
from forge_hooks.agents import HOSTS
from forge_hooks.agents.host import load_host
from forge_hooks.agents.settings import install_agent
from forge_hooks.cli.commands import Reply
from forge_hooks.git.adoption import adopt
from forge_hooks.git.editing import Uneditable
from forge_hooks.git.managers import MANAGERS, runs_forge
from forge_hooks.git.owners import HOOKS, KEPT_SUFFIX, find_owner, hooks_folder, manager_commands
from forge_hooks.git.scripts import install, own_script
from forge_hooks.git.snippets import script_line
from forge_hooks.output.terminal import safe

_ALREADY = "This repository's hooks already run forge; nothing was changed."
_NOT_ON_PATH = "The hooks call `git-forge`, which is not on your PATH; add its folder there."
_NOT_OURS = {
    "global": "The global core.hooksPath serves all your repositories",
    "tracked": "The hooks folder is tracked by git",
}


def configure(parser: argparse.ArgumentParser) -> None:
    summary = f"one of {', '.join(HOSTS)}"
    parser.add_argument("--agent", choices=HOSTS, metavar="NAME", help=summary)


def run(args: argparse.Namespace) -> Reply:
    repo = open_repo()
    if args.agent:
        return _for_agent(repo, args.agent)
    folder = hooks_folder(repo)
    owner = find_owner(repo, folder)
    data: dict[str, object] = {"folder": folder, "owner": owner, "snippet": None}
    data |= {"installed": (), "kept": (), "edited": (), "steps": ()}
    if owner in MANAGERS:
        try:
            return _through_manager(repo, folder, owner, data)
        except Uneditable as error:
            why = error.reason
        step = "Merge this into it, giving no key twice, then run the manager's install command"
        texts = {name: add("") for name, add in MANAGERS[owner].additions(repo, folder).items()}
    elif owner:
        why = _NOT_OURS[owner]
        step = "Add each line at the top of the executable sh script named above it"
        texts = {str(Path(folder, hook)): script_line(hook) for hook in HOOKS}
    is_ours = any(own_script(folder, hook) for hook in HOOKS)
    if not is_ours and all(runs_forge(repo, hook) for hook in HOOKS):
        return Reply(data, _ALREADY)
    if owner:
        snippet = "\n\n".join(f"# {safe(name)}\n{text.rstrip()}" for name, text in texts.items())
        text = f"{safe(why)}, so forge changed nothing.\n{step}:\n\n{snippet}"
        return Reply(data | {"snippet": snippet}, text)
    kept = install(repo, Path(folder))
    lines = [f"Installed {', '.join(HOOKS)} in {safe(folder)}"]
    if kept:
        lines.append(f"Kept, and run first: {', '.join(kept)} in {safe(folder)}{KEPT_SUFFIX}")
    return Reply(data | {"installed": HOOKS, "kept": kept}, "\n".join(lines))


def _through_manager(repo: Repo, folder: str, owner: str, data: dict[str, object]) -> Reply:
    before = manager_commands(repo, folder)
    edits, steps = adopt(repo, folder, owner)
    blocks = ["\n".join(map(safe, (f"Added forge to {e.name}:", *e.diff))) for e in edits]
    installed = [hook for hook in manager_commands(repo, folder) if hook not in before]
    lines = [f"Installed the git hook for {listed(installed)}."] if installed else []
    if edits:
        lines.append("Commit this to share it. A teammate without forge is told, and not stopped.")
    if not shutil.which("git-forge"):
        steps.append(_NOT_ON_PATH)
    blocks.append("\n".join((*lines, *map(safe, steps))) or _ALREADY)
    changes = {"installed": installed, "edited": [edit.name for edit in edits], "steps": steps}
    return Reply(data | changes, "\n\n".join(blocks))


def _for_agent(repo: Repo, name: str) -> Reply:
    install_agent(repo, name)
    host = load_host(name)
    lines = [
        f"Added forge's hooks to {host.settings}. They take effect when {host.title} next starts.",
        _about_the_turn(repo.root),
    ]
    if host.if_never_ran:
        lines.append(f"For {host.title} to run them, {host.if_never_ran}.")
    if not shutil.which("git-forge"):
        lines.append(_NOT_ON_PATH)
    return Reply({"agent": name, "settings": host.settings}, "\n".join(lines))


def _about_the_turn(root: str) -> str:
    try:
        if not load_config(root).stop_turn:
            return "The agent's extra turn at a stop is off, since `agent.stop_turn` is false here."
    except (ForgeError, OSError) as error:
        return f"They need forge's configuration mended first: {safe(str(error))}"
    return (
        "When the agent stops with findings open, it gets one extra turn to put them right.\n"
        "To turn that off, set `agent.stop_turn = false` in forge's configuration."
    )
