"""One reading from what the tools' readers, the CI service and the fallback each make of a log."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from forge_analyzers.runners.logs.excerpt import LogExcerpt
from forge_analyzers.runners.logs.job import Job
from forge_analyzers.runners.logs.reader import LogReader
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.logs.signature import conclude

if TYPE_CHECKING:
    from forge_analyzers.runners.logs.fallback import Fallback


def weigh(readers: list[LogReader], excerpt: LogExcerpt, job: Job) -> tuple[Reading, int]:
    """Also gives the position of the last summary.

    A runner's own verdict outranks errors that its tests may merely have printed.
    """
    readers.sort(key=lambda reader: not (reader.problems or reader.failed))
    direct = [reader for reader in readers if not reader.circumstantial]
    ended_at = max((reader.totals_at for reader in direct), default=0)
    reading = conclude(direct)
    if reading.failures:
        return reading, ended_at
    if reading.failed is False and not job.failed:
        later = _guess(excerpt, lambda position: position > ended_at)
        if not (later.failed if job.passed else later.failed_at):
            return reading, ended_at
    fallback = _guess_at_the_job(excerpt, job)
    others = []
    for reader in readers:
        if reader.circumstantial and not job.passed:
            reader.problems = [p for p in reader.problems if job.may_explain(p.position)]
            others += [reader] if reader.problems else []
    nothing_ran = reading.failed is None and ended_at and fallback.tests_failed_at <= ended_at
    # An unknown runner names its tests, and may have passed in spite of a logged traceback.
    may_have_failed = direct or job.failed or fallback.verdict() is not False
    if (nothing_ran and not job.failed) or (
        others and not fallback.names_failed_tests() and may_have_failed
    ):
        return conclude(others + direct), ended_at
    if not fallback.names_failed_tests() and any(reader.complaints for reader in direct):
        for reader in direct:
            reader.problems = reader.complaints
        return conclude(direct), ended_at
    guess = fallback.reading()
    return _joined(guess, reading) if direct else guess, ended_at or fallback.totals_at


def _guess_at_the_job(excerpt: LogExcerpt, job: Job) -> "Fallback":
    fallback = _guess(excerpt, job.may_explain)
    if job.failed and not fallback.names_failed_tests():
        # A step may be allowed to fail, and leave it to a later one to fail the job.
        whole = _guess(excerpt, lambda position: True)
        fallback = whole if whole.counts_failed_tests else fallback
    if job.failed:
        fallback.job_failed(job.last_words)
    elif job.passed and not fallback.failed:
        fallback.job_passed()
    return fallback


def _guess(excerpt: LogExcerpt, is_wanted: Callable[[int], bool]) -> "Fallback":
    # Its patterns take longer to compile than a known runner's log takes to read.
    from forge_analyzers.runners.logs.fallback import Fallback

    fallback = Fallback()
    for fallback.position, line in excerpt.lines():
        if is_wanted(fallback.position):
            fallback.feed(line)
    fallback.finish()
    fallback.complete &= excerpt.complete or not fallback.verdict()
    return fallback


def _joined(guess: Reading, reading: Reading) -> Reading:
    if not (guess.failed or reading.failed):
        return reading
    named = {test[:2]: test for test in (*guess.tests, *reading.tests)}
    return guess._replace(
        failed=True,
        runner=reading.runner if reading.failed else None,
        passed=reading.passed,
        tests=list(named.values()),
        ended=reading.ended,
        may_be_cut=reading.may_be_cut,
    )
