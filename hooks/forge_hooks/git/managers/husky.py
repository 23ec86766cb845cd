"""husky: one shell script for each hook."""

import os
import re
from collections.abc import Callable
from functools import partial

from forge_analyzers.git.repo import Repo
from forge_hooks.git.editing import Uneditable
from forge_hooks.git.owners import HOOKS, path_in_worktree
from forge_hooks.git.snippets import is_only_forge, script_line

# Before version 9, git runs the scripts itself, and each starts by loading husky.
_OLD_START = '#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n'


def files(repo: Repo, folder: str) -> list[str]:
    own = os.path.dirname(folder) if os.path.basename(folder) == "_" else folder
    is_huskys = os.path.basename(own) == ".husky" or os.path.isfile(f"{own}/_/husky.sh")
    inside = (is_huskys and path_in_worktree(repo, own)) or ".husky"
    return [f"{inside}/{hook}" for hook in HOOKS]


def additions(repo: Repo, folder: str) -> dict[str, Callable[[str], str]]:
    start = "" if os.path.basename(folder) == "_" else _OLD_START
    return {name: partial(_add, name, start) for name in files(repo, folder)}


def _add(name: str, start: str, text: str) -> str:
    """At the top: the end may never be reached, and a last line decides the exit code."""
    hook, lines = os.path.basename(name), (text or start).split("\n")
    if any(f"forge hook {hook}" in line.partition("#")[0] for line in lines):
        return text
    has_interpreter = lines[0].startswith("#!")
    if start and has_interpreter and not re.search(r"\b(ba|da|z|k)?sh\b", lines[0]):
        raise Uneditable(name, "is not a shell script")
    loads_husky = (at + 1 for at, line in enumerate(lines) if re.match(r"\. .*husky\.sh", line))
    lines.insert(next(loads_husky, int(has_interpreter)), script_line(hook))
    return "\n".join(lines)


def remove(name: str, text: str, original: str | None) -> str:
    hook = os.path.basename(name)
    rest = "\n".join(line for line in text.split("\n") if not is_only_forge(line, hook))
    return "" if rest != text and rest == _OLD_START and not original else rest
