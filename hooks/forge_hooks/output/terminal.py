"""Colour, progress bars, and other people's text made harmless for a terminal or a CI log."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}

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


def complain(text: str) -> None:
    """On standard error. That nobody reads it any more does not change the exit code."""
    if sys.stderr is None:
        return
    try:
        print(text, file=sys.stderr, flush=True)
    except OSError:
        # Or Python fails again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


class Paint:
    """`paint(text, "red", "bold")` is `safe(text)`, coloured if the stream is a terminal."""

    def __init__(self, stream: TextIO | None) -> None:
        wanted = os.environ.get("FORCE_COLOR") or (
            stream and stream.isatty() and os.environ.get("TERM") != "dumb"
        )
        self._enabled = bool(wanted) and not os.environ.get("NO_COLOR")

    def __call__(self, text: str, *styles: str) -> str:
        text = safe(text)
        if not (self._enabled and styles and text):
            return text
        return f"\x1b[{';'.join(str(_CODES[style]) for style in styles)}m{text}\x1b[0m"


def with_progress(items: Iterable[T], total: int, label: str) -> Iterator[T]:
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


def indexing(files: Iterable[T], total: int) -> Iterator[T]:
    return with_progress(files, total, "Indexing")
