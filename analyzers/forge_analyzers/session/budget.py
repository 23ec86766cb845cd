"""A change's reviewable size against its budget, and how a change that is over could be split."""

import zlib
from itertools import takewhile

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.git.change import Change
from forge_analyzers.git.location import current_branch
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.files import load_files
from forge_analyzers.lean.report import Budget, Footprint
from forge_analyzers.lean.scope.pieces import split_into_pieces
from forge_analyzers.session.stored import OpenTask

_TIGHTENING = 0.7
_SMALLEST_PIECE = 40
_RETRIES_UNTIL_STUCK = 3


def hold_to_budget(
    repo: Repo,
    change: Change,
    footprint: Footprint,
    text: str | None,
    task: OpenTask | None,
    limit: int,
) -> Budget:
    size, owner = footprint.stats.reviewable or 0, task.owner if task else None
    work = task.id if task else f"branch {current_branch(repo.root, repo.git_dir)}"
    retries = _retries(repo, work, task.session if task else None, change, size > limit)
    if size <= limit:
        return Budget("within", limit, size, owner=owner)
    piece_limit = max(round(limit * _TIGHTENING**retries), min(limit, _SMALLEST_PIECE))
    files, _ = load_files(repo, change, footprint.stats)
    pieces = split_into_pieces(files, footprint, text, piece_limit)
    if retries < _RETRIES_UNTIL_STUCK:
        return Budget("oversize", limit, size, retries, piece_limit, pieces, owner)
    owner = owner or repo.ask("config", "user.name")
    return Budget("oversize-stuck", limit, size, retries, piece_limit, pieces, owner)


def _retries(repo: Repo, work: str, session: str | None, change: Change, oversize: bool) -> int:
    """Records this size, and counts the other oversize changes since one last fitted."""
    journal = Journal(repo.git_dir)
    content = repr([(file.path, file.hunks) for file in change.files]).encode()
    identity = f"{zlib.crc32(content):08x}" if oversize else None
    seen: set[str] = set()
    try:
        records = (record for record in journal.read("size") if record.get("work") == work)
        seen = {record["change"] for record in takewhile(lambda r: r.get("change"), records)}
        if identity not in seen and (oversize or seen):
            fields = {"work": work, "change": identity}
            journal.append("size", journal.session(session), fields)
    except (ForgeError, OSError):  # the size is still worth telling
        pass
    return len(seen - {identity})
