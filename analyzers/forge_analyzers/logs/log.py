"""Reads any run's output in one pass, in bounded memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, cast

import webencodings

from forge_analyzers.logs.deaths import Deaths
from forge_analyzers.logs.lines import WORKSPACE, batches
from forge_analyzers.logs.reader import LogReader
from forge_analyzers.logs.reading import Reading
from forge_analyzers.logs.signature import VERSION, conclude
from forge_analyzers.tools import all_tools

if TYPE_CHECKING:
    from forge_analyzers.logs.fallback import Fallback

__all__ = ["VERSION", "read_log", "read_text"]

_HEAD = 16_384  # characters in which a report shows its format


def read_log(chunks: Iterable[bytes]) -> Reading:
    """Consumes `chunks` to the end, whatever they hold."""
    return _read(cast(Iterator[str], webencodings.iter_decode(chunks, "utf-8")[0]))


def read_text(text: str) -> Reading:
    return _read(iter([text.removeprefix("\ufeff")]))


def _read(pieces: Iterator[str]) -> Reading:
    head = ""
    while len(head) < _HEAD and (piece := next(pieces, None)) is not None:
        head += piece
    if head[:_HEAD].lstrip().startswith("<"):
        from forge_analyzers.logs.junit import format_of, read_stream

        if report_format := format_of(head[:_HEAD]):
            reading = read_stream(report_format(), chain([head], pieces))
            deque(pieces, maxlen=0)
            return reading
    reading = _read_lines(chain([head], pieces))
    return reading._replace(may_be_cut=True) if WORKSPACE.search(head) else reading


def _read_lines(pieces: Iterable[str]) -> Reading:
    readers: dict[str, LogReader] = {}
    fallback: Fallback | None = None
    deaths = Deaths()
    previous: list[str] = []
    position = 0
    for batch in batches(pieces):
        text = "\n".join(["", *batch, ""])
        for tool in all_tools():
            if tool.reader and tool.name not in readers and any(cue in text for cue in tool.cues):
                reader = readers[tool.name] = tool.reader()
                reader.name = tool.name
                # A cue may be a closing summary, so the reader starts one batch back.
                _feed(reader, previous, position - len(previous))
        for reader in readers.values():
            _feed(reader, batch, position)
        if Deaths.may_be_in(text):
            _feed(deaths, batch, position)
        if not any(map(_has_the_floor, readers.values())):
            fallback = fallback or _new_fallback()
            if not fallback.is_full():
                _feed(fallback, batch, position)
        previous, position = batch, position + len(batch)
    for reader in readers.values():
        reader.finish()
    in_order = [readers[tool.name] for tool in all_tools() if tool.name in readers]
    recognised = [reader for reader in in_order if reader.recognised]
    summaries = [reader.totals_at for reader in recognised if reader.totals_at]
    ended_at = max(summaries, default=fallback.totals_at if fallback else 0)
    reading = _weigh(recognised, fallback)
    if reading.failed is False and deaths.crashed_at > ended_at:
        crash = conclude([deaths])
        reading = reading._replace(
            failed=True, signature=crash.signature, family=crash.family, failures=crash.failures
        )
    return reading._replace(ended=False) if deaths.died_at > ended_at else reading


def _new_fallback() -> "Fallback":
    # Its patterns take longer to compile than a known runner's log takes to read.
    from forge_analyzers.logs.fallback import Fallback

    return Fallback()


def _has_the_floor(reader: LogReader) -> bool:
    """It has the failures, or is in the midst of a long run: the slow fallback can rest."""
    in_long_run = len(reader.tests) > 1_000 and not reader.totals_at
    return reader.recognised and not reader.circumstantial and bool(reader.problems or in_long_run)


def _feed(reader: LogReader, lines: list[str], start: int) -> None:
    for reader.position, line in enumerate(lines, start + 1):
        reader.feed(line)


def _weigh(readers: list[LogReader], fallback: "Fallback | None") -> Reading:
    """A runner's own verdict outranks errors that its tests may merely have printed."""
    readers.sort(key=lambda reader: not (reader.problems or reader.failed))
    direct = [reader for reader in readers if not reader.circumstantial]
    reading = conclude(direct)
    if reading.failures:
        return reading
    fallback = fallback or _new_fallback()
    ended_at = max((reader.totals_at for reader in direct), default=0)
    if reading.failed is False and fallback.failed_at <= ended_at:
        return reading
    if reading.failed is None and ended_at and not fallback.tests_failed_at > ended_at:
        crashes = [r for r in readers if r.circumstantial and r.problems]
        return conclude(crashes + direct)
    others = [reader for reader in readers if reader.circumstantial and reader.problems]
    # An unknown runner names its tests, and may have passed in spite of a logged traceback.
    if others and not fallback.tests_failed_at and (direct or fallback.verdict() is not False):
        return conclude(others + direct)
    guess = fallback.reading()
    if not direct:
        return guess
    if not (guess.failed or reading.failed):
        return reading
    runner = reading.runner if reading.failed else None
    named = {test[:2]: test for test in (*guess.tests, *reading.tests)}
    return guess._replace(
        failed=True,
        runner=runner,
        passed=reading.passed,
        tests=list(named.values()),
        ended=reading.ended,
        may_be_cut=reading.may_be_cut,
    )
