"""What every command depends on: the program on PATH, the configuration, the journal, a base."""

import os
import shutil
import subprocess
import sysconfig
from contextlib import suppress

from forge_analyzers import __version__
from forge_analyzers.base.config import load_config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import count, decode, quote
from forge_analyzers.git.history import default_base
from forge_analyzers.git.repo import Repo
from forge_analyzers.reviewer.programs import chosen_reviewer
from forge_hooks.cli.doctor import SetupCheck

_PATIENCE = 10  # seconds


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
    return [*checks, *_reviewer(repo)]


def ask_program(name: str, word: str) -> subprocess.CompletedProcess[bytes] | None:
    """The one on PATH, which may be another copy or a version manager's shim."""
    path = shutil.which(name) or ""
    if os.path.isabs(path):  # a relative one is the repository's own file, not ours to run
        with suppress(OSError, subprocess.TimeoutExpired):
            return subprocess.run([path, word], input=b"", capture_output=True, timeout=_PATIENCE)
    return None


def _program(name: str) -> SetupCheck:
    path, fix = shutil.which(name), f"put {sysconfig.get_path('scripts')} first on PATH"
    if path is None:
        return SetupCheck(name, "warning", "not on PATH", fix)
    said = decode(answer.stdout).strip() if (answer := ask_program(name, "--version")) else ""
    if said == f"forge {__version__}":
        return SetupCheck(name, "ok", f"{path}, version {__version__}")
    detail = f"{path} is first on PATH, and is not this forge: it says {quote(said, 40)}"
    return SetupCheck(name, "warning", detail, fix + ", or use `git forge`" * (name == "forge"))


def _reviewer(repo: Repo) -> list[SetupCheck]:
    """It is not started: any call to a model may cost money."""
    fix = "install it, or name another with `git config forge.reviewer NAME`"
    try:
        reviewer = chosen_reviewer(repo)
    except ForgeError as error:
        return [SetupCheck("reviewer", "broken", error.reason, error.remedy)]
    if reviewer is None:
        return []
    if refusal := reviewer.refusal():
        detail = f"{reviewer.name} {refusal.reason}"
        return [SetupCheck("reviewer", "broken", detail, refusal.remedy)]
    if program := reviewer.program():
        return [SetupCheck("reviewer", "ok", f"{program} can start; its login was not tried")]
    return [SetupCheck("reviewer", "broken", f"{reviewer.name} is not a program on PATH", fix)]


def _journal(repo: Repo) -> SetupCheck:
    journal = Journal(repo.git_dir)
    nearest = next(filter(os.path.exists, (journal.path, journal.folder, repo.git_dir)))
    if not os.access(nearest, os.R_OK | os.W_OK):
        detail = f"{nearest} cannot be read and written, so nothing is recorded"
        return SetupCheck("journal", "broken", detail, "check its owner and permissions")
    try:
        return SetupCheck("journal", "ok", count(sum(1 for _ in journal.read()), "record"))
    except ForgeError as error:
        return SetupCheck("journal", "broken", error.reason, error.remedy)
