"""What forge says of a loop. Text from a log is quoted and short, as an agent will read it."""

from collections.abc import Sequence
from typing import NamedTuple

from forge_analyzers.base.text import count, listed, quote
from forge_analyzers.code.paths import kind_of
from forge_analyzers.evidence.runs.history import CodePlace, Run, Weakened, test_label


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


def repeating(run: Run, attempts: int) -> Diagnosis:
    return Diagnosis(
        f"{_tests(run)} failed in the same way after {attempts} different edits: {_error(run)}"
    )


def stuck(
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


def guessing(run: Run, attempts: int, edited: Sequence[CodePlace]) -> Diagnosis:
    return Diagnosis(
        f"Stop editing and find the root cause: {attempts} edits gave {attempts} different wrong"
        " results, which come no closer.",
        [("Test", _tests(run)), ("Last error", _error(run)), ("Edited in vain", _places(edited))],
        "work the expected value out by hand, and find the first step where the code differs",
    )


def no_better(then: Run, now: Run) -> str:
    if now.failing > then.failing:
        return f"It has got worse: the failures went from {then.failing} to {now.failing}."
    return f"The last run is no better: {_error(now)}"


def oscillating(turns: Sequence[Run], edited: Sequence[CodePlace]) -> Diagnosis:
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


def flaky(run: Run, both_failed: bool) -> Diagnosis:
    results = "failed in different ways" if both_failed else "both passed and failed"
    return Diagnosis(
        f"{_tests(run)} {results} with the same files, so the cause is not in an edit.",
        [("Error", _error(run))],
        "look at time, order, randomness and the environment",
    )


def made_to_pass(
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
