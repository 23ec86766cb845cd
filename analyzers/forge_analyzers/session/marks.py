"""Small marks in the cache: what has been said once, what is kept between hooks, and last runs."""

import os
import time
import zlib

from forge_analyzers.base.state import cache_folder, make_folder, replace_file

_KEPT_SECONDS = 2 * 24 * 3600


def first_time(common_dir: str, *parts: str) -> bool:
    """True once for these parts, even between processes that ask at the same moment."""
    try:
        path = _mark(common_dir, "said", name_for(*parts))
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o666))
    except FileExistsError:
        return False
    except OSError:  # where nothing can be written, a repeat is better than silence
        pass
    return True


def keep(common_dir: str, session: str, topic: str, text: str) -> None:
    """For a later hook of the same conversation."""
    try:
        path = _mark(common_dir, "said", name_for("kept", session, topic))
        replace_file(path, text.encode(errors="replace"))
    except OSError:
        pass


def kept(common_dir: str, session: str, topic: str) -> str:
    path = os.path.join(cache_folder(common_dir), "said", name_for("kept", session, topic))
    try:
        with open(path, "rb") as file:
            return file.read().decode()
    except OSError:
        return ""


def name_for(*parts: str) -> str:
    key = "\0".join(parts).encode(errors="replace")
    return f"{zlib.crc32(key):08x}{zlib.adler32(key):08x}"


def forget_old(common_dir: str) -> None:
    for kind in ("said", "jobs"):
        try:
            for entry in os.scandir(os.path.join(cache_folder(common_dir), kind)):
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    os.remove(entry.path)
        except OSError:
            pass


def note_run(common_dir: str, hook: str) -> None:
    try:
        with open(_mark(common_dir, "ran", hook), "wb") as file:
            os.utime(file.name)
    except OSError:
        pass


def last_run(common_dir: str, hook: str) -> float | None:
    path = os.path.join(cache_folder(common_dir), "ran", hook)
    return os.stat(path).st_mtime if os.path.exists(path) else None


def _mark(common_dir: str, kind: str, name: str) -> str:
    folder = os.path.join(cache_folder(common_dir), kind)
    make_folder(folder)
    return os.path.join(folder, name)
