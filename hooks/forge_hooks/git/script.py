"""The shell script that forge installs as a hook. Git for Windows has a shell for it too."""

import os
import shlex
import sys
import zlib
from enum import Enum, auto

from forge_hooks.git import lfs
from forge_hooks.git.owners import HOOKS, KEPT_SUFFIX

_HEADER = b"#!/bin/sh\n# Written by `forge install`; `forge uninstall` removes it. Checksum: "
_BODY = """\
hooks=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd -P)
kept=$hooks{kept_suffix}
{read_input}
# The hook that was here first keeps its name and its depth, and sees its old neighbours.
if [ -x "$kept/{hook}" ] || [ -L "$kept/{hook}" ]; then
    for path in "$hooks"/* "$hooks"/.[!.]*; do
        name=${{path##*/}}
        case $name in {hook_names} | *.sample) continue ;; esac
        [ ! -e "$path" ] || [ -e "$kept/$name" ] ||
            ln -s "../${{hooks##*/}}/$name" "$kept/$name" 2>/dev/null
    done
    # `find "$0.d"` follows no link, so a hook with such a folder runs beside a copy of it.
    from=$kept
    if [ -d "$hooks/{hook}.d" ] && mkdir "$kept.$$" 2>/dev/null; then
        from=$kept.$$
        trap 'rm -rf "$kept.$$"' EXIT
        trap 'exit 130' INT TERM HUP
        cp -pR "$hooks/{hook}.d" "$from"
        for path in "$kept"/* "$kept"/.[!.]*; do
            [ ! -e "$path" ] || [ -e "$from/${{path##*/}}" ] || ln -s "$path" "$from"
        done
    fi
    [ ! -x "$kept/{hook}" ] || {feed}"$from/{hook}" "$@" || exit
fi
{call_lfs}
# By its full path, as the PATH of a graphical client seldom has forge on it.
python={python}
forge() {{
    if [ -x "$python" ]; then
        "$python" -E -P -c 'try: from forge_hooks.cli import main
except Exception: raise SystemExit(127)
raise SystemExit(main())' "$@"
    elif command -v git-forge >/dev/null; then
        git-forge "$@"
    else
        return 127
    fi
}}

# A reader that has gone, as in `git commit 2>&1 | head -1`, must not kill this script.
trap '' PIPE
{feed}forge hook {hook} -- "$@"
status=$?
# A Python that cannot start exits 1 too, which is not forge's verdict.
[ $status != 1 ] || forge --version >/dev/null 2>&1 || status=127
{leave_complaint}case $status in
    0 | 1 | 130) exit $status ;;
    2) ;;
    *) echo "forge: could not run (exit $status), so nothing was checked;" \\
        "install forge again, then run 'forge install'" >&2 ;;
esac
[ "$FORGE_STRICT" != 1 ]
"""
_CALL_LFS = f"""
# Git LFS cannot install its own hook while this one is here.
if {lfs.IS_IN_USE}; then
    grep -qs 'git.lfs' "$kept/pre-push" || printf %s "${{input%.}}" | git lfs pre-push "$@" || exit
fi
"""
_LEAVE_COMPLAINT = """\
# If forge is missing, commit-msg is about to say so.
if [ $status = 127 ] && [ "$FORGE_STRICT" != 1 ] && [ -x "$hooks/commit-msg" ]; then
    grep -q '^# Written by .forge install' "$hooks/commit-msg" && exit 0
fi
"""


def script_for(hook: str) -> bytes:
    has_input = hook == "pre-push"
    body = os.fsencode(
        _BODY.format(
            hook=hook,
            hook_names=" | ".join(HOOKS),
            call_lfs=_CALL_LFS if has_input else "",
            kept_suffix=KEPT_SUFFIX,
            leave_complaint=_LEAVE_COMPLAINT if hook == "pre-commit" else "",
            python=shlex.quote(sys.executable.replace(os.sep, "/")),
            # The dot keeps the shell from dropping the last line break.
            read_input="input=$(cat; echo .)\n" if has_input else "",
            feed='printf %s "${input%.}" | ' if has_input else "",
        )
    )
    return _signed(body)


class Author(Enum):
    NOBODY = auto()
    FORGE = auto()
    FORGE_THEN_EDITED = auto()
    OTHER = auto()

    @property
    def is_forge(self) -> bool:
        return self in (Author.FORGE, Author.FORGE_THEN_EDITED)


def author_of(path: str) -> Author:
    if not os.path.lexists(path):
        return Author.NOBODY
    if os.path.islink(path) or not os.path.isfile(path):
        return Author.OTHER
    with open(path, "rb") as file:
        content = file.read()
    if not content.startswith(_HEADER):
        return Author.OTHER
    is_intact = content == _signed(content.split(b"\n", 2)[-1])
    return Author.FORGE if is_intact else Author.FORGE_THEN_EDITED


def _signed(body: bytes) -> bytes:
    return b"%s%08x\n%s" % (_HEADER, zlib.crc32(body), body)
