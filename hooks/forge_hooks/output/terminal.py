"""Colour, progress bars, and other people's text made harmless for a terminal or a CI log."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import TextIO, TypeVar

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}

T = TypeVar("T")
_PATIENCE_SECONDS = 1.0


def safe(text: str) -> str:
    """One line, in which escape sequences and workflow commands show rather than act."""
    text = visible(text).replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    return "\\" + text.lstrip() if text.lstrip().startswith("::") else text


def visible(text: str) -> str:
    """Control characters as escapes, so that none can hide or reorder code."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def percent(chance: float) -> str:
    return f"{max(chance, 0.01):.0%}"


def paint(text: str, *styles: str) -> str:
    """`safe(text)`, and on a terminal in colour, as in `paint(text, "red", "bold")`."""
    if not (text and styles and _has_colour()):
        return safe(text)
    return f"\x1b[{';'.join(str(_CODES[style]) for style in styles)}m{safe(text)}\x1b[0m"


@cache
def _has_colour() -> bool:
    """Painted text may go to either stream, so both have to be the terminal."""
    is_terminal = os.isatty(1) and os.isatty(2) and os.environ.get("TERM") != "dumb"
    return bool(is_terminal or os.environ.get("FORCE_COLOR")) and not os.environ.get("NO_COLOR")


def show(text: str, stream: TextIO | None) -> None:
    """That the reader has gone, as in `forge ... | head`, does not change the exit code."""
    if stream is None or not text:
        return
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        # Or Python fails again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(message: str, *styles: str) -> None:
    show(paint(f"forge: {message}", *styles), sys.stderr)


def show_status(line: str) -> None:
    """On a terminal, one line that the next replaces. An empty one clears it."""
    if os.isatty(2) and os.environ.get("TERM") != "dumb":
        echo(2, f"\r\x1b[K{paint(line, 'dim')}".encode())


def echo(descriptor: int, content: bytes) -> None:
    with suppress(OSError):  # `forge run ... | head`: the run is still read to its end
        while content:
            content = content[os.write(descriptor, content) :]


def echo_aside(_descriptor: int, content: bytes) -> None:
    """For when standard output belongs to JSON, or to git."""
    echo(2, content)


def with_progress(items: Iterable[T], total: int, label: str = "Indexing") -> Iterator[T]:
    """Quick work shows nothing, and so never pays for importing rich."""
    remaining, done = iter(items), 0
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for item in remaining:
        yield item
        done += 1
        if done < total and time.monotonic() > deadline and sys.stderr.isatty():
            break
    else:
        return
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    yield from track(remaining, label, total=total, completed=done, console=console, transient=True)
