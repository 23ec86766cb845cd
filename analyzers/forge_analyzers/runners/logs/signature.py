"""From what the readers saw to a `Reading`: redacted, bounded, and with its identities."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b

from forge_analyzers.base.redaction import redact
from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.runners.logs.noise import steady, without_values
from forge_analyzers.runners.logs.reader import MAX_NAME, LogReader, Problem
from forge_analyzers.runners.logs.reading import Failure, Frame, Reading, TestResult

# Raise it with a change to how signatures are made. Earlier runs then match no later one.
VERSION = 1
MAX_MESSAGE = 500
_UNTYPED = "error"


def conclude(readers: Sequence[LogReader]) -> Reading:
    """One reading from all that the readers saw. The first of them names the run."""
    tally = LogReader()
    problems = [problem for reader in readers for problem in _with_unexplained(reader)]
    for reader in readers:
        for (path, name), outcome in reader.tests.items():
            tally.record(path, name, outcome)
    failures: dict[tuple[str | None, str, int], Failure] = {}
    repeats: Counter[str] = Counter()
    families = set()
    for problem in problems:
        failure, family = _identify(problem)
        line = failure.frames[0].line if failure.frames and not failure.test else 0
        if (key := (failure.path, failure.signature, line)) not in failures:
            # One complaint in fewer places is progress, so each place counts.
            repeats[failure.signature] += 1
            if (number := repeats[failure.signature]) > 1:
                failure = failure._replace(signature=digest([f"{failure.signature} {number}"]))
            failures[key] = failure
        families.add(family)
        if problem.test:
            tally.record(problem.path, problem.test, "failed")
    given = [reader.passed for reader in readers if reader.passed is not None]
    failed: bool | None = None
    if failures or any(reader.failed for reader in readers):
        failed = True
    elif any(given) or "passed" in tally.tests.values() or any(r.checked for r in readers):
        failed = False
    naming = [reader for reader in readers if reader.names_the_run]
    # A compiler's errors or a traceback need no summary beside a runner's.
    leading = [reader for reader in naming if not reader.circumstantial] or naming
    return Reading(
        failed,
        (naming or readers)[0].name or None if readers else None,
        digest(failure.signature for failure in failures.values()) if failures else None,
        digest(families) if failures else None,
        list(failures.values()),
        sum(given) if given else None,
        [
            TestResult(path and _safe(path), _safe(name), outcome)
            for (path, name), outcome in tally.tests.items()
        ],
        tally.complete and all(reader.complete for reader in readers),
        ended=bool(leading) and all(reader.ended and not reader.stopped for reader in leading),
        may_be_cut=any(reader.may_be_cut for reader in leading),
        passed_without_summary=sum(reader.passed_without_summary for reader in leading),
        in_packages={
            (package, _safe(name)): outcome
            for reader in readers
            for (package, name), outcome in reader.in_packages.items()
        },
    )


def digest(parts: Iterable[str]) -> str:
    """A short hash of the parts, whatever their order and however often one is repeated."""
    text = "\n".join([str(VERSION), *sorted(set(parts))])
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def _with_unexplained(reader: LogReader) -> list[Problem]:
    """Adds the tests that are marked as failed in a log whose details were cut off."""
    explained = {problem.test[:MAX_NAME] for problem in reader.problems if problem.test}
    parents = {
        name[: slash.start()]
        for (_, name), outcome in reader.tests.items()
        if outcome == "failed"
        for slash in re.finditer("/| > ", name)
    }
    for (path, name), outcome in reader.tests.items():
        if outcome == "failed" and name not in explained and name not in parents:
            reader.begin(Problem(path, name))
    return reader.problems


def _identify(problem: Problem) -> tuple[Failure, str]:
    # Redacting comes first, so that a signature says nothing about a secret.
    message = redact("\n".join(problem.lines))
    test = problem.test and _safe(problem.test)
    kind = _UNTYPED if problem.kind in ("", "Error") else _safe(problem.kind)
    if kind != (short := re.split(r"\.|::|\\", kind)[-1]) and short[:1].isupper():
        kind = short
    subject = "\0".join([_file(problem), steady(f"{test or ''}{redact(problem.case)}"), kind])
    # `assert` makes what follows a comparison, whose values are kept.
    values = steady(f"assert {message}" if "Assert" in kind else message)
    failure = Failure(
        problem.path and _safe(problem.path[-MAX_NAME:]),
        test,
        kind,
        message if len(message) <= MAX_MESSAGE else message[: MAX_MESSAGE - 1] + "…",
        [Frame(_safe(f.path), f.line, f.function and _safe(f.function)) for f in problem.frames],
        digest([f"{subject}\0{values}"]),
        steady(_safe(problem.case)),
    )
    wording = without_values(message) if kind == _UNTYPED and not test else ""
    return failure, f"{subject}\0{wording}"


def _file(problem: Problem) -> str:
    """Only Python's runners name a test's file in every mode; its folder varies with the cwd."""
    path = problem.path or ""
    if problem.test:
        function = problem.test.rpartition("::")[2]
        path = path or next((f.path for f in problem.frames if f.function == function), "")

    complained_of = not problem.test and problem.frames and problem.frames[0].path == path
    if not ((language_of(path) or UNKNOWN).tests.tests_named_by_file or complained_of):
        return ""
    return re.split(r"[\\/]", path)[-1]


def _safe(text: str) -> str:
    return redact(text)[:MAX_NAME]
