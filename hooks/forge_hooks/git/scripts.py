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
from pathlib import Path

from forge_analyzers.base.errors import Conflict, ForgeError
from forge_analyzers.base.state import cache_folder, replace_file, state_folder
from forge_analyzers.git.repo import Repo
from forge_hooks.git import lfs
from forge_hooks.git.owners import HOOKS, KEPT_SUFFIX, SCRIPT_HEADER, is_forges, path_in_worktree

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
if {lfs.IN_USE}; then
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
    body = _BODY.format(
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
    return _signed(os.fsencode(body))


def _signed(body: bytes) -> bytes:
    return b"%s%08x\n%s" % (SCRIPT_HEADER.encode(), zlib.crc32(body), body)


def install(repo: Repo, folder: Path) -> list[str]:
    """Gives the names of the hooks that were there first, and that still run."""
    if folder.exists() and not folder.is_dir():
        remedy = "run `git config --unset core.hooksPath`, or point it at a folder"
        raise ForgeError("bad-input", f"git looks for hooks in {folder}, not a folder; {remedy}")
    kept = Path(f"{folder}{KEPT_SUFFIX}")
    moving = [
        folder / h for h in HOOKS if os.path.lexists(folder / h) and not is_forges(folder / h)
    ]
    for hook in HOOKS:
        _refuse_loss(folder / hook, kept / hook)
    for link in filter(Path.is_symlink, folder.glob("*")):
        moves_along = link in moving and str(link.readlink()) in HOOKS
        if (target := _points_to(link)) in moving and not moves_along:
            raise Conflict(f"{link} links to {target}, which forge would move; make it a copy")
    if missing := sum(not path.exists() for path in (folder, *folder.parents)):
        replace_file(str(folder / _MADE_BY_FORGE), b"%d" % missing)
    for path in moving:
        kept.mkdir(exist_ok=True)
        path.replace(kept / path.name)
    for hook in HOOKS:
        replace_file(str(folder / hook), script_for(hook))
        (folder / hook).chmod(0o755)
    _exclude(repo, folder, wanted=True)
    return [hook for hook in HOOKS if os.path.lexists(kept / hook)]


def uninstall(repo: Repo, folder: Path) -> tuple[list[str], list[str]]:
    """Gives the names of the hooks that were removed, and of those that were put back."""
    kept, marker = Path(f"{folder}{KEPT_SUFFIX}"), folder / _MADE_BY_FORGE
    places = {hook: own_script(str(folder), hook) or folder / hook for hook in HOOKS}
    for hook, place in places.items():
        _refuse_loss(place, kept / hook)
    removed = [hook for hook, place in places.items() if is_forges(place)]
    restored = [hook for hook in HOOKS if os.path.lexists(kept / hook)]
    for hook, place in places.items():
        if hook in restored:
            (kept / hook).replace(place)
        elif hook in removed:
            place.unlink()
    _exclude(repo, folder, wanted=False)
    shutil.rmtree(cache_folder(repo.common_dir), ignore_errors=True)
    for link in filter(Path.is_symlink, kept.glob("*")):
        if _points_to(link) == folder / link.name:
            link.unlink()
    made = [folder, *folder.parents][: int(marker.read_text())] if marker.is_file() else []
    if made:
        marker.unlink()
    for path in (kept, Path(state_folder(repo.git_dir)), *made):
        with suppress(OSError):  # whatever is still in it is not ours
            path.rmdir()
    return removed, restored


def own_script(folder: str, hook: str) -> Path | None:
    """A later `pre-commit install` renames forge's script, and goes on running it."""
    return next(filter(is_forges, (Path(folder, f"{hook}.legacy"), Path(folder, hook))), None)


def _refuse_loss(target: Path, kept: Path) -> None:
    content = target.read_bytes() if target.is_file() else None
    is_same = kept.is_file() and kept.read_bytes() == content
    if content and is_forges(target):
        if content != _signed(content.split(b"\n", 2)[-1]):
            remedy = f"move your lines to {kept}, delete it and try again"
            raise Conflict(f"{target} was edited; {remedy}")
    elif os.path.lexists(target) and os.path.lexists(kept) and not is_same:
        raise Conflict(f"{target} replaced forge's script, and {kept} is older; keep only one")


def _points_to(link: Path) -> Path:
    return Path(os.path.normpath(link.parent / link.readlink()))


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
    if wanted != (block in old):
        replace_file(str(path), old + block if wanted else old.replace(block, b""))
