"""A progress bar on standard error, for work that turns out to be slow."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_PATIENCE_SECONDS = 1.0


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
