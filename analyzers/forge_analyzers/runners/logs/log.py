"""Reads any run's output in one pass, in bounded memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

import webencodings

from forge_analyzers.runners.logs.deaths import Deaths
from forge_analyzers.runners.logs.excerpt import LogExcerpt
from forge_analyzers.runners.logs.job import Job
from forge_analyzers.runners.logs.lines import LineBatch, batches
from forge_analyzers.runners.logs.reader import LogReader
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.logs.signature import VERSION, conclude
from forge_analyzers.runners.logs.weigh import weigh
from forge_analyzers.runners.logs.workspace import Workspace
from forge_analyzers.runners.tools import all_tools

__all__ = ["VERSION", "read_log", "read_text"]

_HEAD = 16_384  # characters in which a report shows its format


def read_log(chunks: Iterable[bytes]) -> Reading:
    """Consumes `chunks` to the end, whatever they hold."""
    return _read(webencodings.iter_decode(chunks, "utf-8")[0])


def read_text(text: str) -> Reading:
    return _read(iter([text.removeprefix("\ufeff")]))


def _read(pieces: Iterator[str]) -> Reading:
    head = ""
    while len(head) < _HEAD and (piece := next(pieces, None)) is not None:
        head += piece
    if head[:_HEAD].lstrip().startswith("<"):
        from forge_analyzers.runners.logs.junit import format_of, read_stream

        if report_format := format_of(head[:_HEAD]):
            reading = read_stream(report_format(), chain([head], pieces))
            deque(pieces, maxlen=0)
            return reading
    return _read_lines(chain([head], pieces))


def _read_lines(pieces: Iterable[str]) -> Reading:
    workspace, job, excerpt, deaths = Workspace(), Job(), LogExcerpt(), Deaths()
    readers: dict[str, LogReader] = {}
    previous = LineBatch([], 0)
    for raw in batches(pieces):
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
    reading, ended_at = weigh([reader for reader in in_order if reader.recognised], excerpt, job)
    if deaths.crashed_at > ended_at and not (reading.failures or job.passed):
        crash = conclude([deaths])
        reading = reading._replace(
            failed=True, signature=crash.signature, family=crash.family, failures=crash.failures
        )
    return reading._replace(
        ended=reading.ended and deaths.died_at <= ended_at,
        may_be_cut=reading.may_be_cut or workspace.may_be_cut,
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
