"""What every command depends on: the program on PATH, the configuration, the journal, a base."""

import os
import shutil
import subprocess
import sysconfig

from forge_analyzers import __version__
from forge_analyzers.base.config import load_config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import count, decode, quote
from forge_analyzers.git.history import default_base
from forge_analyzers.git.repo import Repo
from forge_hooks.cli.doctor import SetupCheck

_SECONDS_TO_ANSWER = 10


def check_setup(repo: Repo) -> list[SetupCheck]:
    checks, trunk = [_program("forge"), _program("git-forge")], None
    try:
        trunk = load_config(repo.root).default_branch
        checks.append(SetupCheck("configuration", "ok", "valid"))
    except (ForgeError, OSError) as error:
        checks.append(SetupCheck("configuration", "broken", str(error), "mend the file"))
    checks.append(_journal(repo))
    try:
        checks.append(SetupCheck("base", "ok", default_base(repo, trunk).how))
    except ForgeError as error:
        checks.append(SetupCheck("base", "warning", error.reason, error.remedy))
    return checks


def _program(name: str) -> SetupCheck:
    path = shutil.which(name)
    fix = f"put {sysconfig.get_path('scripts')} first on PATH"
    if path is None:
        return SetupCheck(name, "warning", "not on PATH", fix)
    # A relative path is the repository's own file, which is not ours to run.
    said = _version_of(path) if os.path.isabs(path) else ""
    if said == f"forge {__version__}":
        return SetupCheck(name, "ok", f"{path}, version {__version__}")
    detail = f"{path} is first on PATH, and is not this forge"
    detail += f": it says {quote(said, 40)}" if said else ""
    return SetupCheck(
        name, "warning", detail, f"use `git forge`, or {fix}" if name == "forge" else fix
    )


def _version_of(program: str) -> str:
    """Asking also sees through a version manager's shim."""
    try:
        command = [program, "--version"]
        done = subprocess.run(command, input=b"", capture_output=True, timeout=_SECONDS_TO_ANSWER)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return decode(done.stdout).strip()


def can_serve_mcp() -> bool:
    """Asked of the `git-forge` on PATH, which may be another copy. It exits when its input ends."""
    path = shutil.which("git-forge") or ""
    if not os.path.isabs(path):  # not ours to run
        return True
    try:
        command = [path, "mcp"]
        done = subprocess.run(command, input=b"", capture_output=True, timeout=_SECONDS_TO_ANSWER)
    except subprocess.TimeoutExpired:  # slow, where a missing SDK fails at once
        return True
    except OSError:
        return False
    return done.returncode == 0


def _journal(repo: Repo) -> SetupCheck:
    journal = Journal(repo.git_dir)
    fix = "check its owner and permissions"
    try:
        records = sum(1 for _ in journal.read())
    except ForgeError as error:
        return SetupCheck("journal", "broken", error.reason, error.remedy)
    except OSError as error:
        return SetupCheck(
            "journal", "broken", f"cannot read {journal.path} ({error.strerror})", fix
        )
    nearest = next(filter(os.path.exists, (journal.path, journal.folder, repo.git_dir)))
    if not os.access(nearest, os.W_OK):
        return SetupCheck(
            "journal", "broken", f"{nearest} is read-only, so nothing is recorded", fix
        )
    return SetupCheck("journal", "ok", count(records, "record"))
