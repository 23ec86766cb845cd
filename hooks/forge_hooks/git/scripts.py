"""forge's own hook scripts: their text, putting them into a hooks folder, and taking them out.

They are for `sh`, which Git for Windows has too.
"""

import os
import re
import shlex
import shutil
import sys
import zlib
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from forge_analyzers.base.errors import Conflict, ForgeError
from forge_analyzers.base.state import cache_folder
from forge_analyzers.git.repo import Repo
from forge_hooks.git import lfs
from forge_hooks.git.commit import said_file
from forge_hooks.git.owners import HOOKS, KEPT_SUFFIX, path_in_worktree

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
_MADE_BY_FORGE = ".made-by-forge"  # in a hooks folder that did not exist; holds how many were made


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


def install(repo: Repo, folder: Path) -> list[str]:
    """Gives the names of the hooks that were there first, and that still run."""
    for hook in HOOKS:
        _refuse_loss(folder / hook, _kept(folder) / hook)
    _make_folder(folder)
    for hook in HOOKS:
        target = folder / hook
        draft = _draft(target, script_for(hook))
        draft.chmod(0o755)
        if author_of(str(target)) is Author.OTHER:
            _kept(folder).mkdir(exist_ok=True)
            target.replace(_kept(folder) / hook)
        draft.replace(target)
    _exclude(repo, folder, wanted=True)
    return [hook for hook in HOOKS if os.path.lexists(_kept(folder) / hook)]


def uninstall(repo: Repo, folder: Path) -> tuple[list[str], list[str]]:
    """Gives the names of the hooks that were removed, and of those that were put back."""
    places = {hook: _place(folder, hook) for hook in HOOKS}
    for hook, place in places.items():
        _refuse_loss(place, _kept(folder) / hook, installing=False)
    removed = [hook for hook, place in places.items() if author_of(str(place)) is Author.FORGE]
    restored = [hook for hook in HOOKS if os.path.lexists(_kept(folder) / hook)]
    for hook, place in places.items():
        if hook in restored:
            (_kept(folder) / hook).replace(place)
        elif hook in removed:
            place.unlink()
    _exclude(repo, folder, wanted=False)
    shutil.rmtree(cache_folder(repo.common_dir), ignore_errors=True)
    _tidy(repo, folder)
    return removed, restored


def _kept(folder: Path) -> Path:
    return Path(f"{folder}{KEPT_SUFFIX}")


def _place(folder: Path, hook: str) -> Path:
    """A later `pre-commit install` renames forge's script, and goes on running it."""
    legacy = folder / f"{hook}.legacy"
    return legacy if author_of(str(legacy)).is_forge else folder / hook


def _refuse_loss(target: Path, kept: Path, installing: bool = True) -> None:
    author = author_of(str(target))
    if author is Author.FORGE_THEN_EDITED:
        raise Conflict(f"{target} was edited; move your lines to {kept}, delete it and try again")
    if author is not Author.OTHER:
        return
    if os.path.lexists(kept) and not _same_script(target, kept):
        raise Conflict(f"{target} replaced forge's script, and {kept} is older; keep only one")
    for link in target.parent.iterdir() if installing else ():
        if not link.is_symlink() or _points_to(link) != target:
            continue
        moves_along = link.name in HOOKS and str(link.readlink()) == target.name
        if not moves_along:
            raise Conflict(f"{link} links to {target}, which forge would move; make it a copy")


def _same_script(one: Path, other: Path) -> bool:
    return one.is_file() and other.is_file() and one.read_bytes() == other.read_bytes()


def _points_to(link: Path) -> Path:
    return Path(os.path.normpath(link.parent / link.readlink()))


def _draft(target: Path, content: bytes) -> Path:
    """A complete file beside `target`, to be renamed over it."""
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    draft.write_bytes(content)
    return draft


def _make_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        remedy = "run `git config --unset core.hooksPath`, or point it at a folder"
        raise ForgeError("bad-input", f"git looks for hooks in {folder}, not a folder; {remedy}")
    if missing := sum(not path.exists() for path in (folder, *folder.parents)):
        folder.mkdir(parents=True)
        (folder / _MADE_BY_FORGE).write_text(str(missing))


def _tidy(repo: Repo, folder: Path) -> None:
    for link in _kept(folder).glob("*"):
        if link.is_symlink() and _points_to(link) == folder / link.name:
            link.unlink()
    said, marker = Path(said_file(repo)), folder / _MADE_BY_FORGE
    made = [folder, *folder.parents][: int(marker.read_text())] if marker.is_file() else []
    for path in (said, marker):
        with suppress(OSError):
            path.unlink()
    for path in (_kept(folder), said.parent, *made):
        with suppress(OSError):  # whatever is still in it is not ours
            path.rmdir()


def _exclude(repo: Repo, folder: Path, wanted: bool) -> None:
    """Scripts in the working tree name this machine's Python, so they must not be committed."""
    inside = path_in_worktree(repo, str(folder))
    if inside is None:
        return
    literal = re.sub(r"[][*?\\]", r"\\\g<0>", inside)
    names = (*(f"/{name}" for name in (*HOOKS, _MADE_BY_FORGE)), f"{KEPT_SUFFIX}/")
    block = os.fsencode("\n# forge install\n" + "".join(f"/{literal}{name}\n" for name in names))
    path = Path(repo.common_dir, "info", "exclude").resolve()
    old = path.read_bytes() if path.exists() else b""
    if wanted == (block in old):
        return
    path.parent.mkdir(exist_ok=True)
    draft = _draft(path, old + block if wanted else old.replace(block, b""))
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path)
