"""Whether the same failure keeps coming back across different edits."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise, product
from operator import attrgetter
from typing import Literal, NamedTuple

from forge_analyzers.base.config import load_config
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import count, listed, quote
from forge_analyzers.code.paths import kind_of
from forge_analyzers.evidence.runs import CodePlace, Run, TestId, Weakened, recent_runs, test_label
from forge_analyzers.git.location import current_branch
from forge_analyzers.runners.logs.noise import steady

LoopState = Literal["clear", "repeating", "stuck", "oscillating", "flaky"]

_WORST_FIRST: tuple[LoopState, ...] = ("oscillating", "stuck", "flaky", "repeating", "clear")
_LONGEST_CYCLE = 8
_LEFT_BEHIND = 12  # later runs, none of which went back to the failing tests
_STOP = "Stop editing and find the root cause"


class Diagnosis(NamedTuple):
    headline: str
    facts: Sequence[tuple[str, str]] = ()  # each with its label
    next_step: str | None = None

    def in_brief(self) -> str:
        return " ".join([self.headline, *(f"{label}: {fact}" for label, fact in self.facts[:1])])


class Loop(NamedTuple):
    state: LoopState = "clear"
    count: int = 0  # type: ignore[assignment]  # the different trees that gave the signature
    signature: str | None = None
    tests: Sequence[TestId] = ()
    advice: str | None = None
    error: str | None = None
    site: CodePlace | None = None  # the deepest frame in the repository's own code
    edited: Sequence[CodePlace] = ()  # in vain
    site_edited: bool | None = None
    weakened: Weakened | None = None  # what made a stuck test pass
    note: str | None = None  # why the last run was not a new attempt
    streak: str | None = None  # the same for as long as there is nothing new to say
    diagnosis: Diagnosis | None = None  # `advice` in its parts

    @property
    def internal_fields(self) -> tuple[str, ...]:
        return ("diagnosis",)

    @property
    def is_open(self) -> bool:
        """Whether it is worth interrupting someone for."""
        return self.state in ("stuck", "oscillating") or self.weakened is not None


def current_loop(root: str, journal: Journal, session: str | None = None) -> Loop:
    runs = recent_runs(journal, journal.session(session), current_branch(root, journal.git_dir))
    if not any(run.signature for run in runs):
        return Loop()
    return detect(runs, load_config(root).loop_threshold)


def detect(runs: Sequence[Run], threshold: int) -> Loop:
    """The worst loop among the runs, which are oldest first."""
    runs = [run for run in runs if run.outcome != "stopped"]
    retested = {id for run in runs for id in run.retests}
    loops = [
        _of_failure(runs[: index + 1], threshold)
        for index, run in enumerate(runs)
        if run.signature and run.id not in retested and len(runs) - index <= _LEFT_BEHIND
    ]
    for index in reversed(range(len(runs))):
        if runs[index].tree != runs[-1].tree:
            break
        found = _flaky(runs, runs[index]) or _made_to_pass(runs[: index + 1], threshold)
        loops += [found] if found else []
    return min(
        reversed(loops),
        key=lambda loop: (not loop.is_open, _WORST_FIRST.index(loop.state)),
        default=Loop(),
    )


def _of_failure(runs: Sequence[Run], threshold: int) -> Loop:
    """The state as of the last run, which failed. A loop stays open until something gets better."""
    thread = _thread(runs)
    loop = _of_thread(runs, thread, threshold)
    for index in () if loop.is_open else reversed(range(1, len(thread) - 1)):
        then = thread[index]
        if all(_is_no_better(then, later) for later in thread[index + 1 :]):
            earlier = _of_thread(runs[: runs.index(then) + 1], thread[: index + 1], threshold)
            if earlier.is_open:
                return earlier._replace(note=f"The last run is no better: {_error(runs[-1])}")
    return loop


def _thread(runs: Sequence[Run]) -> list[Run]:
    """The failing runs of the last one's tests since they last passed, without flaky ones."""
    ended = settled_among(runs)
    flaky = {id for run in runs if run.contradicts for id in (run.id, *run.contradicts)}
    thread, wanted = [], {runs[-1].id}
    for run in reversed(runs):
        if run.id in wanted and run.id not in ended:
            wanted.update(run.retests)
            thread += [] if run.id in flaky else [run]
    return thread[::-1]


def settled_among(runs: Sequence[Run]) -> set[str]:
    """The ids of the failing runs whose tests a later one passed."""
    return {id for run in runs if run.outcome == "passed" for id in run.retests}


def _is_no_better(earlier: Run, later: Run) -> bool:
    """The tests do not even load any more; or all that failed still does, and more."""
    if later.executed < earlier.executed and not all(failed.name for failed in later.failures):
        return True
    is_cut = later.failing > len(later.failures)
    still = is_cut or {*_about(earlier).tests} <= {*_about(later).tests}
    return still and later.failing > earlier.failing


def _of_thread(runs: Sequence[Run], thread: list[Run], threshold: int) -> Loop:
    last = runs[-1]
    attempts, note = _attempts(runs, [run for run in thread if run.signature == last.signature])
    loop = _about(last)._replace(count=len(attempts), note=note)
    if cycle := _cycle(thread):
        return _oscillating(loop, cycle, _edited_after(runs, cycle[0]), thread[0])
    if loop.count >= threshold:
        return _stuck(runs, loop, attempts, "the same failure")
    # A different wrong value each time may be a search, so it has twice as long.
    guesses = _wrong_values(thread)
    if len(guesses) >= 2 * threshold and not _closes_in([_error(run) for run in guesses]):
        return _stuck(runs, loop, guesses, f"{len(guesses)} different wrong results")
    if loop.count < 2:
        return loop
    headline = f"{_tests(last)} failed in the same way after {loop.count} different edits"
    loop = _with_edits(loop, runs, attempts[0])._replace(state="repeating")
    return _diagnosed(loop, f"{headline}: {_error(last)}")


def _attempts(runs: Sequence[Run], alike: list[Run]) -> tuple[list[Run], str | None]:
    """The runs that followed a new edit to code, and why the last run is not among them."""
    attempts, note = alike[:1], None
    for index, (before, run) in enumerate(pairwise(alike)):
        note = None
        if run.tree == before.tree:
            note = "This was a rerun with no edit, so it is not a new attempt."
        elif any(run.tree == earlier.tree for earlier in alike[:index]):
            note = "The files are back in a state that already failed; this is not a new attempt."
        elif run.command == before.command and run.edits and run.executed > before.executed:
            attempts = [run]  # the work is elsewhere, and is getting on
        elif _edited_after(runs[: runs.index(run) + 1], before):
            attempts.append(run)
    return attempts, note


def _cycle(thread: list[Run]) -> list[Run]:
    """The last two rounds of failures that come in turn."""
    turns = [[*same][-1] for _, same in groupby(thread, attrgetter("signature"))]
    for length in range(2, min(len(turns) // 2, _LONGEST_CYCLE) + 1):
        recent = turns[-2 * length :]
        keys = [run.signature for run in recent]
        if keys[length:] == keys[:length] and all(a.tree != b.tree for a, b in pairwise(recent)):
            return recent
    return []


def _wrong_values(thread: list[Run]) -> list[Run]:
    """The latest runs in which one check of one test failed, each with another message."""

    def check(run: Run) -> object:
        path, name, error, site = run.failures[0]
        kind = error.partition(":")[0]
        return path, name, run.executed, kind.isidentifier() and kind, site and site.line

    named = [run for run in thread if run.failures and run.failures[0].name]
    found: dict[str, Run] = {}
    for run in named if thread[-1:] == named[-1:] else ():
        if check(run) != check(named[-1]):
            found.clear()
        elif run.edits or not found:
            found.setdefault(steady(run.failures[0].error), run)
    return [*found.values()]


def _closes_in(errors: list[str]) -> bool:
    """Whether the number that changes from one error to the next does so in ever smaller steps."""
    numbers = [map(float, re.findall(r"-?\d+(?:\.\d+)?", error)) for error in errors[-4:]]
    values = next((column for column in zip(*numbers, strict=False) if len({*column}) > 1), ())
    steps = [abs(one - other) for one, other in pairwise(values)]
    return bool(steps) and all(one > other for one, other in pairwise(steps))


def _stuck(runs: Sequence[Run], loop: Loop, attempts: list[Run], result: str) -> Loop:
    loop = _with_edits(loop, runs, attempts[0])
    loop = loop._replace(state="stuck", count=len(attempts), streak=f"stuck {attempts[0].id}")
    facts = [("Test", _tests(runs[-1])), ("Error", _error(runs[-1]))]
    step = "check that the test reaches the edited code, and look at the values that it gets"
    if site := loop.site:
        where = quote(f"{site.path}:{site.line}", 120)
        where += f" in {quote(site.symbol, 80)}" if site.symbol else ""
        facts += [("Raised at", f"{where}, which was {'' if loop.site_edited else 'not '}edited")]
        if not loop.site_edited and kind_of(site.path) != "test":
            step = "read the code where it is raised; none of the edits touched it"
    facts.append(("Edited in vain", _places(loop.edited)))
    return _diagnosed(loop, f"{_STOP}: {loop.count} different edits gave {result}.", facts, step)


def _oscillating(loop: Loop, cycle: list[Run], edited: list[CodePlace], first: Run) -> Loop:
    turns = cycle[len(cycle) // 2 :]
    tests = [*dict.fromkeys(test for run in turns[::-1] for test in _about(run).tests)]
    facts = [(f"Failure {n}", f"{_tests(run)}, {_error(run)}") for n, run in enumerate(turns, 1)]
    loop = loop._replace(state="oscillating", streak=f"oscillating {first.id}")
    return _diagnosed(
        loop._replace(count=max(loop.count, 2), tests=tests, edited=edited),
        f"{_STOP}: {len(turns)} fixes undo each other.",
        [*facts, ("Edited in vain", _places(edited))],
        "find the one change that mends them all, or decide which expectation is wrong",
    )


def _flaky(runs: Sequence[Run], run: Run) -> Loop | None:
    other = next((earlier for earlier in runs if earlier.id in run.contradicts), None)
    if other is None or not (run.executed or other.executed):  # a server or a script may well vary
        return None
    failing = run if run.signature else other
    return _diagnosed(
        _about(failing)._replace(state="flaky", streak=f"flaky {failing.family}"),
        f"{_tests(failing)} gave different results on the same files, so the cause is no edit.",
        [("Error", _error(failing))],
        "look at time, order, randomness and the environment",
    )


def _made_to_pass(runs: Sequence[Run], threshold: int) -> Loop | None:
    """A test was stuck, then it was weakened, and the last run went green."""
    *before, green = runs
    mended = settled_among([green]) - settled_among(before)
    for index in reversed([index for index, run in enumerate(before) if run.id in mended]):
        loop = _of_failure(before[: index + 1], threshold)
        later = [weakened for after in runs[index + 1 :] for weakened in after.weakened]
        for test, found in product(loop.tests if loop.is_open else (), later):
            if found.is_of(test):
                where, streak = quote(f"{found.path}:{found.line}", 120), f"weakened {green.id}"
                return _diagnosed(
                    loop._replace(state="clear", tests=[test], weakened=found, streak=streak),
                    f"{quote(test_label(*test), 160)} was stuck for {loop.count} attempts, then it"
                    " was weakened, and the run went green.",
                    [("Weakened at", f"{where} ({found.how}), {quote(found.evidence, 160)}")],
                    "restore the test and fix the cause, or say why the test was wrong",
                )
    return None


def _diagnosed(
    loop: Loop, headline: str, facts: Sequence[tuple[str, str]] = (), step: str | None = None
) -> Loop:
    lines = [f"{label}: {fact}" for label, fact in (*facts, ("Next", step)) if fact]
    advice = "\n".join([headline, *lines])
    return loop._replace(advice=advice, diagnosis=Diagnosis(headline, facts, step))


def _about(run: Run) -> Loop:
    tests = [*dict.fromkeys(TestId(failed.path, failed.name) for failed in run.failures)]
    error, site = (run.failures[0].error, run.failures[0].site) if tests else (None, None)
    return Loop(signature=run.signature, tests=tests, error=error, site=site)


def _with_edits(loop: Loop, runs: Sequence[Run], first: Run) -> Loop:
    edited, site = _edited_after(runs, first), loop.site
    around = (p for p in edited if site and f"{site.symbol}.".startswith(f"{p.symbol}."))
    return loop._replace(edited=edited, site_edited=site and site.path in {p.path for p in around})


def _edited_after(runs: Sequence[Run], start: Run) -> list[CodePlace]:
    later = runs[runs.index(start) + 1 :]
    return [*{(place.path, place.symbol): place for run in later for place in run.edits}.values()]


def _tests(run: Run) -> str:
    if not run.failures:
        return quote(run.command, 80)
    first = quote(test_label(run.failures[0].path, run.failures[0].name), 160)
    return f"{first} and {count(run.failing - 1, 'other')}" if run.failing > 1 else first


def _error(run: Run) -> str:
    return quote(run.failures[0].error, 200) if run.failures else "no message"


def _places(places: Sequence[CodePlace]) -> str:
    return listed([quote(str(place), 80) for place in places], 5) or "no code"
