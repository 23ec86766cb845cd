"""The shell lines through which other people's hooks call forge.

They say `git-forge`, because `forge` may be Foundry's. A teammate without it can still commit.
"""

import os
import re

from forge_hooks.git.owners import HOOKS, Owner

_REASONS = {
    "global": "The global core.hooksPath serves all your repositories",
    "tracked": "The hooks folder is tracked by git",
}
# Git's lines can be read only once, and the rest of the script may want them too.
_SHARE_INPUT = 'refs=$(mktemp); cat >"$refs"; exec <"$refs" 9<"$refs"; rm -f "$refs"; '
# The comment also swallows the carriage return in a script with CRLF line ends.
_SIGNATURE = " # added by `forge install`"


def instructions(owner: Owner, folder: str) -> tuple[str, str]:
    """For a folder that forge does not write to: a sentence that says why, and what to paste."""
    step = "Add each line to the executable sh script named above it"
    lines = (f"# {os.path.join(folder, hook)}\n{pasted_line(hook)}" for hook in HOOKS)
    return f"{_REASONS[owner]}, so forge changed nothing.\n{step}:", "\n\n".join(lines)


def whole_command(hook: str, message_file: str) -> str:
    """For a shell of its own. It has no double quote, as lefthook on Windows cannot pass one."""
    call = _call(hook, message_file)
    missing = "echo forge is not on PATH >&2; test x$FORGE_STRICT != x1"
    return f"command -v git-forge >/dev/null && exec {call}; {missing}"


def script_line(hook: str) -> str:
    """For the top of a script that goes on afterwards."""
    call = _call(hook, '"$1"')
    return _guarded(f"{_SHARE_INPUT}{call} <&9" if hook == "pre-push" else call) + _SIGNATURE


def pasted_line(hook: str) -> str:
    return _guarded(_call(hook, '"$1"'))


def is_only_forge(command: str, hook: str) -> bool:
    """Whether forge wrote it or gave it to be pasted, or it is the bare call."""
    command = " ".join(command.split())
    known = (script_line(hook), pasted_line(hook))
    bare = rf"""(git-)?forge hook {hook}( ["']?(\$1|\$@|\{{1\}})["']?)?"""
    return command in known or bool(re.fullmatch(bare, command))


def _call(hook: str, message_file: str) -> str:
    return f"git-forge hook {hook}" + (f" {message_file}" if hook == "commit-msg" else "")


def _guarded(call: str) -> str:
    missing = 'echo "forge is not on PATH" >&2; [ "$FORGE_STRICT" != 1 ] || exit'
    return f"if command -v git-forge >/dev/null; then {call} || exit; else {missing}; fi"
