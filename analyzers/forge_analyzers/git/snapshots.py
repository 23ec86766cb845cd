"""The working tree as a git tree, whose id names what a run or a task saw.

When HEAD moves to other people's work, a snapshot is carried along with it.
"""

import os
import re
import zlib
from collections.abc import Collection, Mapping
from itertools import accumulate
from typing import NamedTuple

from forge_analyzers.base.errors import Unmeasurable
from forge_analyzers.base.names import Names
from forge_analyzers.base.redaction import is_private_on_disk
from forge_analyzers.git.files import blob_id, merge_contents, read_blobs, read_file
from forge_analyzers.git.location import locate
from forge_analyzers.git.repo import (
    Repo,
    limited_to,
    nul_joined,
    nul_separated,
    scratch_index,
)
from forge_analyzers.git.saved_reports import holds_report
from forge_analyzers.git.snapshot_store import is_stored, object_sizes, store
from forge_analyzers.git.status import MAX_UNTRACKED_BYTES, size_of, worktree_status

MAX_UNTRACKED_FILES = 20_000
MAX_COPIED_BYTES = 32 * 1024 * 1024  # of all the files of one snapshot

# What running tests leaves behind. Where these are not ignored, every run would be a new tree.
BY_PRODUCT_FOLDERS = (
    *("__pycache__/", ".*_cache/", ".hypothesis/", ".tox/", ".venv/", "*.egg-info/", "htmlcov/"),
    *("node_modules/", ".nyc_output/", ".gradle/", "lcov-report/"),
    *("**/target/debug/", "**/target/*classes/", "surefire-reports/", "test-results/"),
)
_BY_PRODUCTS = (
    *BY_PRODUCT_FOLDERS,
    "*.pyc",
    "*.class",
    "*.tsbuildinfo",
    ".coverage",
    ".coverage.*",
)
# These may also be what a test reads.
_LOGS = Names("*.log junit*.xml coverage.xml lcov.info *.lcov")
_TEST_DATA = r"(?:^|/)(?:_*fixtures_*|testdata|(?:tests?|spec)/(?:.+/)?(?:data|resources))/"
_NOT_CODE = ("log", "xml", "md", "ini", "yml", "yaml", "json", "sh")
_TEST_FILES = (":(icase)*test*", ":(icase)*spec*", *(f":!*.{end}" for end in _NOT_CODE))
_UPDATE = ("update-index", "-z", "--add", "--remove", "--replace")
_FOLDER, _SUBMODULE = "040000", "160000"
_MAX_BORROWED = 2000  # objects; more are staged only by a merge or a first commit

_MAX_REFLOG_ENTRIES = 2000
_WINDOW = 3  # entries that make a position in the reflog unmistakable
_OWN_WORK = ("commit:", "commit (amend)", "commit (initial)", "revert:")


def untracked_files(repo: Repo) -> list[str]:
    """Those that belong in a snapshot: no by-product of a run, and no report of forge's own."""
    if not (paths := worktree_status(repo).untracked):
        return []
    listing = ("ls-files", "-z", "--others", "--exclude-standard")
    excluded = [f"--exclude={pattern}" for pattern in _BY_PRODUCTS]
    paths = nul_separated(repo.git(*listing, *excluded, "--", *limited_to(paths)))
    if len(paths) > MAX_UNTRACKED_FILES:
        reason = f"there are over {MAX_UNTRACKED_FILES:,} untracked files"
        raise Unmeasurable(reason, "add their folder to .gitignore")
    paths = [path for path in paths if not (path.endswith("/") or holds_report(repo.root, path))]
    return [path for path in paths if not _is_a_log(repo, path)]


def _is_a_log(repo: Repo, path: str) -> bool:
    """By its name, unless it lies among the tests' data, or a test names it."""
    name = path.rpartition("/")[2]
    if name not in _LOGS or re.search(_TEST_DATA, path):
        return False
    return not repo.ask("grep", "--untracked", "-lIF", "-e", name, "--", *_TEST_FILES)


def is_left_out(repo: Repo, path: str) -> bool:
    """Whether no snapshot would hold a file or folder of this name, which need not exist."""
    from pathspec import GitIgnoreSpec

    if not path or repo.git("ls-files", "--", f":(literal){path}"):
        return False
    names = (path, f"{path}/")
    is_by_product = any(map(GitIgnoreSpec.from_lines(_BY_PRODUCTS).match_file, names))
    return is_by_product or _is_a_log(repo, path) or bool(repo.ask("check-ignore", "--", *names))


def take_snapshot(repo: Repo, leave_out: Collection[str] = ()) -> str:
    """The working tree's id, without the untracked files in `leave_out`.

    With nothing uncommitted, that is HEAD's own tree.
    A file that is not copied is there by its id alone, which still tells whether it has changed.
    """
    status = worktree_status(repo)
    submodules = _edited_submodules(repo)
    is_clean = not (status.staged or status.edited or status.untracked or submodules)
    if is_clean and (tree := repo.resolve("HEAD", "tree")):
        return tree
    sizes = {path: size_of(repo, path) for path in status.edited}
    for path in untracked_files(repo._replace(status=status)):
        if path not in leave_out and (size := size_of(repo, path)) <= MAX_UNTRACKED_BYTES:
            sizes[path] = size
    copied = [path for path in _that_fit(sizes) if not is_private_on_disk(repo.root, path)]
    by_id = sizes.keys() - copied
    with scratch_index(repo) as view:
        for paths, options in ((copied, ()), (by_id, ("--info-only",))):
            if names := nul_joined(sorted(paths)):
                store(view, *_UPDATE, *options, "--stdin", stdin=names)
        for path, id in submodules.items():
            store(view, "update-index", "--cacheinfo", _SUBMODULE, id, path)
        tree = store(view, "write-tree", "--missing-ok")
    _copy_uncommitted(repo, tree, by_id)
    return tree


def _edited_submodules(repo: Repo) -> dict[str, str]:
    """Those with uncommitted edits, each with an id that stands for its commit and the edits."""
    if not os.path.exists(os.path.join(repo.root, ".gitmodules")):
        return {}
    entries, ids = nul_separated(repo.git("ls-files", "-z", "--stage")), {}
    for path in (entry.partition("\t")[2] for entry in entries if entry.startswith(_SUBMODULE)):
        where = locate(os.path.join(repo.root, path))
        if where is None or where.git_dir == repo.git_dir:  # it is not checked out
            continue
        index = os.path.join(where.git_dir, "index")
        inner = Repo(where.root, where.git_dir, where.common_dir, index, repo.object_format)
        status = worktree_status(inner)
        edited = {*status.staged, *status.edited, *untracked_files(inner._replace(status=status))}
        state = {p: blob_id(repo, read_file(inner, p, MAX_UNTRACKED_BYTES) or b"") for p in edited}
        if state := state | _edited_submodules(inner):
            ids[path] = blob_id(
                repo, ascii((inner.resolve("HEAD"), sorted(state.items()))).encode()
            )
    return ids


def _that_fit(sizes: Mapping[str, int]) -> list[str]:
    """The names that fit one snapshot, smallest first, as code is small and data is large."""
    names = sorted(sizes, key=sizes.__getitem__)
    totals = accumulate(sizes[name] for name in names)
    return [name for name, total in zip(names, totals, strict=True) if total <= MAX_COPIED_BYTES]


def _copy_uncommitted(repo: Repo, tree: str, by_id: Collection[str]) -> None:
    """Copies into the store the objects of `tree` that only the repository's index holds.

    Git does not write an object that the repository has, but `git gc` removes it once it is no
    longer staged.
    """
    listing = ("diff-tree", "-r", "-t", "-z", "--raw", "--no-abbrev")
    differences = repo.ask(*listing, "HEAD", tree, "--")
    if differences is None:
        differences = os.fsdecode(repo.git(*listing, repo.empty_tree(), tree, "--"))
    fields = differences.split("\0")[:-1]
    paths = {tree: ""} if fields else {}
    for record, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, id, status = record.split(" ")
        if status != "D" and mode != _SUBMODULE and (mode == _FOLDER or path not in by_id):
            paths[id] = "" if mode == _FOLDER else path
    borrowed = [id for id in paths if not is_stored(repo, id)]
    if 0 < len(borrowed) <= _MAX_BORROWED:
        borrowed = [id for id in borrowed if not is_private_on_disk(repo.root, paths[id])]
        wanted = "".join(f"{id}\n" for id in _that_fit(object_sizes(repo, borrowed))).encode()
        pack = repo.git("pack-objects", "-q", "--stdout", "--window=0", stdin=wanted)
        store(repo, "unpack-objects", "-q", stdin=pack, is_copy=True)


def changed_paths(repo: Repo, old: str, new: str) -> dict[str, str]:
    """The paths that differ between two trees, each with git's letter for it: A, D, M or T."""
    fields = nul_separated(repo.git("diff-tree", "-r", "-z", "--name-status", old, new, "--"))
    return dict(zip(fields[1::2], fields[::2], strict=True))


class Moves(NamedTuple):
    arrivals: list[tuple[str, str]]  # from and to, where other work came in: a pull, a rebase
    committed: bool


def reflog_position(repo: Repo) -> str:
    return _position(_reflog(repo, _WINDOW))


def moves_since(
    repo: Repo, position: str, start: str | None, head: str, own_branches: Collection[str | None]
) -> Moves:
    entries = _reflog(repo, _MAX_REFLOG_ENTRIES)
    places = (n for n in range(len(entries) + 1) if _position(entries[n : n + _WINDOW]) == position)
    newer = entries[: next(places, 0)]
    if not newer:  # no reflog tells whose work it is
        return Moves([(start, head)] if start else [], committed=False)
    arrivals: list[tuple[str, str]] = []
    here, committed, rebasing, away = start, False, False, False
    for entry in reversed(newer):
        commit, _, action = entry.split(" ", 2)
        verb = action.partition(":")[0]
        rebasing = "(start)" in verb or (rebasing and not ("(finish)" in verb or "(abort)" in verb))
        if verb == "checkout":
            away = action.rpartition(" to ")[2] not in own_branches
        if action.startswith(_OWN_WORK) and not (rebasing or away):
            committed = True
        elif here and here != commit and not (verb == "reset" and is_ancestor(repo, commit, here)):
            # The steps of a rebase are one move, whose two ends both hold the task's commits.
            joined = arrivals.pop()[0] if arrivals and arrivals[-1][1] == here else here
            arrivals.append((joined, commit))
        here = commit
    return Moves([(old, new) for old, new in arrivals if old != new], committed)


def is_ancestor(repo: Repo, commit: str, of: str) -> bool:
    return repo.ask("merge-base", "--is-ancestor", commit, of) is not None


def carry(repo: Repo, snapshot: str, old: str, new: str) -> str:
    """The snapshot with the changes from `old` to `new`, which win where the two collide."""
    with scratch_index(repo) as view:
        store(view, "read-tree", "--empty")
        store(view, "read-tree", "-i", "-m", "--aggressive", old, snapshot, new)
        stages: dict[str, dict[str, tuple[str, str]]] = {}
        for entry in nul_separated(view.git("ls-files", "-z", "--unmerged")):
            about, path = entry.split("\t", 1)
            mode, blob, stage = about.split()
            stages.setdefault(path, {})[stage] = (mode, blob)
        entries = []
        for path, sides in stages.items():
            entries.append(f"0 {'0' * len(new)}\t{path}\0")
            if "3" in sides:
                entries.append(f"{sides['3'][0]} {_merged(view, sides)}\t{path}\0")
        store(view, "update-index", "-z", "--index-info", stdin=os.fsencode("".join(entries)))
        return store(view, "write-tree", "--missing-ok")


def with_files_of(repo: Repo, snapshot: str, source: str, paths: Collection[str]) -> str:
    """The snapshot, with these paths as the tree `source` has or lacks them."""
    fields = nul_separated(repo.git("diff-tree", "-r", "-z", "--no-abbrev", snapshot, source, "--"))
    entries = []
    for record, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, id, _ = record.split(" ")
        entries += [f"{mode} {id}\t{path}"] if path in paths else []
    with scratch_index(repo) as view:
        store(view, "read-tree", snapshot)
        store(view, "update-index", "-z", "--index-info", stdin=nul_joined(entries))
        return store(view, "write-tree", "--missing-ok")


def _merged(view: Repo, sides: dict[str, tuple[str, str]]) -> str:
    """The merged blob's id. Stage 1 is the common blob, 2 the snapshot's and 3 the new one."""
    contents = read_blobs(view, [sides[stage][1] for stage in "213" if stage in sides])
    texts = [content for content in contents if content is not None and b"\0" not in content]
    if len(texts) < 3:
        return sides["3"][1]
    merged = merge_contents(view, texts[0], texts[1], texts[2], "--theirs")
    return store(view, "hash-object", "-w", "--stdin", stdin=merged)


def _reflog(repo: Repo, limit: int) -> list[str]:
    """Newest first: the commit, when, and what was done."""
    options = ("--no-show-signature", "--no-color", "--date=unix", "--format=%H %gd %gs")
    listing = repo.ask("log", "--walk-reflogs", *options, f"--max-count={limit}", "HEAD", "--")
    return listing.split("\n") if listing else []


def _position(entries: list[str]) -> str:
    return f"{zlib.crc32(os.fsencode(chr(0).join(entries))):08x}"
