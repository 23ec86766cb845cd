"""What `forge lean` finds."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from forge_analyzers.base.config import Basis, Level
from forge_analyzers.base.text import count
from forge_analyzers.lean.stats import Stats, Unjudged

if TYPE_CHECKING:
    from forge_analyzers.lean.segments import Segment
else:  # a quoted type in a named tuple starts Python's compiler, at a quarter of a bare start
    Segment = object

Scope = Literal["asked", "needed", "beyond"]
Verdict = Literal["lean", "over", "empty", "unknown"]
AdditionKind = Literal[
    "option",
    "setting",
    "endpoint",
    "command",
    "export",
    "layer",
    "retry",
    "cache",
    "fallback",
    "log",
    "alias",
    "stub",
    "commented-code",
    "suppression",
    "narration",
    "doc-section",
    "dependency",
    "rename",
]


def noun_of(kind: AdditionKind) -> str:
    nouns = {"log": "log call", "commented-code": "commented-out code"}
    return nouns.get(kind, kind.replace("-", " "))


class ScopedHunk(NamedTuple):
    path: str
    start: int  # on the new side; for a pure deletion the line before it, 0 at the top
    end: int
    symbol: str | None
    scope: Scope
    why: str
    added: int
    removed: int


class Hit(NamedTuple):
    """What a rule found, before the policy and the waivers have had their say."""

    path: str
    line: int
    symbol: str | None
    message: str  # what was found, in one line
    evidence: str  # what a person can check
    next_step: str
    beyond: Sequence[Segment] = ()  # the segments that this puts beyond the task
    certain: bool = False  # they are left over, forbidden or reviewed: no guess at the task


class Finding(NamedTuple):
    rule: str
    level: Level
    path: str
    line: int  # at least 1
    symbol: str | None
    message: str
    evidence: str
    next_step: str
    basis: Basis = "fact"
    judged_by: str | None = None  # the reviewer's name, for a judgement


class ReviewerState(NamedTuple):
    name: str
    state: Literal["answered", "partial", "failed"]
    reason: str | None  # why it did not read everything, and the remedy


class Span(NamedTuple):
    """Lines of the new file that a reviewer puts beyond the task. They may not have changed."""

    path: str
    start: int
    end: int
    why: str


class Remark(NamedTuple):
    about: str  # a request or a claim, quoted
    why: str


class Opinion(NamedTuple):
    """What a reviewer said of a change."""

    reviewer: ReviewerState
    beyond: Sequence[Span] = ()
    undone: Sequence[Remark] = ()
    untrue: Sequence[Remark] = ()
    unread: Collection[str] = ()  # the paths that a partial answer leaves out


class Addition(NamedTuple):
    """Something of a known kind that the change adds."""

    kind: AdditionKind
    name: str
    path: str
    line: int
    asked: bool  # False where neither the task nor the rest of the change accounts for it


class Request(NamedTuple):
    text: str
    paths: list[str]  # the changed files that serve it


class Waived(NamedTuple):
    rule: str
    path: str
    line: int
    reason: str


class UsedTask(NamedTuple):
    subject: str
    source: str  # "argument", "FORGE_TASK" or "open task"


class BudgetPiece(NamedTuple):
    lines: int  # over the limit only where one definition's change is
    paths: list[str]
    symbols: list[str]  # the largest first
    beyond: bool


class Budget(NamedTuple):
    state: Literal["within", "oversize", "oversize-stuck"]
    limit: int
    size: int  # reviewable lines
    retries: int = 0  # new trees that were still too big
    piece_limit: int | None = None
    pieces: Sequence[BudgetPiece] = ()
    owner: str | None = None

    def in_words(self) -> str:
        """For a change that is over its budget."""
        size = count(self.size, "line")
        line = f"{self.state}: {size} to review, over a budget of {self.limit:,}"
        if self.state == "oversize-stuck":
            owner = self.owner or "the task's owner"
            line += f", after {self.retries} retries; hand it to {owner}"
        return line


class Footprint(NamedTuple):
    verdict: Verdict
    changes: list[ScopedHunk]  # empty when there is no task to hold them against
    findings: list[Finding]  # worst first
    stats: Stats
    unparsed: list[Unjudged]
    reason: str | None = None  # why the verdict is `unknown`, and the remedy
    examined: bool = True  # False where the change could not be read, or passed a limit
    waived: Sequence[Waived] = ()
    notes: Sequence[str] = ()  # for a reviewer: what the change does to the way it is judged
    task: UsedTask | None = None
    budget: Budget | None = None  # None where there is neither an estimate nor a configured one
    passed_limit: str | None = None  # the `reason` without its remedy, where that is a limit
    additions: Sequence[Addition] = ()
    requests: Sequence[Request] = ()
    reviewer: ReviewerState | None = None  # None where none was asked
    segments: Sequence[Segment] = ()  # one for each of `changes`
    also_adds: Sequence[Addition] = ()  # the unasked additions that no finding or waiver covers
    # By place in `changes`, the rule by which a hunk is left over, forbidden or judged to be
    # beyond the task. Trim takes these.
    certain: Mapping[int, str] = {}

    @property
    def internal_fields(self) -> tuple[str, ...]:
        return "passed_limit", "segments", "also_adds", "certain"
