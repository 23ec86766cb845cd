"""The files of a revision or of the working tree: their names, their content, and searches."""

import os
import posixpath
import subprocess
import zlib
from collections.abc import Iterable, Iterator, Sequence

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.state import cache_folder, replace_file
from forge_analyzers.base.text import decode
from forge_analyzers.git.change import Change, FileChange
from forge_analyzers.git.repo import GitError, Repo, is_inside, nul_separated
from forge_analyzers.git.status import too_large, worktree_status

MAX_FILE_BYTES = 1024 * 1024

# By path. None stands for content that is only in the working tree.
Inventory = dict[str, str | None]

_MAX_FOLDERS = 100  # they go on one command line

_MAX_OUTPUT_BYTES = 2 * 1024 * 1024
_PLAIN_OUTPUT = ("-z", "-I", "--no-color", "--no-line-number", "--no-column")
_FATAL = 128


def read_blobs(
    repo: Repo, names: Iterable[str], limit: int = MAX_FILE_BYTES, cut: bool = False
) -> Iterator[bytes | None]:
    """The content of each id or `REV:path` in turn; None where there is no such blob.

    A blob over the limit is None too, unless it may be `cut` short.
    """
    with repo.start("cat-file", "--batch", stderr=subprocess.DEVNULL) as process:
        assert process.stdin is not None and process.stdout is not None
        for name in names:
            if "\n" in name:  # git would answer twice, and each later answer would be one off
                yield None
                continue
            process.stdin.write(os.fsencode(name) + b"\n")
            process.stdin.flush()
            header = process.stdout.readline().split()
            if not header:
                remedy = "run `git fsck`; in a partial clone, check that its remote can be reached"
                raise ForgeError("git-failed", f"git cannot read the object {name}; {remedy}")
            if len(header) != 3 or not header[2].isdigit():
                yield None
                continue
            size = int(header[2])
            content = process.stdout.read(min(size, limit))
            for left in range(size + 1 - len(content), 0, -MAX_FILE_BYTES):
                process.stdout.read(min(left, MAX_FILE_BYTES))
            yield content if header[1] == b"blob" and (cut or size <= limit) else None


def read_file(repo: Repo, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """A regular file of the working tree; None if it is anything else, or over the size limit."""
    location = os.path.join(repo.root, path)
    if not (is_reached_directly(repo.root, path) and os.path.isfile(location)):
        return None
    try:
        with open(location, "rb") as file:
            content = file.read(limit + 1)
    except OSError:
        return None
    return content if len(content) <= limit else None


def is_reached_directly(root: str, path: str) -> bool:
    """Whether a path stays inside the working tree, and passes through no symlink."""
    location = os.path.normpath(os.path.join(os.path.realpath(root), path))
    is_direct = os.path.normcase(os.path.realpath(location)) == os.path.normcase(location)
    return is_direct and is_inside(path)


def merge_contents(repo: Repo, ours: bytes, base: bytes, theirs: bytes, *options: str) -> bytes:
    """Both sides' edits to `base`. Raises `GitError` for a conflict, or for what is not text."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="forge-") as folder:
        paths = [os.path.join(folder, name) for name in ("ours", "base", "theirs")]
        for path, content in zip(paths, (ours, base, theirs), strict=True):
            with open(path, "wb") as file:
                file.write(content)
        return repo.git("merge-file", "--stdout", "--quiet", *options, *paths)


def with_texts(
    repo: Repo, files: list[FileChange], limit: int = MAX_FILE_BYTES
) -> list[FileChange]:
    """The same files with both sides' texts."""
    readable = [file for file in files if file.regular and not file.unread]
    ids = list({id for file in readable for id in (file.old_id, file.new_id) if id})
    blobs = dict(zip(ids, read_blobs(repo, ids, limit), strict=True)) if ids else {}

    def loaded(file: FileChange) -> FileChange:
        if not file.regular or file.unread:
            return file
        old = blobs[file.old_id] if file.old_id else b""
        if file.status == "deleted":
            new: bytes | None = b""
        else:
            new = blobs[file.new_id] if file.new_id else read_file(repo, file.path, limit)
        return file._replace(old_text=as_text(old), new_text=as_text(new))

    return [loaded(file) for file in files]


def as_text(content: bytes | None) -> str | None:
    """None for binary content."""
    text = None if content is None else decode(content)
    return None if text is None or "\0" in text else text


def tree_inventory(repo: Repo, revision: str) -> Inventory:
    """Regular files only. `revision` is an object's id, so the last listing can be kept."""
    kept = os.path.join(cache_folder(repo.common_dir), "tree")
    try:
        with open(kept, "rb") as file:
            content = file.read()
    except OSError:
        content = b""
    heading, _, listing = content.partition(b"\n")
    if heading != _heading(revision, listing):
        listing = repo.git("ls-tree", "-r", "-z", revision)
        try:
            replace_file(kept, _heading(revision, listing) + b"\n" + listing)
        except OSError:
            pass
    entries = nul_separated(listing)
    start = len("100644 blob ")
    tab = start + repo.id_length
    return {entry[tab + 1 :]: entry[start:tab] for entry in entries if entry[1] == "0"}


def worktree_inventory(repo: Repo) -> Inventory:
    """With untracked files, and with those that a sparse checkout leaves out."""
    entries = nul_separated(repo.git("ls-files", "-z", "--stage"))
    start = len("100644 ")
    end = start + repo.id_length
    name = end + len(" 0\t")
    files: Inventory = {entry[name:]: entry[start:end] for entry in entries if entry[1] == "0"}
    status = worktree_status(repo)
    for path in (*status.untracked, *status.edited):
        if os.path.isfile(os.path.join(repo.root, path)):
            files[path] = None
        else:
            files.pop(path, None)
    return files


def blob_id(repo: Repo, content: bytes) -> str:
    import hashlib

    return hashlib.new(repo.object_format, b"blob %d\0%b" % (len(content), content)).hexdigest()


def _heading(revision: str, listing: bytes) -> bytes:
    return f"{revision} {zlib.crc32(listing)}".encode()


def read_neighbours(repo: Repo | None, change: Change) -> frozenset[str]:
    """The base's files and folders at the root and beside each new path. Empty where unknown."""
    arrived = [file.path for file in change.files if file.status in ("added", "renamed")]
    if not (repo and change.base.rev and arrived):
        return frozenset()
    folders = sorted({posixpath.dirname(path) + "/" for path in arrived if "/" in path}, key=len)
    listing = ("ls-tree", "-z", "-t", "--name-only", change.base.rev, "--", ".")
    output = repo.git(*listing, *folders[:_MAX_FOLDERS], env={"GIT_LITERAL_PATHSPECS": "1"})
    return frozenset(nul_separated(output))


def tree_paths(repo: Repo, rev: str) -> list[str]:
    return nul_separated(repo.git("ls-tree", "-r", "-z", "--name-only", rev))


def tracked_paths(repo: Repo) -> list[str]:
    """From the index alone, and so quick in any repository."""
    return nul_separated(repo.git("ls-files", "-z"))


def worktree_paths(repo: Repo) -> list[str]:
    """Tracked or not, without those that are ignored."""
    return nul_separated(repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))


def search(repo: Repo, rev: str, pattern: str, endings: Iterable[str]) -> list[tuple[str, str]]:
    """Path and text of the first few megabytes of matching lines, in files with these endings.

    The pattern has to mean the same to Perl and to POSIX: not every git has the faster engine.
    """
    rest = (*_PLAIN_OUTPUT, "--no-recurse-submodules", "-f", "-", rev, "--")
    globs = [f"*{ending}" for ending in endings]
    env = {"GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
    for engine in ("-P", "-E"):
        with repo.start("grep", engine, *rest, *globs, env=env, stderr=subprocess.DEVNULL) as git:
            assert git.stdin is not None and git.stdout is not None
            git.stdin.write(pattern.encode())
            git.stdin.close()
            output = git.stdout.read(_MAX_OUTPUT_BYTES)
            if len(output) == _MAX_OUTPUT_BYTES:
                git.kill()
        if output or git.returncode != _FATAL:
            break
    records = (line.partition(b"\0") for line in output.split(b"\n"))
    return [(os.fsdecode(name)[len(rev) + 1 :], decode(text)) for name, _, text in records if text]


def count_files(repo: Repo, rev: str, query: Sequence[str], globs: Sequence[str] = ()) -> int:
    """How many of a revision's files match. `query` has options of `git grep`."""
    plain = ("-l", "-z", "-I", "--no-color", "--no-recurse-submodules")
    try:
        listing = repo.git(
            "grep", *plain, *query, rev, "--", *globs, env={"GIT_NO_LAZY_FETCH": "1"}
        )
    except GitError:  # also its way to say "none"
        return 0
    return listing.count(b"\0")


def files_with(repo: Repo, texts: Iterable[str], *options: str) -> list[str]:
    """The working tree's files that have one of the texts. `options` are those of `git grep`."""
    patterns = "".join(f"{text}\n" for text in texts).encode(errors="replace")
    plain = ("-l", "-z", "-I", "-F", "--no-color", "--untracked", "--no-recurse-submodules")
    if not patterns:
        return []
    huge = too_large(repo, worktree_status(repo).untracked)
    unread = [f":(exclude,literal){path}" for path in huge]
    try:
        listing = repo.git("grep", *plain, *options, "-f", "-", "--", *unread, stdin=patterns)
    except GitError:  # also its way to say "none"
        return []
    return nul_separated(listing)
