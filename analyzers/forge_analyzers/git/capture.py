"""The working tree as a git tree. Its id is the identity of what a run or a task saw."""

import os
from collections.abc import Collection, Mapping
from itertools import accumulate

from forge_analyzers.base.errors import Unmeasurable
from forge_analyzers.base.private_files import is_private_on_disk
from forge_analyzers.git.repo import Repo, nul_separated
from forge_analyzers.git.scratch_index import MAX_UNTRACKED_BYTES, scratch_index, size_of
from forge_analyzers.git.snapshot_store import is_stored, object_sizes, store
from forge_analyzers.lean.saved_reports import holds_report

MAX_UNTRACKED_FILES = 20_000
MAX_COPIED_BYTES = 32 * 1024 * 1024  # of all the files of one snapshot

# What running tests leaves behind. Where these are not ignored, every run would be a new tree.
_BY_PRODUCTS = (
    *("__pycache__/", "*.pyc", ".*_cache/", ".hypothesis/", ".tox/", ".venv/", "*.egg-info/"),
    *("node_modules/", "*.tsbuildinfo", ".nyc_output/", ".gradle/", "*.class"),
    *("**/target/debug/", "**/target/*classes/", "surefire-reports/", "test-results/"),
    *(".coverage", ".coverage.*", "coverage.xml", "htmlcov/", "junit*.xml", "*.log"),
    *("lcov.info", "lcov-report/", "*.lcov"),
)
_MAX_PLACES = 100  # they go on one command line
_UPDATE = ("update-index", "-z", "--add", "--remove", "--replace")
_FOLDER, _SUBMODULE = "040000", "160000"
_MAX_BORROWED = 2000  # objects; more are staged only by a merge or a first commit


def untracked_files(repo: Repo) -> list[str]:
    # Git tries each pattern on every folder that it enters, so it is first asked which to enter.
    listing = ("ls-files", "-z", "--others", "--exclude-standard")
    if not (places := nul_separated(repo.git(*listing, "--directory"))):
        return []
    excluded = [f"--exclude={pattern}" for pattern in _BY_PRODUCTS]
    within = [f":(literal){place}" for place in places] if len(places) <= _MAX_PLACES else []
    paths = nul_separated(repo.git(*listing, *excluded, "--", *within))
    if len(paths) > MAX_UNTRACKED_FILES:
        reason = f"there are over {MAX_UNTRACKED_FILES:,} untracked files"
        raise Unmeasurable(reason, "add their folder to .gitignore")
    return [path for path in paths if not (path.endswith("/") or holds_report(repo.root, path))]


def is_left_out(repo: Repo, path: str) -> bool:
    """Whether no snapshot would hold a file or folder of this name, which need not exist."""
    from pathspec import GitIgnoreSpec

    if not path or repo.git("ls-files", "--", f":(literal){path}"):
        return False
    names = (path, f"{path}/")
    is_by_product = any(map(GitIgnoreSpec.from_lines(_BY_PRODUCTS).match_file, names))
    return is_by_product or bool(repo.ask("check-ignore", "--", *names))


def take_snapshot(repo: Repo, leave_out: Collection[str] = ()) -> str:
    """With nothing uncommitted, this is HEAD's own tree. `leave_out` names untracked files.

    A file that is not copied is there by its id alone, which still tells whether it has changed.
    """
    edited = nul_separated(repo.git("ls-files", "-z", "--modified", "--deleted"))
    sizes = {path: size_of(repo, path) for path in edited}
    for path in untracked_files(repo):
        if path not in leave_out and (size := size_of(repo, path)) <= MAX_UNTRACKED_BYTES:
            sizes[path] = size
    copied = [path for path in _that_fit(sizes) if not is_private_on_disk(repo.root, path)]
    by_id = sizes.keys() - copied
    with scratch_index(repo) as view:
        for paths, options in ((copied, ()), (by_id, ("--info-only",))):
            if names := os.fsencode("".join(f"{path}\0" for path in sorted(paths))):
                store(view, *_UPDATE, *options, "--stdin", stdin=names)
        tree = store(view, "write-tree", "--missing-ok")
    _copy_uncommitted(repo, tree, by_id)
    return tree


def _that_fit(sizes: Mapping[str, int]) -> list[str]:
    """The smallest first, as code is small and data is large."""
    names = sorted(sizes, key=sizes.__getitem__)
    totals = accumulate(sizes[name] for name in names)
    return [name for name, total in zip(names, totals, strict=True) if total <= MAX_COPIED_BYTES]


def _copy_uncommitted(repo: Repo, tree: str, by_id: Collection[str]) -> None:
    """Git writes no object that the repository has, though `git gc` takes one that no commit has.

    So it goes with a file that was staged, once it is staged again.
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
    """Each with git's letter for it: A, D, M or T."""
    fields = nul_separated(repo.git("diff-tree", "-r", "-z", "--name-status", old, new, "--"))
    return dict(zip(fields[1::2], fields[::2], strict=True))
