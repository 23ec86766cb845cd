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
from forge_hooks.git.editing import Uneditable
from forge_hooks.git.managers.adoption import MANAGERS, adopt
from forge_hooks.git.owners import (
    HOOKS,
    KEPT_SUFFIX,
    find_owner,
    hooks_folder,
    manager_commands,
    runs_forge,
)
from forge_hooks.git.scripts import author_of, install
from forge_hooks.git.snippets import instructions
from forge_hooks.output.terminal import safe

_ALREADY = "This repository's hooks already run forge; nothing was changed."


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
        return _through_manager(repo, folder, owner, data)
    ours = any(author_of(str(Path(folder, hook))).is_forge for hook in HOOKS)
    if not ours and all(runs_forge(repo, hook) for hook in HOOKS):
        return Reply(data, _ALREADY)
    if owner:
        sentence, snippet = instructions(owner, safe(folder))
        return Reply({**data, "snippet": snippet}, f"{sentence}\n\n{snippet}")
    kept = install(repo, Path(folder))
    lines = [f"Installed {', '.join(HOOKS)} in {safe(folder)}"]
    if kept:
        lines.append(f"Kept, and run first: {', '.join(kept)} in {safe(folder)}{KEPT_SUFFIX}")
    return Reply({**data, "installed": HOOKS, "kept": kept}, "\n".join(lines))


def _through_manager(repo: Repo, folder: str, owner: str, data: dict[str, object]) -> Reply:
    before = manager_commands(repo, folder)
    try:
        edits, steps = adopt(repo, folder, owner)
    except Uneditable as error:
        if all(runs_forge(repo, hook) for hook in HOOKS):
            return Reply(data, _ALREADY)
        snippet = MANAGERS[owner].snippet(repo, folder)
        sentence = f"{safe(error.reason)}, so forge changed nothing."
        step = "Merge this into it, giving no key twice, then run the manager's install command:"
        return Reply({**data, "snippet": snippet}, f"{sentence}\n{step}\n\n{snippet}")
    blocks = ["\n".join(map(safe, (f"Added forge to {e.name}:", *e.diff))) for e in edits]
    installed = [hook for hook in manager_commands(repo, folder) if hook not in before]
    lines = [f"Installed the git hook for {listed(installed)}."] if installed else []
    if edits:
        lines.append("Commit this to share it. A teammate without forge is told, and not stopped.")
    if not shutil.which("git-forge"):
        steps.append("The hooks call `git-forge`, which is not on your PATH; add its folder there.")
    blocks.append("\n".join((*lines, *map(safe, steps))) or _ALREADY)
    changes = {"installed": installed, "edited": [edit.name for edit in edits], "steps": steps}
    return Reply(data | changes, "\n\n".join(blocks))


def _for_agent(repo: Repo, name: str) -> Reply:
    root = repo.root
    install_agent(repo, name)
    path = load_host(name).settings
    when = "when opencode next starts" if name == "opencode" else "in the agent's next conversation"
    lines = [f"Added forge's hooks to {path}. They take effect {when}.", _about_the_turn(root)]
    if name == "codex":
        lines.append("Codex skips them until you trust them in /hooks.")
    if not shutil.which("git-forge"):
        lines.append("They call `git-forge`, which is not on your PATH; add its folder there.")
    return Reply({"agent": name, "settings": path}, "\n".join(lines))


def _about_the_turn(root: str) -> str:
    try:
        is_on = load_config(root).stop_turn
    except (ForgeError, OSError) as error:
        return f"They need forge's configuration mended first: {safe(str(error))}"
    if not is_on:
        return "The agent's extra turn at a stop is off, since `agent.stop_turn` is false here."
    return (
        "When the agent stops with findings open, it gets one extra turn to put them right.\n"
        "To turn that off, set `agent.stop_turn = false` in forge's configuration."
    )
