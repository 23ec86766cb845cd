"""Every file of a commit or of the working tree, by blob id."""

import os
import zlib

from forge_analyzers.base.state import cache_folder, replace_file
from forge_analyzers.git.repo import Repo, nul_separated

# By path. None stands for content that is only in the working tree.
Inventory = dict[str, str | None]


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
    tab = start + _id_length(repo)
    return {entry[tab + 1 :]: entry[start:tab] for entry in entries if entry[1] == "0"}


def worktree_inventory(repo: Repo) -> Inventory:
    """With untracked files, and with those that a sparse checkout leaves out."""
    entries = nul_separated(repo.git("ls-files", "-z", "--stage"))
    start = len("100644 ")
    end = start + _id_length(repo)
    name = end + len(" 0\t")
    files: Inventory = {entry[name:]: entry[start:end] for entry in entries if entry[1] == "0"}
    edited = repo.git("ls-files", "-z", "--modified", "--others", "--exclude-standard")
    for path in nul_separated(edited):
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


def _id_length(repo: Repo) -> int:
    return 40 if repo.object_format == "sha1" else 64
