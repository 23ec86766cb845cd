"""Other processes, each of which adds a share of many files to the same index.

Not `multiprocessing`, which would run the main module of a program that calls forge once more.
"""

import marshal
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from forge_analyzers.git.files import Inventory
from forge_analyzers.git.repo import Repo

_MAX_PROCESSES = 4  # they write in turn, so more would only wait
_MIN_SHARE = 100  # files; fewer are read in the time that a process takes to start
_PROGRAM = "from forge_analyzers.predict.index.refresh import add_share; add_share()"

Files = dict[str, str]  # by a blob's key, a path that has it


@contextmanager
def shared_out(repo: Repo, inventory: Inventory, files: Files, total: int) -> Iterator[Files]:
    """Gives the caller's own share, and then waits. A worker that fails leaves its files out."""
    processes = min(_MAX_PROCESSES, os.cpu_count() or 1, len(files) // _MIN_SHARE)
    stored = [key for key, path in files.items() if inventory[path]]
    own = dict(files)
    with ExitStack() as stack:
        workers = []
        for number in range(1, processes):
            share = {key: own.pop(key) for key in stored[number::processes]}
            ids = {path: inventory[path] for path in share.values()}
            workers.append(stack.enter_context(_started((tuple(repo), ids, share, total))))
            stack.callback(workers[-1].kill)  # if the caller is interrupted
        yield own
        for worker in workers:
            worker.wait()


def received() -> tuple[Repo, Inventory, Files, int]:
    """In a worker: the arguments of `shared_out`, cut down to its share."""
    repo, inventory, files, total = marshal.loads(sys.stdin.buffer.read())
    return Repo(*repo), inventory, files, total


def _started(order: tuple[object, ...]) -> subprocess.Popen[bytes]:
    # Writing to a pipe would hold the caller until the worker has started.
    with tempfile.TemporaryFile() as file:
        file.write(marshal.dumps(order))  # type: ignore[arg-type]
        file.seek(0)
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-c", _PROGRAM]
        return subprocess.Popen(command, stdin=file, stdout=quiet, stderr=quiet)
