"""The gate's reasons, in words. Each that is not a failure comes with its remedy."""

from forge_analyzers.base.text import count, quote
from forge_analyzers.evidence.gate.ledger import StandingFailure
from forge_analyzers.evidence.gate.suite_result import Lookup, SuiteResult, why_doubted
from forge_analyzers.evidence.runs.history import Run, test_label

_MAX_TESTS = 3
_EVASIONS = {
    "skipped": "skipped",
    "deleted": "deleted or renamed away",
    "relaxed": "left out or let through by a setting",
    "special-cased": "given its answer by a special case",
    "focused": "shut out by a mark on another test",
    "revalued": "given another expected value, with no change to the code",
}


def failed(command: str) -> str:
    return f"{quote(command, 80)} failed on these files"


def failed_later(command: str) -> str:
    return f"{quote(command, 80)} failed after the tests had passed; mend it, or run them again"


def unfinished(run: Run) -> str:
    why = why_doubted(run.doubt) if run.doubt else f"was stopped by {run.stopped}; let it finish"
    return f"on these files, {quote(run.command, 80)} {why}"


def unsettled(failures: list[StandingFailure], latest: SuiteResult) -> list[str]:
    reasons = [_of_one(failure, latest) for failure in failures[:_MAX_TESTS]]
    if (rest := len(failures) - _MAX_TESTS) > 0:
        reasons.append(f"and {count(rest, 'more failure')} not seen to pass")
    return reasons


def _of_one(failure: StandingFailure, latest: SuiteResult) -> str:
    command = quote(failure.run.command, 80)
    test = quote(test_label(*failure.test), 120) if any(failure.test) else command
    if found := failure.evasion:
        how = _EVASIONS.get(found.sort, "made to check less")
        place = quote(f"{found.path}:{found.line}", 120)
        return f"{test} failed, and was then {how} ({place}); undo that, or waive it with a reason"
    if failure.passed_apart:
        return f"{test} failed on these files, and passed only among fewer tests; run {command}"
    if failure.passed_unchecked:
        return (
            f"{test} failed and then passed, but forge keeps no copy of the files that failed;"
            " see for yourself that it was not weakened (a failure counts for a day)"
        )
    if Lookup(latest).named(*failure.key) == "skipped":
        return f"{test} failed, and the last run skipped it; make it run"
    if latest.run and latest.run.command == failure.last.command and latest.run.is_complete:
        return f"{test} failed, and {command} now leaves it out; make it run"
    return f"{test} failed, and has not been run since; run {command}"
