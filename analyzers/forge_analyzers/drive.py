"""An unattended loop with a brake: act, verify, record, decide."""

import math
import os
import re
import time
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from forge_analyzers.config import Profile
from forge_analyzers.evidence.edits import compare_trees
from forge_analyzers.evidence.loops import Loop
from forge_analyzers.evidence.process import INTERRUPT, Echo, Process, interruptions
from forge_analyzers.evidence.running import run_profile
from forge_analyzers.evidence.runs import Run, Weakened, test_label
from forge_analyzers.evidence.trees import present_tree
from forge_analyzers.git.repo import Repo, outside_environment
from forge_analyzers.text import count, decode, quote

Outcome = Literal["done", "no-op", "stalled", "capped", "timed-out", "interrupted"]

_SHELL = ("cmd", "/c") if os.name == "nt" else ("sh", "-c")
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_UNCOUNTED = math.inf


class Orders(NamedTuple):
    act: str
    verify: Profile
    max_iterations: int
    max_seconds: int
    fallback: str | None = None
    score: str | None = None


class Round(NamedTuple):
    iteration: int
    step: Literal["start", "act", "fallback"]
    run: str  # its id
    passed: bool
    failing: int
    score: float | None
    weakened: Sequence[Weakened]  # since the start
    progress: bool = False


class Drive:
    """Only the verify run and the score are believed; what the agent prints is never read."""

    def __init__(
        self, repo: Repo, orders: Orders, session: str, threshold: int, echo: Echo
    ) -> None:
        self._repo, self._orders, self._echo = repo, orders, echo
        self._session, self._threshold = session, threshold
        self._deadline = time.monotonic() + orders.max_seconds
        self._interrupted = self._has_loaded = False
        self._start_tree = present_tree(repo)
        self._fewest, self._best_score, self._stalled = math.inf, -math.inf, 0
        self._last: tuple[Run, Loop] | None = None
        self.rounds: list[Round] = []

    def go(self, tell: Callable[[Round], None]) -> Outcome:
        orders, iteration, fallback = self._orders, 0, self._orders.fallback
        tell(self._verify(0, "start"))
        # Where the tests pass from the start, the score is what the work is for.
        for_score = bool(orders.score) and self.rounds[0].passed
        while not (cut := self._cut_short()):
            step: Literal["act", "fallback"] = "act"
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
            if latest.passed and not latest.weakened and not for_score:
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
        return "\n".join(lines)

    def _verify(self, iteration: int, step: Literal["start", "act", "fallback"]) -> Round:
        repo, profile = self._repo, self._orders.verify
        profile = profile._replace(timeout=min(profile.timeout or math.inf, self._seconds_left()))
        run, loop, *_ = run_profile(
            repo, profile, repo.root, self._session, self._threshold, self._echo
        )
        self._last = run, loop
        self._interrupted |= INTERRUPT in (run.stopped or "")
        weakened = compare_trees(repo, self._start_tree, run.tree)[1] if run.tree else []
        passed = run.outcome == "passed" and (run.executed > 0 or run.runner is None)
        # A suite that stops loading has one failure, and is no better for it.
        if run.executed and not self._has_loaded:
            self._has_loaded, self._fewest = True, _UNCOUNTED
        counts = run.failing and (run.executed or not self._has_loaded)
        failing = 0 if passed else run.failing if counts else _UNCOUNTED
        score = self._score(iteration)
        better = failing < self._fewest or (score is not None and score > self._best_score)
        progress = better and not weakened
        if progress:
            self._fewest = min(self._fewest, failing)
            self._best_score = max(self._best_score, -math.inf if score is None else score)
        self._stalled = 0 if progress or step == "start" else self._stalled + 1
        self.rounds.append(
            Round(
                iteration,
                step,
                run.id,
                passed,
                run.failing,
                score,
                weakened,
                progress and step != "start",
            )
        )
        return self.rounds[-1]

    def _score(self, iteration: int) -> float | None:
        """The last number that the command prints."""
        if not self._orders.score or self._cut_short():
            return None
        printed = bytearray()

        def keep(stream: int, chunk: bytes) -> None:
            printed[:] = (printed + chunk)[-4096:] if stream == 1 else printed

        code = self._shell(self._orders.score, iteration, keep)
        numbers = re.findall(_NUMBER, decode(bytes(printed)))
        return (
            float(numbers[-1])
            if numbers and code == 0 and math.isfinite(float(numbers[-1]))
            else None
        )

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
        return code

    def _improved(self) -> bool:
        first, last = self.rounds[0], self.rounds[-1]
        rose = last.score is not None and (first.score is None or last.score > first.score)
        return rose and last.passed and not last.weakened

    def _seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.001)

    def _cut_short(self) -> Outcome | None:
        if self._interrupted:
            return "interrupted"
        return "timed-out" if time.monotonic() >= self._deadline else None
