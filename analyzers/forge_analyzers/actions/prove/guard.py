"""Ends what the tests started and deletes their copy, even if forge is killed.

forge runs this file as a program of its own, so it imports only the standard library. Each line on
its standard input lists the process groups that are running. The input ends when forge does.
"""

import glob
import os
import shutil
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress

MARK = "FORGE_PROVE"  # every process of a run inherits this variable, with the copy's folder


def end_processes(folder: str, groups: Iterable[int]) -> None:
    if sys.platform == "win32":
        return
    for group in groups:
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    # A server may have left its group. Only Linux can tell whose it is.
    for path in glob.glob("/proc/[0-9]*/environ"):
        with suppress(OSError), open(path, "rb") as file:
            if os.fsencode(f"{MARK}={folder}") in file.read().split(b"\0"):
                os.kill(int(path.split("/")[2]), signal.SIGKILL)


def delete(path: str) -> None:
    """A file, a link or a folder, though a test has made it read-only."""
    if os.path.islink(path) or os.path.isfile(path):
        os.remove(path)
    shutil.rmtree(path, ignore_errors=True)
    for parent, folders, _ in os.walk(path):
        for folder in (parent, *(os.path.join(parent, name) for name in folders)):
            with suppress(OSError):
                if not os.path.islink(folder):
                    os.chmod(folder, 0o700)
    shutil.rmtree(path, ignore_errors=True)


if __name__ == "__main__":
    last = "".join(sys.stdin.readlines()[-1:])
    end_processes(sys.argv[1], map(int, last.split()))
    delete(sys.argv[1])
