"""Raw output to the lines that a person would have seen, in batches of bounded size."""

import re
from collections.abc import Iterable, Iterator

MAX_LINE = 2_000
_MAX_RAW_LINE = 8 * MAX_LINE  # leaves room for colour codes
_BATCH = 250_000  # characters

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b]*+(?:\x07|\x1b\\)|[ -/]*+[0-~])")
_CI_PREFIX = re.compile(
    r"(?:(?:[^\t]{1,99}+\t){2})?\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,18}+Z(?: \d\d[OE][ +]| |$)"
    r"|\[(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.]*+Z?\](?: |$)"  # Jenkins, TeamCity
    r"|#\d++ \d++\.\d++(?: |$)"  # docker build
    r"|[a-z][\w.-]{0,60}[-_]\d{1,2} ++\|(?: |$)"  # docker compose
    r"|[@a-z][\w/.-]{0,60}+:(?:test|lint|build|typecheck):(?: |$)"  # turbo
)
WORKSPACE = re.compile(
    r"(?m)^(?:[@a-z][\w/.-]{0,60}+[: ]test[\w:-]*: |> nx run |Scope: .* workspace)"
)


def batches(pieces: Iterable[str]) -> Iterator[list[str]]:
    """Where a batch ends depends on the text alone, not on how it arrived."""
    batch: list[str] = []
    size = 0
    for raw in _raw_lines(pieces):
        batch.append(line := visible(raw))
        size += len(line) + 10
        if size > _BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def visible(line: str) -> str:
    if "\x1b" in line:
        line = _ESCAPE.sub("", line.rpartition("\x1b[1G")[2])  # back to the first column
    if prefix := _CI_PREFIX.match(line):
        line = line[prefix.end() :]
    # A log copied from a web page has no-break spaces.
    return line[:MAX_LINE].replace("\xa0", " ").rstrip().removeprefix("##[error]")


def _raw_lines(pieces: Iterable[str]) -> Iterator[str]:
    """A lone carriage return ends a line too: what follows it overwrote a progress bar."""
    rest, after_return = "", False
    for piece in pieces:
        for start in range(0, len(piece), _BATCH):
            part = piece[start : start + _BATCH]
            if after_return:
                part = part.removeprefix("\n")
            after_return = part.endswith("\r")
            *lines, rest = (rest + part.replace("\r\n", "\n").replace("\r", "\n")).split("\n")
            rest = rest[:_MAX_RAW_LINE]
            for line in lines:
                yield line[:_MAX_RAW_LINE]
    if rest:
        yield rest
