"""Which part of a log that commands write to has not been read as a run yet."""

import os
import zlib

from forge_analyzers.runners.command_line import appends_output
from forge_analyzers.session.marks import first_time, keep, kept

_KNOWN_BY = 4096  # bytes before the place, which tell that the file has not been replaced since


def take_unread(common_dir: str, log: str, command: str) -> int | None:
    """Where the command's own output starts, once. None if it has written nothing.

    In `make && pytest > out.log` the tests may never start, and the log is then an old one.
    """
    try:
        status, log = os.stat(log), os.path.realpath(log)
        if not os.path.isfile(log) or not first_time(common_dir, log, str(status.st_mtime_ns)):
            return None
        place = kept(common_dir, "", log)
        start = int(place.partition(":")[0]) if place and appends_output(command) else 0
        keep(common_dir, "", log, _place(log, status.st_size))
        return start if place == _place(log, start) else 0
    except OSError:
        return None


def _place(log: str, offset: int) -> str:
    with open(log, "rb") as file:
        file.seek(max(offset - _KNOWN_BY, 0))
        return f"{offset}:{zlib.crc32(file.read(min(offset, _KNOWN_BY)))}"
