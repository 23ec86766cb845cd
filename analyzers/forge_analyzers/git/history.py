"""Commits, with their parents and messages."""

from collections.abc import Sequence
from typing import NamedTuple

from forge_analyzers.base.text import decode
from forge_analyzers.git.base import Base
from forge_analyzers.git.repo import Repo


class Commit(NamedTuple):
    id: str
    parents: list[str]
    authored: str  # seconds since 1970, as git prints them
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def read_commits(repo: Repo, ids: Sequence[str]) -> list[Commit]:
    if not ids:
        return []
    options = ("--no-walk=unsorted", "--encoding=UTF-8", "--format=%P%n%at%n%B%x00", "--stdin")
    listing = repo.git("rev-list", *options, "--", stdin="".join(f"{id}\n" for id in ids).encode())
    commits = []
    for record in decode(listing).split("\0\n")[:-1]:
        header, parents, authored, message = record.split("\n", 3)
        commits.append(Commit(header.split()[1], parents.split(), authored, message))
    return commits


def messages_between(repo: Repo, base: str, tip: str) -> str:
    """All in one text; "" where either end is not a commit."""
    return repo.ask("rev-list", "--format=%B", tip, f"^{base}", "--") or ""


def unpublished(repo: Repo, tips: Sequence[str], published: Sequence[str]) -> list[str]:
    """Newest first, the commits of `tips` that neither `published` nor a remote has. No merges.

    An id that this clone lacks is passed over, as after a forced push over unfetched work.
    """
    revisions = "".join(f"{name}\n" for name in (*tips, *(f"^{id}" for id in published)))
    options = ("--no-merges", "--date-order", "--ignore-missing", "--stdin", "--not", "--remotes")
    return repo.git("rev-list", *options, "--", stdin=revisions.encode()).decode().split()


def last_published(repo: Repo, tip: str, published: Sequence[str]) -> Base | None:
    """What a push of `tip` builds on; None if it brings nothing new."""
    revisions = "".join(f"{name}\n" for name in (tip, *(f"^{id}" for id in published)))
    options = ("--boundary", "--date-order", "--ignore-missing", "--stdin", "--not", "--remotes")
    ids = repo.git("rev-list", *options, "--", stdin=revisions.encode()).decode().split()
    boundary = [id[1:] for id in ids if id[0] == "-"]
    if not boundary:
        return Base(repo.empty_tree(), "the empty tree") if ids else None
    # After a merge from upstream there are several, and the others are behind the newest.
    newest = repo.git("merge-base", "--independent", *boundary[:50]).decode().split()[0]
    return Base(newest, "the last commit that was pushed")


def parent_base(repo: Repo, commit: Commit) -> Base:
    if commit.parents:
        return Base(commit.parents[0], f"the parent of {commit.id[:8]}")
    return Base(repo.empty_tree(), "the empty tree")


def latest(repo: Repo, number: int) -> list[Commit]:
    """HEAD's last commits, without merges. In a shallow clone, only those that have a parent."""
    if repo.resolve("HEAD") is None:
        return []
    cut_off = repo.ask("rev-parse", "--is-shallow-repository") == "true"
    options = ("--no-merges", f"--min-parents={int(cut_off)}", f"--max-count={number}")
    return read_commits(repo, repo.git("rev-list", *options, "HEAD", "--").decode().split())
