"""Reads any run's output in one pass, in bounded memory."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import webencodings

from forge_analyzers.runners.logs.fallback import Fallback
from forge_analyzers.runners.logs.lines import LineBatch, LogExcerpt, batches
from forge_analyzers.runners.logs.reader import LogReader
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.logs.signature import VERSION, conclude
from forge_analyzers.runners.logs.surroundings import CiJob, Deaths, Workspace
from forge_analyzers.runners.tools import all_tools

__all__ = ["VERSION", "read_log", "read_text"]

_HEAD = 16_384  # characters in which a report shows its format
_REPLAYS = ("cache hit", " cache]", "match the cache")
_REPLAYED = (  # by Turborepo, and by Nx
    r"(?m)^([^\s:]+):test\S* cache hit|\bnx run ([^\s:]+):test\S* +\[[^\]]{0,60}cache"
)


def read_log(chunks: Iterable[bytes]) -> Reading:
    """Reads a log or an XML report. It consumes `chunks` to the end, whatever they hold."""
    return _read(webencodings.iter_decode(chunks, "utf-8")[0])


def read_text(text: str) -> Reading:
    return _read(iter([text.removeprefix("\ufeff")]))


def _read(pieces: Iterator[str]) -> Reading:
    head = ""
    while len(head) < _HEAD and (piece := next(pieces, None)) is not None:
        head += piece
    if head[:_HEAD].lstrip().startswith("<"):
        from forge_analyzers.runners.xml_reports import read_report, report_root

        if root := report_root(head[:_HEAD]):
            return read_report(root, chain([head], pieces))
    return _read_lines(chain([head], pieces))


def _read_lines(pieces: Iterable[str]) -> Reading:
    workspace, job, excerpt, deaths = Workspace(), CiJob(), LogExcerpt(), Deaths()
    readers: dict[str, LogReader] = {}
    previous = LineBatch([], 0)
    replayed: list[str] = []
    for raw in batches(pieces):
        if raw.holds(_REPLAYS):
            replayed += map("".join, re.findall(_REPLAYED, "\n".join(raw.lines)))
        batch = job.without_set_up(workspace.untangled(raw))
        _offer(batch, previous, readers)
        excerpt.add(batch)
        deaths.search(batch)
        previous = batch
    for reader in readers.values():
        reader.finish()
    if workspace.failed:
        job.fail([])
    in_order = [readers[tool.name] for tool in all_tools() if tool.name in readers]
    reading, ended_at = _weigh([reader for reader in in_order if reader.recognised], excerpt, job)
    if deaths.crashed_at > ended_at and not (reading.failures or job.passed):
        crash = conclude([deaths])
        reading = reading._replace(
            failed=True, signature=crash.signature, family=crash.family, failures=crash.failures
        )
    return reading._replace(
        ended=reading.ended and deaths.died_at <= ended_at,
        may_be_cut=reading.may_be_cut or workspace.may_be_cut,
        runners=[reader.name for reader in in_order if reader.recognised],
        replayed=replayed,
    )


def _offer(batch: LineBatch, previous: LineBatch, readers: dict[str, LogReader]) -> None:
    """A reader that has not yet recognised the log gets only the batches with one of its cues."""
    for tool in all_tools():
        reader = readers.get(tool.name)
        if tool.reader and ((reader and reader.recognised) or batch.holds(tool.cues)):
            reader = readers[tool.name] = reader or tool.reader()
            reader.name = reader.name or tool.name
            # A cue may be a closing summary, so the reader starts one batch back.
            for part in (previous, batch) if reader.position < batch.start else (batch,):
                for reader.position, line in enumerate(part.lines, part.start + 1):
                    reader.feed(line)


def _weigh(readers: list[LogReader], excerpt: LogExcerpt, job: CiJob) -> tuple[Reading, int]:
    """One reading from the readers, the CI service and the fallback, and where its summary is.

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


def _guess_at_the_job(excerpt: LogExcerpt, job: CiJob) -> Fallback:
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


def _guess(excerpt: LogExcerpt, is_wanted: Callable[[int], bool]) -> Fallback:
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
        in_packages=reading.in_packages,
        ended=reading.ended,
        may_be_cut=reading.may_be_cut,
    )
