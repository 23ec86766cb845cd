"""Reading a change with git's diff plumbing, which ignores display settings and writes nothing."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError, Unmeasurable
from forge_analyzers.base.text import decode
from forge_analyzers.git.change import Change, FileChange, Hunk, Status
from forge_analyzers.git.history import Base, default_base, given_base, head_base, require
from forge_analyzers.git.repo import (
    SELF_CONTAINED,
    GitError,
    Repo,
    WorktreeStatus,
    is_inside,
    limited_to,
    nul_joined,
    nul_separated,
    quoted,
    scratch_index,
)
from forge_analyzers.git.snapshot_store import OFFLINE, object_sizes, store
from forge_analyzers.git.status import (
    MAX_UNTRACKED_BYTES,
    too_large,
    worktree_status,
)

MAX_PATCH_BYTES = 64 * 1024 * 1024

_COUNTS = ("-z", "--raw", "--numstat", "--no-abbrev", "-M")
_HUNKS = ("-p", "-U0", "--submodule=short")
_STATUS: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}

_NO_COPY = "forge keeps no copy of it to compare with"

_ATTRIBUTES = ("linguist-generated", "linguist-vendored", "linguist-documentation", "filter")


class Selection(NamedTuple):
    """With nothing set: the working tree against the merge base with the default branch."""

    base: str | None = None
    staged: bool = False
    range: str | None = None
    patch: bytes | None = None


def read_change(
    repo: Repo | None, selection: Selection, default_branch: str | None, *, hunks: bool = True
) -> Change:
    """Raises `Unmeasurable` where history is missing. Only a patch needs no repository."""
    if selection.patch is not None:
        from forge_analyzers.git.patches import read_patch

        return read_patch(repo, selection.patch)
    assert repo is not None
    if selection.range is not None:
        start, dots, end = selection.range.replace("...", "..").partition("..")
        if not dots:
            message = f"'{selection.range}' is not a range; write A..B, as in main..HEAD"
            raise ForgeError("bad-revision", message)
        tip = require(repo, end or "HEAD")
        base = given_base(repo, start or "HEAD", tip)._replace(is_pull_request=True)
        with _trusted_attributes(repo, base) as view:  # `-diff` would hide a file's lines
            return read_tree(view, base, tip, hunks=hunks)
    if selection.base is not None:
        base = given_base(repo, selection.base)
    else:
        base = head_base(repo) if selection.staged else default_base(repo, default_branch)
    return (read_index if selection.staged else read_worktree)(repo, base, hunks=hunks)


class _Comparison(NamedTuple):
    command: tuple[str, ...]
    trees: tuple[str, ...]
    paths: Sequence[str] = ()  # as arguments; none stands for all

    def arguments(self, *options: str) -> tuple[str, ...]:
        return (*self.command, *options, *self.trees, "--", *self.paths)


def read_worktree(repo: Repo, base: Base, *, hunks: bool = True) -> Change:
    """The working tree against `base`, untracked files included."""
    assert base.rev is not None
    status = worktree_status(repo)
    paths = _may_differ(repo, base.rev, status)
    if not paths:
        return Change(base, [], tip="HEAD")
    huge = too_large(repo, status.untracked)
    with _with_untracked(repo, [path for path in status.untracked if path not in huge]) as view:
        change = _read(
            view, base, _Comparison(("diff-index",), (base.rev,), limited_to(paths)), hunks
        )
    # Looking for renames, git gives new files ids under which it has stored nothing.
    files = [
        file._replace(new_id=None)
        if file.status != "modified" and os.path.isfile(os.path.join(repo.root, file.path))
        else file
        for file in change.files
    ]
    return change._replace(files=_with_huge(files, huge) if huge else files)


def _may_differ(repo: Repo, tree: str, status: WorktreeStatus) -> set[str]:
    """The paths to give git, so that it does not look at every file a second time."""
    if os.path.exists(os.path.join(repo.root, ".gitmodules")):
        return {"."}  # the status does not tell of edits inside a submodule
    staged = status.staged
    if tree != repo.loose_ref("HEAD"):
        staged = nul_separated(repo.git("diff-index", "--cached", "-z", "--name-only", tree, "--"))
    return {*staged, *status.edited, *status.untracked}


@contextmanager
def _with_untracked(repo: Repo, untracked: Collection[str]) -> Iterator[Repo]:
    """The repository as if these files had been added, with no object written."""
    if not untracked:
        yield repo
        return
    # An entry with no stat data is always read from disk, so the id is only a placeholder.
    placeholder = "1" * repo.id_length
    entries = "".join(
        f"{160000 if path.endswith('/') else 100644} {placeholder}\t{path.removesuffix('/')}\0"
        for path in untracked
    )
    with scratch_index(repo) as view:
        view.git(*SELF_CONTAINED, "update-index", "-z", "--index-info", stdin=os.fsencode(entries))
        yield view


def read_index(repo: Repo, base: Base, *, hunks: bool = True) -> Change:
    # `git add -N` entries are in the index, but not in the commit.
    command = ("diff-index", "--cached", "--ita-invisible-in-index")
    assert base.rev is not None
    return _read(repo, base, _Comparison(command, (base.rev,)), hunks)


def read_tree(repo: Repo, base: Base, tip: str, *, hunks: bool = True) -> Change:
    assert base.rev is not None
    change = _read(repo, base, _Comparison(("diff-tree", "-r"), (base.rev, tip)), hunks)
    return change._replace(tip=tip)


def _read(repo: Repo, base: Base, comparison: _Comparison, hunks: bool) -> Change:
    try:
        files, limit = _diff(repo, comparison, hunks, OFFLINE if base.is_snapshot else None)
    except GitError:
        if not base.is_snapshot:
            raise
        files, limit = _diff_around_uncopied(repo, comparison, hunks)
    return Change(base, files, limit, "HEAD")


def _diff_around_uncopied(
    repo: Repo, comparison: _Comparison, hunks: bool
) -> tuple[list[FileChange], str | None]:
    """A snapshot has some files by their ids alone, and git refuses a whole diff for one such."""
    uncopied = _uncopied_files(repo, comparison)
    paths = {file.path for file in uncopied}
    rest = tuple(_without_paths(repo, tree, paths) for tree in comparison.trees)
    with scratch_index(repo) as view:
        _unstage(view, paths)
        files, limit = _diff(view, comparison._replace(trees=rest), hunks)
    same = _untouched(repo, uncopied)
    return _in_order([*files, *(file for file in uncopied if file.path not in same)]), limit


def _diff(
    repo: Repo, comparison: _Comparison, hunks: bool, env: Mapping[str, str] | None = None
) -> tuple[list[FileChange], str | None]:
    """The files, and the limit for which they have no hunks."""
    options = (*_COUNTS, *(_HUNKS if hunks else ()))
    args = ("-c", "core.quotePath=true", *comparison.arguments(*options))
    if not hunks:
        return _changed(repo, repo.git(*args, env=env)), None
    output = repo.git_capped(*args, limit=MAX_PATCH_BYTES, env=env)
    if output is None:
        limit = f"the patch is over the limit of {MAX_PATCH_BYTES >> 20} MB"
        return _diff(repo, comparison, hunks=False, env=env)[0], limit
    return _changed(repo, output), None


def _changed(repo: Repo, output: bytes) -> list[FileChange]:
    """Numstat leaves out a text file that was merely touched, but not a binary one."""
    entries = list(_parse(output))
    touched = _untouched(repo, [f for f, in_place in entries if in_place and f.added is None])
    return [file for file, _ in entries if file.path not in touched]


def _with_huge(files: list[FileChange], huge: list[str]) -> list[FileChange]:
    """Adds the untracked files that git was not shown. It took those in the base for deleted."""
    old_ids = {file.path: file.old_id for file in files if file.path in huge}
    why = f"it is untracked, and over the limit of {MAX_UNTRACKED_BYTES >> 20} MB"
    files = [file for file in files if file.path not in huge]
    for path in huge:
        status: Status = "modified" if path in old_ids else "added"
        unread = FileChange(path, None, status, None, None, [], unread=why)
        files.append(unread._replace(old_id=old_ids.get(path)))
    return _in_order(files)


def _in_order(files: list[FileChange]) -> list[FileChange]:
    return sorted(files, key=lambda file: os.fsencode(file.path))


def _parse(output: bytes) -> Iterator[tuple[FileChange, bool]]:
    """Each file, and whether it kept its name and mode.

    Git prints raw records, then numstat records, then after an empty record the patch.
    """
    listing, _, patch = output.partition(b"\0\0")
    fields = iter(os.fsdecode(listing).removesuffix("\0").split("\0") if listing else ())
    sections = _sections(patch)
    raw: dict[str, list[str]] = {}
    for field in fields:
        if field.startswith(":"):
            record = field[1:].split(" ")
            if record[4].startswith("R"):
                next(fields)
            raw[next(fields)] = record
            continue
        added, removed, path = field.split("\t", 2)
        old_path = None
        if not path:
            old_path, path = next(fields), next(fields)
        old_mode, new_mode, old_id, new_id, status = raw[path]
        if status == "U":
            raise Unmeasurable(f"{path} has an unresolved conflict", "resolve it and `git add` it")
        header = f"{quoted('a/' + (old_path or path))} {quoted('b/' + path)}".encode()
        file = FileChange(
            path,
            old_path,
            _STATUS.get(status[0], "modified"),
            None if added == "-" else int(added),
            None if removed == "-" else int(removed),
            [hunk for section in sections.get(header, ()) for hunk in _hunks(section)],
            regular={old_mode[:2], new_mode[:2]} <= {"10", "00"},
            old_id=old_id if old_id.strip("0") else None,
            new_id=new_id if new_id.strip("0") else None,
            has_new_mode=status == "M" and old_mode != new_mode,
        )
        yield file, status == "M" and old_mode == new_mode


def _sections(patch: bytes) -> dict[bytes, list[bytes]]:
    """By header. A file that became a symlink has two sections under one header."""
    sections: dict[bytes, list[bytes]] = {}
    # With no context, content lines start with + or -, so content is never taken for a header.
    for section in (b"\n" + patch).split(b"\ndiff --git ")[1:]:
        sections.setdefault(section.partition(b"\n")[0], []).append(section)
    return sections


def _hunks(section: bytes) -> Iterator[Hunk]:
    for block in decode(section + b"\n").split("\n@@ ")[1:]:
        heading, *lines = block.split("\n")
        old, new = (int(side[1:].partition(",")[0]) for side in heading.split(" ")[:2])
        removed = [line[1:].removeprefix("\ufeff") for line in lines if line[:1] == "-"]
        added = [line[1:].removeprefix("\ufeff") for line in lines if line[:1] == "+"]
        yield Hunk(old, new, removed, added)


def _uncopied_files(repo: Repo, comparison: _Comparison) -> list[FileChange]:
    """The listed files of which one side's content is missing, whether or not that differs."""
    fields = nul_separated(repo.git(*comparison.arguments("-z", "--raw", "--no-abbrev")))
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


def _without_paths(repo: Repo, tree: str, paths: Collection[str]) -> str:
    with scratch_index(repo) as view:
        store(view, "read-tree", tree)
        _unstage(view, paths)
        return store(view, "write-tree", "--missing-ok")


def _unstage(view: Repo, paths: Collection[str]) -> None:
    """From a scratch index."""
    names = nul_joined(paths)
    view.git(*SELF_CONTAINED, "update-index", "-z", "--force-remove", "--stdin", stdin=names)


def _untouched(repo: Repo, files: list[FileChange]) -> set[str]:
    """The paths of the files that the working tree has just as the base does."""
    present = [file for file in files if not file.new_id and file.status == "modified"]
    links = [file for file in present if os.path.islink(os.path.join(repo.root, file.path))]
    plain = [file for file in present if file not in links and file.regular]
    paths = "".join(f"{quoted(file.path)}\n" for file in plain).encode()
    ids = repo.git("hash-object", "--stdin-paths", stdin=paths).decode().split() if plain else []
    for file in links:
        target = os.fsencode(os.readlink(os.path.join(repo.root, file.path)))
        ids.append(repo.git("hash-object", "--stdin", stdin=target).decode().strip())
    return {file.path for file, id in zip(plain + links, ids, strict=True) if id == file.old_id}


@contextmanager
def _trusted_attributes(repo: Repo, base: Base) -> Iterator[Repo]:
    """For a pull request, a view of the repository that has only its target's attributes.

    Git takes them from the index where the working tree has none. `--attr-source` needs git 2.41.
    """
    if not base.is_pull_request:
        yield repo
        return
    import tempfile

    with tempfile.TemporaryDirectory(prefix="forge-") as empty:
        view = repo._replace(root=empty, index_file=os.path.join(empty, "index"))
        view.git(*SELF_CONTAINED, "read-tree", base.target or base.rev or "HEAD")
        yield view


def read_attributes(repo: Repo, base: Base, paths: list[str]) -> dict[str, dict[str, str]]:
    """By path, the attributes that are specified: "set", "unset" or a value."""
    paths = [path for path in paths if is_inside(path)]
    if not paths:
        return {}
    stdin = nul_joined(paths)
    with _trusted_attributes(repo, base) as view:
        fields = nul_separated(view.git("check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=stdin))
    found: dict[str, dict[str, str]] = {}
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if value != "unspecified":
            found.setdefault(path, {})[name] = value
    return found
