"""The files that a snapshot has by their ids alone. Git refuses a whole diff for one of them."""

import os
from collections.abc import Collection

from forge_analyzers.git.change import FileChange, Status
from forge_analyzers.git.patch_names import quoted
from forge_analyzers.git.repo import Repo, nul_separated
from forge_analyzers.git.scratch_index import SELF_CONTAINED, scratch_index
from forge_analyzers.git.snapshot_store import object_sizes, store

_STATUS: dict[str, Status] = {"A": "added", "D": "deleted"}
_NO_COPY = "forge keeps no copy of it to compare with"


def uncopied_files(
    repo: Repo, command: tuple[str, ...], trees: tuple[str, ...]
) -> list[FileChange]:
    """Those that the diff command lists, whether or not it is their content that differs."""
    fields = nul_separated(repo.git(*command, "-z", "--raw", "--no-abbrev", *trees, "--"))
    listed = []
    for record, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, *ids, status = record[1:].split(" ")
        old_id, new_id = (id if id.strip("0") else None for id in ids)
        if "160000" not in (old_mode, new_mode):  # a submodule's commit is never here
            regular = "120000" not in (old_mode, new_mode)
            how = _STATUS.get(status, "modified")
            listed.append(FileChange(path, None, how, None, None, [], regular, old_id, new_id))
    named = {id for file in listed for id in (file.old_id, file.new_id) if id}
    absent = named - object_sizes(repo, named).keys()
    return [f._replace(unread=_NO_COPY) for f in listed if absent & {f.old_id, f.new_id}]


def without_paths(repo: Repo, tree: str, paths: Collection[str]) -> str:
    with scratch_index(repo) as view:
        store(view, "read-tree", tree)
        unstage(view, paths)
        return store(view, "write-tree", "--missing-ok")


def unstage(view: Repo, paths: Collection[str]) -> None:
    """From a scratch index."""
    names = os.fsencode("".join(f"{path}\0" for path in paths))
    view.git(*SELF_CONTAINED, "update-index", "-z", "--force-remove", "--stdin", stdin=names)


def untouched(repo: Repo, files: list[FileChange]) -> set[str]:
    """The paths of those that the working tree has just as the base does."""
    present = [file for file in files if not file.new_id and file.status == "modified"]
    links = [file for file in present if os.path.islink(os.path.join(repo.root, file.path))]
    plain = [file for file in present if file not in links and file.regular]
    paths = "".join(f"{quoted(file.path)}\n" for file in plain).encode()
    ids = repo.git("hash-object", "--stdin-paths", stdin=paths).decode().split() if plain else []
    for file in links:
        target = os.fsencode(os.readlink(os.path.join(repo.root, file.path)))
        ids.append(repo.git("hash-object", "--stdin", stdin=target).decode().strip())
    return {file.path for file, id in zip(plain + links, ids, strict=True) if id == file.old_id}
