"""husky: one shell script for each hook."""

import os
import re
from functools import partial

from forge_analyzers.base.text import start_of_file
from forge_analyzers.git.repo import Repo
from forge_hooks.git.editing import Uneditable
from forge_hooks.git.editing.user_file import FileRewrite, plan_addition, plan_removal
from forge_hooks.git.owners import HOOKS, path_in_worktree
from forge_hooks.git.snippets import is_only_forge, script_line

# Before version 9, git runs the scripts itself, and each starts by loading husky.
_OLD_START = '#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n'


def additions(repo: Repo, folder: str) -> list[FileRewrite]:
    start = "" if os.path.basename(folder) == "_" else _OLD_START
    return [
        plan_addition(repo, name, partial(_add, hook, name, start), partial(_remove, hook))
        for hook, name in _scripts(repo, folder).items()
    ]


def removals(repo: Repo, folder: str) -> list[FileRewrite]:
    return [
        plan_removal(repo, name, partial(_remove, hook))
        for hook, name in _scripts(repo, folder).items()
        if "forge hook" in start_of_file(os.path.join(repo.root, name))
    ]


def snippet(repo: Repo, folder: str) -> str:
    scripts = _scripts(repo, folder)
    return "\n\n".join(f"# {name}\n{script_line(hook)}" for hook, name in scripts.items())


def _scripts(repo: Repo, folder: str) -> dict[str, str]:
    own = os.path.dirname(folder) if os.path.basename(folder) == "_" else folder
    is_huskys = os.path.basename(own) == ".husky" or os.path.isfile(f"{own}/_/husky.sh")
    inside = (is_huskys and path_in_worktree(repo, own)) or ".husky"
    return {hook: f"{inside}/{hook}" for hook in HOOKS}


def _add(hook: str, name: str, start: str, text: str) -> str:
    """At the top: the end may never be reached, and a last line decides the exit code."""
    lines = (text or start).split("\n")
    if any(f"forge hook {hook}" in line.partition("#")[0] for line in lines):
        return text
    has_interpreter = lines[0].startswith("#!")
    if start and has_interpreter and not re.search(r"\b(ba|da|z|k)?sh\b", lines[0]):
        raise Uneditable(name, "is not a shell script")
    loads_husky = (at + 1 for at, line in enumerate(lines) if re.match(r"\. .*husky\.sh", line))
    lines.insert(next(loads_husky, int(has_interpreter)), script_line(hook))
    return "\n".join(lines)


def _remove(hook: str, text: str, original: str | None) -> str:
    rest = "\n".join(line for line in text.split("\n") if not is_only_forge(line, hook))
    return "" if rest != text and rest == _OLD_START and not original else rest
