"""The shell lines through which other people's hooks call forge.

They say `git-forge`, because `forge` may be Foundry's. A teammate without it can still commit.
"""

import re

# Git's lines can be read only once, and the rest of the script may want them too.
_SHARE_INPUT = 'refs=$(mktemp); cat >"$refs"; exec <"$refs" 9<"$refs"; rm -f "$refs"; '
# The comment also swallows the carriage return in a script with CRLF line ends.
_SIGNATURE = " # added by `forge install`"


def whole_command(hook: str, message_file: str) -> str:
    """For a shell of its own. It has no double quote, as lefthook on Windows cannot pass one."""
    call = _call(hook, message_file)
    missing = "echo forge is not on PATH >&2; test x$FORGE_STRICT != x1"
    return f"command -v git-forge >/dev/null && exec {call}; {missing}"


def script_line(hook: str) -> str:
    """For the top of a script that goes on afterwards."""
    call = _call(hook, '"$1"')
    return _guarded(f"{_SHARE_INPUT}{call} <&9" if hook == "pre-push" else call) + _SIGNATURE


def is_only_forge(command: str, hook: str) -> bool:
    """Whether forge wrote it, or it is the call with no more than forge's guard around it."""
    command = " ".join(command.split())
    known = (script_line(hook), _guarded(_call(hook, '"$1"')))
    bare = rf"""(git-)?forge hook {hook}( ["']?(\$1|\$@|\{{1\}})["']?)?"""
    return command in known or bool(re.fullmatch(bare, command))


def _call(hook: str, message_file: str) -> str:
    return f"git-forge hook {hook}" + (f" {message_file}" if hook == "commit-msg" else "")


def _guarded(call: str) -> str:
    missing = 'echo "forge is not on PATH" >&2; [ "$FORGE_STRICT" != 1 ] || exit'
    return f"if command -v git-forge >/dev/null; then {call} || exit; else {missing}; fi"
