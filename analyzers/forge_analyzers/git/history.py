"""Commits, and the revision that a change is measured from."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError, Unmeasurable
from forge_analyzers.base.text import decode
from forge_analyzers.git.repo import Repo

_USUAL_NAMES = ("main", "master", "trunk")
# The first is set only in a merged-results pipeline, where HEAD holds the target's new commits.
_GITLAB_BASES = ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA")

_OPERATION_FILES = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "`git am`",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "SQUASH_MSG": "squash merge",
}
# With reftable, these are not files.
_OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_LEFT_BY_EITHER = ("sequencer", "MERGE_MSG")  # between two commits, and by --no-commit


class Base(NamedTuple):
    rev: str | None  # a commit or tree id; None for a patch file, or where none was found
    how: str  # in words, for people: "merge base with origin/main"
    task_title: str | None = None  # where it is the start of a task, which `how` then names
    is_snapshot: bool = False  # and so may have a file's id without its content
    target: str | None = None  # where it is a merge base, the tip of the branch that was left
    is_pull_request: bool = False  # whose own settings and attributes then count for nothing

    @property
    def internal_fields(self) -> tuple[str, ...]:
        return ("task_title", "is_snapshot", "target", "is_pull_request")


def default_base(repo: Repo, configured: str | None = None, tip: str = "HEAD") -> Base:
    """Where `tip` left the default branch."""
    try:
        return _fork_point(repo, configured, tip)
    except Unmeasurable:
        if tip == "HEAD" and repo.resolve("HEAD") is None:
            return _before_first_commit(repo)
        raise


def given_base(repo: Repo, revision: str, tip: str = "HEAD") -> Base:
    """Where `tip` left `revision`, so that work which landed there since is not counted."""
    commit = repo.resolve(revision)
    if commit is None or repo.resolve(tip) is None:
        return Base(require(repo, revision, "tree"), revision)
    base = _merge_base(repo, commit, tip, _short(revision))
    return base._replace(how=_short(revision)) if base.rev == commit else base


def head_base(repo: Repo) -> Base:
    head = repo.resolve("HEAD")
    return Base(head, "HEAD") if head else _before_first_commit(repo)


def require(repo: Repo, revision: str, kind: str = "commit") -> str:
    found = repo.resolve(revision, kind)
    if found is None:
        remedy = "check its spelling, or fetch it"
        if _is_shallow(repo):
            remedy = "this clone is shallow, so fetch it, or run `git fetch --unshallow`"
        raise ForgeError("bad-revision", f"unknown revision '{revision}'", remedy)
    return found


def default_branch(repo: Repo, configured: str | None = None) -> str:
    """The full name of the ref that work is merged into."""
    listing = repo.git(
        "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes"
    )
    refs = dict(line.split(" ") for line in os.fsdecode(listing).split("\n")[:-1])
    others = sorted({ref.split("/")[2] for ref in refs if ref.startswith("refs/remotes/")})
    remotes = [f"refs/remotes/{remote}" for remote in ("origin", *others)]

    if named := os.environ.get("GITHUB_BASE_REF") or configured:
        places = (*remotes, "refs/heads", "refs/remotes")
        if found := next((f"{p}/{named}" for p in places if f"{p}/{named}" in refs), None):
            return found
        if _is_shallow(repo):
            raise _too_shallow(named)
        remedy = f"run `git fetch origin {named}`, or pass --base"
        raise Unmeasurable(f"the default branch '{named}' is not in this clone", remedy)

    names = ("HEAD", os.environ.get("CI_DEFAULT_BRANCH", "HEAD"), *_USUAL_NAMES)
    for ref in (f"{place}/{name}" for place in (*remotes, "refs/heads") for name in names):
        if ref in refs:
            return refs[ref] or ref
    if _is_shallow(repo):
        raise _too_shallow("the default branch")
    if len(refs) == 1 and not others:
        return next(iter(refs))
    raise Unmeasurable(
        "no default branch was found",
        "pass --base, set default_branch in .forge.toml, or run `git remote set-head origin -a`",
    )


def _fork_point(repo: Repo, configured: str | None, tip: str) -> Base:
    for variable in _GITLAB_BASES:
        if commit := os.environ.get(variable):
            if repo.resolve(commit) is None:
                raise _too_shallow(commit[:12])
            return _merge_base(repo, commit, tip, variable)
    branch = default_branch(repo, configured)
    return _merge_base(repo, branch, tip, _short(branch))


def _merge_base(repo: Repo, other: str, tip: str, label: str) -> Base:
    at_tip = repo.loose_ref(tip)
    is_same = at_tip is not None and at_tip in (other, repo.loose_ref(other))
    if commit := at_tip if is_same else repo.ask("merge-base", other, tip):
        in_ci = any(map(os.environ.get, ("GITHUB_BASE_REF", *_GITLAB_BASES)))
        return Base(commit, f"merge base with {label}", target=other, is_pull_request=in_ci)
    if _is_shallow(repo):
        raise _too_shallow(label)
    raise Unmeasurable(f"this branch shares no history with {label}", "pass another --base")


def _before_first_commit(repo: Repo) -> Base:
    return Base(repo.empty_tree(), "the empty tree, as there is no commit yet")


def _is_shallow(repo: Repo) -> bool:
    return repo.ask("rev-parse", "--is-shallow-repository") == "true"


def _too_shallow(label: str) -> Unmeasurable:
    return Unmeasurable(
        f"this shallow clone's history is too short to reach {label}",
        "deepen it with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`"
        " (in GitHub Actions, check out with `fetch-depth: 0`)",
    )


def _short(ref: str) -> str:
    return ref.removeprefix("refs/remotes/").removeprefix("refs/heads/")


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
    """Newest first, the commits of `tips` that neither `published` nor a remote has. No merges."""
    return _not_pushed(repo, tips, published, "--no-merges")


def _not_pushed(
    repo: Repo, tips: Sequence[str], published: Sequence[str], option: str
) -> list[str]:
    """An id that this clone lacks is passed over, as after a forced push over unfetched work."""
    revisions = "".join(f"{name}\n" for name in (*tips, *(f"^{id}" for id in published)))
    options = (option, "--date-order", "--ignore-missing", "--stdin", "--not", "--remotes")
    return repo.git("rev-list", *options, "--", stdin=revisions.encode()).decode().split()


def last_published(repo: Repo, tip: str, published: Sequence[str]) -> Base | None:
    """What a push of `tip` builds on; None if it brings nothing new."""
    ids = _not_pushed(repo, [tip], published, "--boundary")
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
    options = ("--no-merges", f"--min-parents={int(_is_shallow(repo))}", f"--max-count={number}")
    return read_commits(repo, repo.git("rev-list", *options, "HEAD", "--").decode().split())


def operation_under_way(repo: Repo) -> str | None:
    """The git command that has stopped midway, with other people's work in the working tree."""

    def exists(name: str) -> bool:
        return os.path.exists(os.path.join(repo.git_dir, name))

    found = [operation for name, operation in _OPERATION_FILES.items() if exists(name)]
    found += [operation for ref, operation in _OPERATION_REFS.items() if repo.resolve(ref)]
    found += ["cherry-pick or revert" for name in _LEFT_BY_EITHER if exists(name)]
    return found[0] if found else None
