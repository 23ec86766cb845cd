"""Remove the hooks that `forge install` wrote, and put back those that were there before.

This also takes forge out of the files of pre-commit, prek, husky and lefthook.
"""

import argparse
from pathlib import Path

from forge_analyzers.base.text import start_of_file
from forge_analyzers.evidence.snapshots import drop_untracked_copies
from forge_analyzers.git.repo import open_repo
from forge_hooks.agents import HOSTS
from forge_hooks.agents.host import load_host
from forge_hooks.agents.settings import uninstall_agent
from forge_hooks.cli.commands import Reply
from forge_hooks.git import lfs
from forge_hooks.git.editing.user_file import forget_originals
from forge_hooks.git.managers.adoption import withdraw
from forge_hooks.git.owners import HOOKS, hooks_folder, runs_forge
from forge_hooks.git.scripts import uninstall
from forge_hooks.output.terminal import safe


def configure(parser: argparse.ArgumentParser) -> None:
    summary = "only from this agent's settings"
    parser.add_argument("--agent", choices=HOSTS, metavar="NAME", help=summary)


def run(args: argparse.Namespace) -> Reply:
    repo = open_repo()
    drop_untracked_copies(repo)
    # core.hooksPath may have been set since forge was installed, as husky does.
    folders = dict.fromkeys((Path(hooks_folder(repo)), Path(repo.common_dir, "hooks").resolve()))
    data: dict[str, list[str]] = {"removed": [], "restored": []}
    names = [args.agent] if args.agent else HOSTS
    agents = [name for name in names if uninstall_agent(repo, name)]
    lines = [f"Removed forge's hooks from {load_host(name).settings}" for name in agents]
    edits, steps = ([], []) if args.agent else withdraw(repo, hooks_folder(repo))
    lines += [f"Took forge out of {safe(edit.name)}" for edit in edits] + [*map(safe, steps)]
    for folder in () if args.agent else folders:
        for key, hooks in zip(data, uninstall(repo, folder), strict=True):
            data[key] += hooks
            if hooks:
                lines.append(f"{key.capitalize()} {', '.join(hooks)} in {safe(str(folder))}")
    if not args.agent:
        forget_originals(repo)
        if (edits or data["removed"]) and (warning := lfs.hand_back(repo)):
            lines.append(warning)
    for path in (load_host(name).settings for name in names):
        if "forge hook " in start_of_file(str(Path(repo.root, path))):
            lines.append(
                f"{path} still calls forge, in lines that you edited; remove them by hand."
            )
    lines = lines or ["`forge install` has written no hooks here; nothing was changed."]
    if remaining := [hook for hook in HOOKS if not args.agent and runs_forge(repo, hook)]:
        lines.append(f"Your own set-up still calls forge in {', '.join(remaining)}.")
    return Reply(
        data | {"agents": agents, "edited": [edit.name for edit in edits]}, "\n".join(lines)
    )
