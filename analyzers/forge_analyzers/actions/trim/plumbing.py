"""What a trim asks of git: the base's files as they would be checked out, a merge, a patch."""

import os
import stat
import tempfile

from forge_analyzers.actions.trim.disk import Content, Rewrite
from forge_analyzers.git.repo import GitError, Repo, nul_separated, quoted, scratch_index
from forge_analyzers.git.snapshot_store import store

_CONVERSIONS = ("filter", "ident", "working-tree-encoding")


def tracks_modes(repo: Repo) -> bool:
    """False on a file system that has no executable bit."""
    return repo.ask("config", "--type=bool", "core.fileMode") != "false"


def executables(repo: Repo, rev: str) -> set[str]:
    entries = nul_separated(repo.git("ls-tree", "-r", "-z", rev))
    return {entry.partition("\t")[2] for entry in entries if entry.startswith("100755")}


def checked_out(repo: Repo, blob: str, path: str) -> bytes:
    return repo.git("cat-file", "--filters", f"--path={path}", blob)


def with_attribute(repo: Repo, paths: list[str], *names: str) -> set[str]:
    listing = os.fsencode("".join(f"{path}\0" for path in paths))
    fields = nul_separated(repo.git("check-attr", "-z", "--stdin", *names, stdin=listing))
    values = zip(fields[::3], fields[2::3], strict=True)
    return {path for path, value in values if value not in ("unspecified", "unset")}


def merged(repo: Repo, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' edits to `base`. None where they touch the same lines, or it is not text."""
    if ours in (base, theirs):
        return theirs
    with tempfile.TemporaryDirectory(prefix="forge-") as folder:
        paths = [os.path.join(folder, name) for name in ("ours", "base", "theirs")]
        for path, data in zip(paths, (ours, base, theirs), strict=True):
            with open(path, "wb") as file:
                file.write(data)
        try:
            return repo.git("merge-file", "--stdout", "--quiet", *paths)
        except GitError:
            return None


def patch_of(repo: Repo, edits: list[Rewrite]) -> bytes:
    """From the trimmed files to the present ones."""
    if not edits:
        return b""
    # `git apply` runs a file through these conversions first, but it respects a patch's own CRLFs.
    converted = with_attribute(repo, [edit.path for edit in edits], *_CONVERSIONS)
    trimmed = _tree(repo, {edit.path: edit.after for edit in edits if edit.after}, converted)
    present = _tree(repo, {edit.path: edit.before for edit in edits if edit.before}, converted)
    return repo.git("diff-tree", "-p", "--binary", "-M", trimmed, present, "--")


def _tree(repo: Repo, files: dict[str, Content], converted: set[str]) -> str:
    with scratch_index(repo) as view:
        copies = {path: f"{view.index_file}.{number}" for number, path in enumerate(files)}
        for path, copy in copies.items():
            with open(copy, "wb") as file:
                file.write(files[path].data)
        names = "".join(f"{quoted(copy)}\n" for copy in copies.values()).encode()
        raw = store(view, "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names)
        blobs = dict(zip(files, raw.split(), strict=True))
        for path in converted & files.keys():
            blobs[path] = store(view, "hash-object", "-w", f"--path={path}", copies[path])
        entries = "".join(
            f"{100755 if content.mode & stat.S_IXUSR else 100644} {blobs[path]}\t{path}\0"
            for path, content in files.items()
        )
        store(view, "read-tree", "--empty")
        store(view, "update-index", "-z", "--index-info", stdin=os.fsencode(entries))
        return store(view, "write-tree")
