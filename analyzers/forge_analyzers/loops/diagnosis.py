"""What forge says of a loop. Text from a log is quoted and short, as an agent will read it."""

from collections.abc import Sequence

from forge_analyzers.kinds import kind_of
from forge_analyzers.runs.history import CodePlace, Run, Weakened, test_label
from forge_analyzers.text import count, listed, quote


def repeating(run: Run, attempts: int) -> str:
    return f"{_tests(run)} failed in the same way after {attempts} different edits: {_error(run)}"


def stuck(run: Run, attempts: int, edited: Sequence[CodePlace], site_edited: bool | None) -> str:
    lines = [
        f"Stop editing and find the root cause: {attempts} different edits gave the same failure.",
        f"Test: {_tests(run)}",
        f"Error: {_error(run)}",
    ]
    site = run.failures[0].site if run.failures else None
    if site:
        where = quote(f"{site.path}:{site.line}", 120)
        where += f" in {quote(site.symbol, 80)}" if site.symbol else ""
        lines.append(f"Raised at: {where}, which was {'' if site_edited else 'not '}edited")
    lines.append(f"Edited in vain: {_places(edited)}")
    if site and not site_edited and kind_of(site.path) != "test":
        step = "read the code where it is raised; none of the edits touched it"
    else:
        step = "check that the test reaches the edited code, and look at the values that it gets"
    return "\n".join([*lines, f"Next: {step}"])


def oscillating(run: Run, other: Run, edited: Sequence[CodePlace]) -> str:
    return "\n".join(
        (
            "Stop editing and find the root cause: two fixes undo each other.",
            f"One failure: {_tests(other)}, {_error(other)}",
            f"The other: {_tests(run)}, {_error(run)}",
            f"Edited in vain: {_places(edited)}",
            "Next: find the one change that meets both, or decide which expectation is wrong",
        )
    )


def flaky(run: Run, both_failed: bool) -> str:
    results = "failed in different ways" if both_failed else "both passed and failed"
    return (
        f"{_tests(run)} {results} with the same files, so the cause is not in an edit.\n"
        f"Error: {_error(run)}\n"
        "Next: look at time, order, randomness and the environment"
    )


def made_to_pass(path: str | None, name: str | None, attempts: int, weakened: Weakened) -> str:
    where = quote(f"{weakened.path}:{weakened.line}" if weakened.path else name or "", 120)
    return (
        f"{quote(test_label(path, name), 160)} was stuck for {attempts} attempts, then it was"
        " weakened, and the run went green.\n"
        f"Weakened at: {where} ({weakened.how}), {quote(weakened.evidence, 160)}\n"
        "Next: restore the test and fix the cause, or say why the test was wrong"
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
