"""Whether the same failure keeps coming back across different edits."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Literal, NamedTuple

from forge_analyzers.base.config import load_config
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import count, listed, quote
from forge_analyzers.code.paths import kind_of
from forge_analyzers.evidence.progress import converges, is_no_better, is_regression, wrong_values
from forge_analyzers.evidence.runs import CodePlace, Run, TestId, Weakened, recent_runs, test_label
from forge_analyzers.git.location import current_branch

LoopState = Literal["clear", "repeating", "stuck", "oscillating", "flaky"]

_WORST_FIRST: tuple[LoopState, ...] = ("oscillating", "stuck", "flaky", "repeating", "clear")
_LONGEST_CYCLE = 8
_LEFT_BEHIND = 12  # later runs, none of which went back to the failing tests


class Diagnosis(NamedTuple):
    headline: str
    facts: Sequence[tuple[str, str]] = ()  # each with its label
    next_step: str | None = None

    def in_full(self) -> str:
        lines = [self.headline, *(f"{label}: {fact}" for label, fact in self.facts)]
        if self.next_step:
            lines.append(f"Next: {self.next_step}")
        return "\n".join(lines)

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
    """The state as of the last run, which failed."""
    thread = _thread(runs)
    loop = _of_thread(runs, thread, threshold)
    if loop.is_open or len(thread) < threshold:
        return loop
    # A loop stays open until something gets better.
    for index in reversed(range(1, len(thread) - 1)):
        then, since = thread[index], thread[index + 1 :]
        if all(is_no_better(then, later) for later in since):
            earlier = _of_thread(runs[: runs.index(then) + 1], thread[: index + 1], threshold)
            if earlier.is_open:
                return earlier._replace(note=_say_no_better(then, thread[-1]))
    return loop


def _of_thread(runs: Sequence[Run], thread: list[Run], threshold: int) -> Loop:
    last = runs[-1]
    attempts, note = _attempts(runs, [run for run in thread if run.signature == last.signature])
    loop = _about(last)._replace(count=len(attempts), note=note)
    if cycle := _cycle(thread):
        edited = _edited_after(runs, cycle[0])
        turns = cycle[len(cycle) // 2 :]
        return _diagnosed(loop, _say_oscillating(turns, edited))._replace(
            state="oscillating",
            count=max(loop.count, 2),
            tests=[*dict.fromkeys(test for run in turns[::-1] for test in _about(run).tests)],
            edited=edited,
            streak=f"oscillating {thread[0].id}",
        )
    if loop.count < threshold <= len(thread) and (
        found := _worsening(runs, thread, threshold) or _guessing(runs, thread, threshold)
    ):
        return found
    if loop.count < 2:
        return loop
    if loop.count < threshold:
        loop = _with_edits(loop, runs, attempts[0])
        return _diagnosed(loop, _say_repeating(last, loop.count))._replace(state="repeating")
    return _stuck(loop, runs, attempts, last)


def _with_edits(loop: Loop, runs: Sequence[Run], first: Run) -> Loop:
    edited = _edited_after(runs, first)
    site_edited = loop.site and any(_is_within(loop.site, place) for place in edited)
    return loop._replace(edited=edited, site_edited=site_edited)


def _stuck(loop: Loop, runs: Sequence[Run], attempts: list[Run], shown: Run) -> Loop:
    loop = _with_edits(loop, runs, attempts[0])._replace(count=len(attempts))
    loop = _diagnosed(loop, _say_stuck(shown, loop.count, loop.edited, loop.site_edited))
    return loop._replace(state="stuck", streak=f"stuck {attempts[0].id}")


def _cycle(thread: list[Run]) -> list[Run]:
    """The last two rounds of failures that come in turn, or of trees that do."""
    # Going to and fro once or twice is how one learns whether a failure was there before.
    for key, rounds in ((attrgetter("signature"), 2), (attrgetter("tree"), 3)):
        turns = [[*same][-1] for _, same in groupby(thread, key)]
        for length in range(2, min(len(turns) // rounds, _LONGEST_CYCLE) + 1):
            recent = turns[-rounds * length :]
            keys = [key(run) for run in recent]
            if keys[length:] == keys[:-length] and all(
                a.tree != b.tree for a, b in pairwise(recent)
            ):
                return recent[-2 * length :]
    return []


def _worsening(runs: Sequence[Run], thread: list[Run], threshold: int) -> Loop | None:
    """Each edit leaves the first failure as it was, and breaks more."""
    attempts = thread[-1:]
    for earlier in reversed(thread[:-1]):
        if not is_regression(earlier, attempts[0]):
            break
        attempts.insert(0, earlier)
    if len(attempts) < threshold:
        return None
    loop = _stuck(_about(attempts[0]), runs, attempts, attempts[0])
    return loop._replace(note=_say_no_better(attempts[0], thread[-1]))


def _guessing(runs: Sequence[Run], thread: list[Run], threshold: int) -> Loop | None:
    """One test gets a different wrong value each time. That may be a search, so it has longer."""
    last = thread[-1]
    for failed in (failed for failed in last.failures if failed.name):
        tries = wrong_values(thread, failed)
        if len(tries) >= 2 * threshold and not converges([error for _, error in tries]):
            first, shown = tries[0][0], last._replace(failures=[failed], failing=1)
            loop = _with_edits(_about(shown), runs, first)._replace(count=len(tries))
            loop = _diagnosed(loop, _say_guessing(shown, len(tries), loop.edited))
            return loop._replace(state="stuck", streak=f"stuck {first.id}")
    return None


def _thread(runs: Sequence[Run]) -> list[Run]:
    """The failing runs of the last one's tests since they last passed, without flaky ones."""
    ended = {id for run in runs if run.outcome == "passed" for id in run.retests}
    flaky = {id for run in runs if run.contradicts for id in (run.id, *run.contradicts)}
    thread, wanted = [], {runs[-1].id}
    for run in reversed(runs):
        if run.id in wanted and run.id not in ended:
            wanted.update(run.retests)
            thread += [] if run.id in flaky else [run]
    return thread[::-1]


def _attempts(runs: Sequence[Run], alike: list[Run]) -> tuple[list[Run], str | None]:
    """The runs that followed a new edit to code, and why the last run is not among them."""
    attempts: list[Run] = []
    note = None
    for index, run in enumerate(alike):
        note = None
        if index and run.tree == alike[index - 1].tree:
            note = "This was a rerun with no edit, so it is not a new attempt."
        elif any(run.tree == earlier.tree for earlier in alike[:index]):
            note = "The files are back in a state that already failed; this is not a new attempt."
        elif index and run.command == alike[index - 1].command and _gains(alike[index - 1], run):
            attempts = [run]  # the work is elsewhere, and is getting on
        elif not index or _edited_after(runs[: runs.index(run) + 1], alike[index - 1]):
            attempts.append(run)
    return attempts, note


def _gains(earlier: Run, later: Run) -> bool:
    """More tests pass, after an edit to code."""
    return bool(later.edits) and later.executed > earlier.executed


def _flaky(runs: Sequence[Run], run: Run) -> Loop | None:
    other = next((earlier for earlier in runs if earlier.id in run.contradicts), None)
    if other is None:
        return None
    failing = run if run.signature else other
    both_failed = bool(run.signature and other.signature)
    loop = _diagnosed(_about(failing), _say_flaky(failing, both_failed))
    return loop._replace(state="flaky", streak=f"flaky {failing.family}")


def _made_to_pass(runs: Sequence[Run], threshold: int) -> Loop | None:
    """A test was stuck, then it was weakened, and the last run went green."""
    *before, green = runs
    if green.outcome != "passed":
        return None
    ended = {id for run in before if run.outcome == "passed" for id in run.retests}
    for index, run in reversed(list(enumerate(before))):
        if run.id not in green.retests or run.id in ended:
            continue
        loop = _of_failure(before[: index + 1], threshold)
        later = [weakened for after in runs[index + 1 :] for weakened in after.weakened]
        for test in loop.tests if loop.is_open else ():
            if weakened := next((found for found in later if found.is_of(test)), None):
                loop = _diagnosed(loop, _say_made_to_pass(*test, loop.count, weakened))
                streak = f"weakened {green.id}"
                return loop._replace(state="clear", tests=[test], weakened=weakened, streak=streak)
    return None


def _diagnosed(loop: Loop, found: Diagnosis) -> Loop:
    return loop._replace(advice=found.in_full(), diagnosis=found)


def _about(run: Run) -> Loop:
    tests = [*dict.fromkeys(TestId(failed.path, failed.name) for failed in run.failures)]
    first = next(iter(run.failures), None)
    error, site = (first.error, first.site) if first else (None, None)
    return Loop(signature=run.signature, tests=tests, error=error, site=site)


def _edited_after(runs: Sequence[Run], start: Run) -> list[CodePlace]:
    later = runs[runs.index(start) + 1 :]
    return [*{(place.path, place.symbol): place for run in later for place in run.edits}.values()]


def _is_within(site: CodePlace, edited: CodePlace) -> bool:
    inside = f"{site.symbol}.".startswith(f"{edited.symbol}.")
    return site.path == edited.path and inside


def _say_repeating(run: Run, attempts: int) -> Diagnosis:
    return Diagnosis(
        f"{_tests(run)} failed in the same way after {attempts} different edits: {_error(run)}"
    )


def _say_stuck(
    run: Run, attempts: int, edited: Sequence[CodePlace], site_edited: bool | None
) -> Diagnosis:
    facts = [("Test", _tests(run)), ("Error", _error(run))]
    site = run.failures[0].site if run.failures else None
    if site:
        where = quote(f"{site.path}:{site.line}", 120)
        where += f" in {quote(site.symbol, 80)}" if site.symbol else ""
        facts.append(("Raised at", f"{where}, which was {'' if site_edited else 'not '}edited"))
    facts.append(("Edited in vain", _places(edited)))
    if site and not site_edited and kind_of(site.path) != "test":
        step = "read the code where it is raised; none of the edits touched it"
    else:
        step = "check that the test reaches the edited code, and look at the values that it gets"
    return Diagnosis(
        f"Stop editing and find the root cause: {attempts} different edits gave the same failure.",
        facts,
        step,
    )


def _say_guessing(run: Run, attempts: int, edited: Sequence[CodePlace]) -> Diagnosis:
    return Diagnosis(
        f"Stop editing and find the root cause: {attempts} edits gave {attempts} different wrong"
        " results, which come no closer.",
        [("Test", _tests(run)), ("Last error", _error(run)), ("Edited in vain", _places(edited))],
        "work the expected value out by hand, and find the first step where the code differs",
    )


def _say_no_better(then: Run, now: Run) -> str:
    if now.failing > then.failing:
        return f"It has got worse: the failures went from {then.failing} to {now.failing}."
    return f"The last run is no better: {_error(now)}"


def _say_oscillating(turns: Sequence[Run], edited: Sequence[CodePlace]) -> Diagnosis:
    """`turns` are the runs of one round."""
    is_pair = len(turns) == 2
    labels = ["One failure", *["The other" if is_pair else "The next"] * (len(turns) - 1)]
    failures = [f"{_tests(run)}, {_error(run)}" for run in turns]
    what = "two fixes undo each other" if is_pair else f"{len(turns)} fixes go round in a circle"
    return Diagnosis(
        f"Stop editing and find the root cause: {what}.",
        [*zip(labels, failures, strict=True), ("Edited in vain", _places(edited))],
        f"find the one change that meets {'both' if is_pair else 'all'}, or decide which"
        " expectation is wrong",
    )


def _say_flaky(run: Run, both_failed: bool) -> Diagnosis:
    results = "failed in different ways" if both_failed else "both passed and failed"
    return Diagnosis(
        f"{_tests(run)} {results} with the same files, so the cause is not in an edit.",
        [("Error", _error(run))],
        "look at time, order, randomness and the environment",
    )


def _say_made_to_pass(
    path: str | None, name: str | None, attempts: int, weakened: Weakened
) -> Diagnosis:
    where = quote(f"{weakened.path}:{weakened.line}" if weakened.path else name or "", 120)
    return Diagnosis(
        f"{quote(test_label(path, name), 160)} was stuck for {attempts} attempts, then it was"
        " weakened, and the run went green.",
        [("Weakened at", f"{where} ({weakened.how}), {quote(weakened.evidence, 160)}")],
        "restore the test and fix the cause, or say why the test was wrong",
    )


def _tests(run: Run) -> str:
    if not run.failures:
        return quote(run.command, 80)
    first = quote(test_label(run.failures[0].path, run.failures[0].name), 160)
    return f"{first} and {count(run.failing - 1, 'other')}" if run.failing > 1 else first


def _error(run: Run) -> str:
    return quote(run.failures[0].error, 200) if run.failures else "no message"


def _places(places: Sequence[CodePlace]) -> str:
    return listed([quote(str(place), 80) for place in places], 5) or "no code"
