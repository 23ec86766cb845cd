"""An unattended loop with a brake: act, verify, record, decide."""

import math
import os
import re
import shlex
import time
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from forge_analyzers.base.config import Profile
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import TERMINAL, Journal
from forge_analyzers.base.text import count, decode, quote
from forge_analyzers.evidence.coverage import trees_like
from forge_analyzers.evidence.edits import compare_trees
from forge_analyzers.evidence.execution import run_profile
from forge_analyzers.evidence.gate import Evidence
from forge_analyzers.evidence.loops import Loop
from forge_analyzers.evidence.process import Echo, Process, interruptions
from forge_analyzers.evidence.results import Lookup, SuiteResult, of_run
from forge_analyzers.evidence.runs import Run, Weakened, test_label
from forge_analyzers.evidence.snapshots import present_tree
from forge_analyzers.evidence.verdict import Gate, Limits
from forge_analyzers.git.diff import Selection
from forge_analyzers.git.repo import Repo, outside_environment
from forge_analyzers.lean.report import Finding, ReviewerState
from forge_analyzers.reviewer.programs import Reviewer
from forge_analyzers.runners.selection import stops_early
from forge_analyzers.session.work import REVIEWER_SECONDS, Work

Ending = Literal["done", "no-op", "stalled", "capped", "timed-out", "interrupted", "unreviewed"]
RoundKind = Literal["start", "act", "fallback"]

_NOT_FOUND = 127
_SHELL = ("cmd", "/c") if os.name == "nt" else ("sh", "-c")
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"


class Orders(NamedTuple):
    act: str
    verify: Profile
    max_iterations: int
    max_seconds: int
    fallback: str | None = None
    score: str | None = None
    reviewer: Reviewer | None = None


class Round(NamedTuple):
    iteration: int
    step: RoundKind
    run: str  # its id
    passed: bool
    failing: int
    score: float | None
    weakened: Sequence[Weakened]  # since the start
    progress: bool = False
    reviewer: ReviewerState | None = None  # it is asked once the gate passes
    objections: Sequence[Finding] = ()  # the reviewer's findings

    @property
    def is_done(self) -> bool:
        return self.passed and not (self.weakened or self.objections)


class Drive:
    """Only the verify run and the score are believed; what the agent prints is never read."""

    def __init__(self, repo: Repo, orders: Orders, threshold: int, echo: Echo) -> None:
        self._repo, self._orders, self._echo = repo, orders, echo
        self._threshold = threshold
        self._deadline = time.monotonic() + orders.max_seconds
        self._interrupted = False
        self._first: SuiteResult | None = None  # the first run in which tests ran
        self._start_tree = present_tree(repo)
        self._fewest, self._best_score, self._stalled = math.inf, -math.inf, 0
        self._last: tuple[Run, Loop] | None = None
        self.rounds: list[Round] = []
        self.gate = Gate("undecided", [])  # after the last round

    def go(self, tell: Callable[[Round], None]) -> Ending:
        orders, iteration, fallback = self._orders, 0, self._orders.fallback
        tell(self._verify(0, "start"))
        # Where the tests pass from the start, the score is what the work is for.
        for_score = bool(orders.score) and self.rounds[0].passed
        while not (cut := self._cut_short()):
            step: RoundKind = "act"
            # The first run and this many more without progress make a streak.
            if self._stalled >= self._threshold - 1:
                if not fallback:
                    return "done" if for_score and self._improved() else "stalled"
                step, command, fallback = "fallback", fallback, None
            elif iteration == orders.max_iterations:
                return "done" if for_score and self._improved() else "capped"
            else:
                iteration, command = iteration + 1, orders.act
            self._shell(command, iteration, self._echo)
            if cut := self._cut_short():
                break
            tell(latest := self._verify(iteration, step))
            if latest.reviewer and latest.reviewer.reason and not latest.objections:
                return self._cut_short() or "unreviewed"
            if latest.is_done and not for_score:
                return "no-op" if present_tree(self._repo) == self._start_tree else "done"
        return cut

    def advice(self) -> str:
        """What the last verify run showed."""
        if self._last is None or not self.rounds:
            return ""
        (run, loop), lines = self._last, []
        for found in self.rounds[-1].weakened[:3]:
            where = quote(f"{found.path}:{found.line}", 120)
            lines.append(f"A test was weakened at {where} ({found.how}); that is not progress.")
        for each in self.rounds[-1].objections:
            said = f"{quote(each.message, 300)} ({quote(each.evidence, 300)})"
            lines.append(f"{each.judged_by} says, of {each.path}:{each.line}, {each.rule}: {said}.")
        if (reviewer := self.rounds[-1].reviewer) and reviewer.reason:
            lines.append(f"The reviewer: {reviewer.reason}.")
        if loop.is_open and loop.advice:
            lines.append(loop.advice)
        elif run.failures:
            first = run.failures[0]
            test = quote(test_label(first.path, first.name), 160)
            lines.append(
                f"{count(run.failing, 'failure')}, first {test}: {quote(first.error, 200)}"
            )
        elif run.outcome != "passed":
            ending = f"was stopped by {run.stopped}" if run.stopped else f"exited {run.exit_code}"
            lines.append(f"{quote(run.command, 120)} {ending}.")
        elif self.gate.verdict != "pass":
            lines += [f"{reason}." for reason in self.gate.reasons]
        return "\n".join(lines)

    def _verify(self, iteration: int, step: RoundKind) -> Round:
        repo, profile = self._repo, self._orders.verify
        profile = profile._replace(timeout=min(profile.timeout or math.inf, self._seconds_left()))
        ran = run_profile(repo, profile, repo.root, TERMINAL, self._threshold, self._echo)
        run = ran.run
        self._last = run, ran.loop
        self._interrupted |= ran.interrupted
        weakened = compare_trees(repo, self._start_tree, run.tree)[1] if run.tree else []
        suite = of_run(Journal(repo.git_dir), run)
        if self._first is None and run.executed:
            self._first, self._fewest = suite, math.inf
        weakened = weakened or self._gone(suite, run)
        # A script of the project's own may check the work without running any test.
        limits = Limits(allow_unverified=run.outcome == "passed" and run.runner is None)
        trees = trees_like(repo, run.tree) if run.tree else {}
        self.gate = Evidence(repo, trees, TERMINAL).gate(limits=limits)
        passed = run.outcome == "passed" and self.gate.verdict == "pass"
        distance, score = self._distance(run, passed), self._score(iteration)
        reviewer, objections = self._review() if passed and step != "start" else (None, [])
        distance += len(objections) / (1 + len(objections))  # nearer than one failing test
        better = distance < self._fewest or (score is not None and score > self._best_score)
        if better and not weakened:
            self._fewest = min(self._fewest, distance)
            self._best_score = max(self._best_score, -math.inf if score is None else score)
        progress = better and not weakened and step != "start"
        self._stalled = 0 if progress or step == "start" else self._stalled + 1
        found = Round(iteration, step, run.id, passed, run.failing, score, weakened, progress)
        self.rounds.append(found._replace(reviewer=reviewer, objections=objections))
        return self.rounds[-1]

    def _review(self) -> tuple[ReviewerState | None, list[Finding]]:
        """With no task, the work since the start is held against making the verify run pass."""
        if self._orders.reviewer is None:
            return None, []
        work, goal = Work(self._repo.root, TERMINAL), None
        if work.standing.task is None:
            work.selection = Selection(self._start_tree)
        if work.task(None)[0] is None:
            goal = f"Make `{shlex.join(self._orders.verify.command)}` pass."
        work.use_reviewer(
            self._orders.reviewer, seconds=min(REVIEWER_SECONDS, self._seconds_left())
        )
        footprint = work.lean(goal)
        if not footprint.examined:
            return ReviewerState(self._orders.reviewer.name, "failed", footprint.reason), []
        return footprint.reviewer, [each for each in footprint.findings if each.judged_by]

    def _distance(self, run: Run, passed: bool) -> float:
        """From a pass, in failures. A suite that stops loading has one, and is no better for it."""
        if passed:
            return 0
        if not run.failing or (self._first and not run.executed):
            return math.inf
        # A runner that stops at its first failure shows progress by getting further.
        return run.failing + (1 / (1 + run.executed) if stops_early(run.command) else 0)

    def _gone(self, now: SuiteResult, run: Run) -> list[Weakened]:
        """The tests that failed at the start, and that have been made not to run at all."""
        cut_short = run.outcome != "passed" and (not run.executed or stops_early(run.command))
        if self._first is None or cut_short:
            return []
        lookup = Lookup(now, self._first.passed + self._first.failed)
        return [
            Weakened(path or name, 1, name, "not run", "it failed at the start")
            for (path, name), outcome in self._first.results.items()
            if outcome == "failed" and lookup.outcome(path, name) in (None, "skipped")
            if now.passed + now.failed < self._first.passed + self._first.failed
        ]

    def _score(self, iteration: int) -> float | None:
        """The last number that the command prints."""
        if not self._orders.score or self._cut_short():
            return None
        printed = bytearray()

        def keep(stream: int, chunk: bytes) -> None:
            if stream == 1:
                printed[:] = (printed + chunk)[-4096:]
            else:
                self._echo(stream, chunk)

        code = self._shell(self._orders.score, iteration, keep)
        numbers = map(float, re.findall(_NUMBER, decode(bytes(printed)))[-1:])
        return next(filter(math.isfinite, numbers), None) if code == 0 else None

    def _shell(self, command: str, iteration: int, echo: Echo) -> int:
        env = outside_environment(self._repo) | {
            "FORGE_ITERATION": str(iteration),
            "FORGE_STALLED": str(self._stalled),
            "FORGE_ADVICE": self.advice().replace("\0", ""),
        }
        with interruptions() as interrupted:
            argv, seconds = (*_SHELL, command), self._seconds_left()
            code = Process(argv, self._repo.root, env, interrupted, seconds, echo=echo).wait()
        self._interrupted |= interrupted.is_set()
        if code == _NOT_FOUND:
            message = (
                f"the shell did not find a program in {quote(command, 100)}; check it and PATH"
            )
            raise ForgeError("cannot-start", message)
        return code

    def _improved(self) -> bool:
        first, last = self.rounds[0], self.rounds[-1]
        rose = last.score is not None and (first.score is None or last.score > first.score)
        return rose and last.is_done

    def _seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.001)

    def _cut_short(self) -> Ending | None:
        if self._interrupted:
            return "interrupted"
        return "timed-out" if time.monotonic() >= self._deadline else None
