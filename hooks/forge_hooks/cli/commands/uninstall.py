"""Remove the hooks that `forge install` wrote, and put back those that were there before.

This also takes forge out of the files of pre-commit, prek, husky and lefthook.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from forge_analyzers.base.text import start_of_file
from forge_analyzers.evidence.snapshots import drop_untracked_copies
from forge_analyzers.git.repo import Repo, open_repo
from forge_hooks.agents import HOSTS
from forge_hooks.agents.host import load_host
from forge_hooks.agents.settings import uninstall_agent
from forge_hooks.cli.commands import Reply
from forge_hooks.git import lfs
from forge_hooks.git.adoption import withdraw
from forge_hooks.git.editing.user_file import forget_originals
from forge_hooks.git.managers import runs_forge
from forge_hooks.git.owners import HOOKS, hooks_folder
from forge_hooks.git.scripts import uninstall
from forge_hooks.output.terminal import safe


def configure(parser: argparse.ArgumentParser) -> None:
    summary = "only from this agent's settings"
    parser.add_argument("--agent", choices=HOSTS, metavar="NAME", help=summary)


def run(args: argparse.Namespace) -> Reply:
    repo = open_repo()
    drop_untracked_copies(repo)
    data: dict[str, list[str]] = {"removed": [], "restored": [], "agents": [], "edited": []}
    lines = []
    for name in [args.agent] if args.agent else HOSTS:
        path = load_host(name).settings
        if uninstall_agent(repo, name):
            data["agents"].append(name)
            lines.append(f"Removed forge's hooks from {path}")
        if "forge hook " in start_of_file(str(Path(repo.root, path))):
            lines.append(f"{path} still calls forge in lines that you edited; remove them by hand.")
    lines += () if args.agent else _from_git(repo, data)
    nothing = "`forge install` has written no hooks here; nothing was changed."
    return Reply(data, "\n".join(map(safe, lines)) or nothing)


def _from_git(repo: Repo, data: dict[str, list[str]]) -> Iterator[str]:
    edits, steps = withdraw(repo, hooks_folder(repo))
    data["edited"] = [edit.name for edit in edits]
    yield from [*(f"Took forge out of {name}" for name in data["edited"]), *steps]
    # core.hooksPath may have been set since forge was installed, as husky does.
    for folder in (Path(hooks_folder(repo)), Path(repo.common_dir, "hooks").resolve()):
        for key, hooks in zip(("removed", "restored"), uninstall(repo, folder), strict=True):
            data[key] += hooks
            if hooks:
                yield f"{key.capitalize()} {', '.join(hooks)} in {folder}"
    forget_originals(repo)
    if (edits or data["removed"]) and (warning := lfs.hand_back(repo)):
        yield warning
    if remaining := [hook for hook in HOOKS if runs_forge(repo, hook)]:
        yield f"Your own set-up still calls forge in {', '.join(remaining)}."
