"""The working tree as a git tree. Its id is the identity of what a run or a task saw."""

import os
import time
from collections.abc import Collection, Iterable

from forge_analyzers.errors import Unmeasurable
from forge_analyzers.git.repo import Repo, also_reading, nul_separated
from forge_analyzers.git.scratch_index import SELF_CONTAINED, scratch_index
from forge_analyzers.saved_reports import holds_report
from forge_analyzers.state import make_folder, objects_folder

MAX_UNTRACKED_FILES = 20_000
MAX_UNTRACKED_BYTES = 20 * 1024 * 1024  # of one file; a larger one is left out

# What running tests leaves behind. Where these are not ignored, every run would be a new tree.
_BY_PRODUCTS = (
    *("__pycache__/", "*.pyc", ".*_cache/", ".hypothesis/", ".tox/", ".venv/", "*.egg-info/"),
    *("node_modules/", "*.tsbuildinfo", ".nyc_output/", ".gradle/", "*.class"),
    *("**/target/debug/", "**/target/*classes/", "surefire-reports/", "test-results/"),
    *(".coverage", ".coverage.*", "coverage.xml", "htmlcov/", "junit*.xml", "*.log"),
    *("lcov.info", "lcov-report/", "*.lcov"),
)
_GRACE_SECONDS = 3600  # another process may be about to record a younger snapshot


def untracked_files(repo: Repo) -> list[str]:
    excluded = [f"--exclude={pattern}" for pattern in _BY_PRODUCTS]
    paths = nul_separated(repo.git("ls-files", "-z", "--others", "--exclude-standard", *excluded))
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
    """With nothing uncommitted, this is HEAD's own tree. `leave_out` names untracked files."""
    paths = nul_separated(repo.git("ls-files", "-z", "--modified", "--deleted"))
    for path in untracked_files(repo):
        size = os.lstat(os.path.join(repo.root, path)).st_size
        if path not in leave_out and size <= MAX_UNTRACKED_BYTES:
            paths.append(path)
    with scratch_index(repo) as view:
        names = os.fsencode("".join(f"{path}\0" for path in paths))
        store(view, "update-index", "-z", "--add", "--remove", "--replace", "--stdin", stdin=names)
        return store(view, "write-tree", "--missing-ok")


def store(repo: Repo, *args: str, stdin: bytes = b"") -> str:
    """Runs a command that writes objects, into forge's own folder."""
    folder = objects_folder(repo.git_dir)
    make_folder(folder)
    env = also_reading(os.path.join(repo.common_dir, "objects")) | {"GIT_OBJECT_DIRECTORY": folder}
    loose = ("-c", "core.safecrlf=false", "-c", "core.bigFileThreshold=2g")
    return repo.git(*SELF_CONTAINED, *loose, *args, stdin=stdin, env=env).decode().strip()


def changed_paths(repo: Repo, old: str, new: str) -> dict[str, str]:
    """Each with git's letter for it: A, D, M or T."""
    fields = nul_separated(repo.git("diff-tree", "-r", "-z", "--name-status", old, new, "--"))
    return dict(zip(fields[1::2], fields[::2], strict=True))


def prune_snapshots(repo: Repo, keep: Iterable[str]) -> None:
    options = ("--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any")
    trees = "".join(f"{tree}\n" for tree in keep).encode()
    wanted = set(repo.git("rev-list", *options, "--stdin", stdin=trees).decode().split())
    for folder, _, names in os.walk(objects_folder(repo.git_dir)):
        for name in names:
            path = os.path.join(folder, name)
            old = os.stat(path).st_mtime < time.time() - _GRACE_SECONDS
            if old and os.path.basename(folder) + name not in wanted:
                os.chmod(path, 0o600)  # Windows will not delete a read-only file
                os.remove(path)
