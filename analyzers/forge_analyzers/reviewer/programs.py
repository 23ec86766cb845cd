"""Which reviewer the user has named, and how it is started with nothing but the question."""

import json
import os
import shlex
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.git.repo import Repo, read_settings

INSIDE_A_REVIEWER = "FORGE_REVIEWING"  # a variable; forge's hooks return at once where it is set

_ROLE = "You review code changes. Answer with one JSON object."
_RECENT_SECONDS = 3600


class Refusal(NamedTuple):
    reason: str
    remedy: str


_CODEX_READS_FILES = Refusal(
    "is refused: its patch tool cannot be switched off, and lets a diff probe your other files",
    "name claude, gemini, copilot or a command such as `llm`",
)
_COPILOT_LOST_ITS_PROVIDER = Refusal(
    "is refused here: Copilot hides your custom provider from the commands that it starts",
    "run `forge lean` in a terminal of your own, or name another reviewer",
)


class Reviewer(NamedTuple):
    """`argv` runs in an empty folder that holds only `files`."""

    argv: Sequence[str]
    env: Mapping[str, str] = {}
    files: Mapping[str, str] = {}
    log_in: str = "log in to it"
    refusal: Callable[[], Refusal | None] = lambda: None
    has_named_servers: bool = False  # its MCP servers can only be switched off one by one

    @property
    def name(self) -> str:
        """Without its arguments, which may hold a key."""
        return os.path.basename(self.argv[0])

    def program(self) -> str | None:
        """Its full path. A relative folder on PATH would let the repository supply the program."""
        if os.path.dirname(self.argv[0]):
            return shutil.which(os.path.abspath(os.path.expanduser(self.argv[0])))
        folders = filter(os.path.isabs, os.get_exec_path())
        found = (shutil.which(os.path.join(folder, self.argv[0])) for folder in folders)
        return next(filter(None, found), None)


def _copilot_refusal() -> Refusal | None:
    """Without its provider's address, Copilot would send the change to GitHub instead.

    It removes that variable for hooks, so only its log shows that a custom provider is in use.
    """
    if "COPILOT_CLI" not in os.environ or os.environ.get("COPILOT_PROVIDER_BASE_URL"):
        return None
    from pathlib import Path  # every `lean` loads this module, and few need that

    home = Path(os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot"))
    for log in home.glob("session-state/*/events.jsonl"):
        with suppress(OSError):  # the session has just been deleted
            is_recent = time.time() - log.stat().st_mtime < _RECENT_SECONDS
            if is_recent and b'"isByok":true' in log.read_bytes():
                return _COPILOT_LOST_ITS_PROVIDER
    return None


# Each with its tools, hooks, MCP servers and instruction files off, as a diff is untrusted text.
AGENTS = {
    "claude": Reviewer(
        (
            *("claude", "-p", "--safe-mode", "--tools", "", "--strict-mcp-config"),
            *("--disable-slash-commands", "--no-session-persistence"),
            *("--system-prompt", _ROLE, "--output-format", "json"),
        ),
        {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"},
        log_in="run `claude` and log in",
    ),
    "codex": Reviewer(("codex",), refusal=lambda: _CODEX_READS_FILES),
    "gemini": Reviewer(
        ("gemini", "-o", "json", "-e", "none", "--allowed-mcp-server-names", "none"),
        {
            "GEMINI_CLI_TRUST_WORKSPACE": "true",  # or it ignores the settings below
            "GEMINI_CLI_NO_RELAUNCH": "true",  # or it starts twice, to get more memory
        },
        {
            ".gemini/settings.json": json.dumps(
                {
                    "hooksConfig": {"enabled": False},
                    "tools": {"core": [], "discoveryCommand": ""},
                    "general": {"maxAttempts": 1},
                }
            )
        },
        log_in="run `gemini` and log in",
    ),
    "copilot": Reviewer(
        (
            # An empty list of tools would leave them all on.
            *("copilot", "-s", "--trust-folder", "--available-tools=none"),
            *("--no-custom-instructions", "--disable-builtin-mcps", "--no-auto-update"),
        ),
        files={".github/copilot/settings.json": json.dumps({"disableAllHooks": True})},
        log_in="run `copilot login`",
        refusal=_copilot_refusal,
        has_named_servers=True,
    ),
}


def chosen_reviewer(repo: Repo | None, given: str | None = None) -> Reviewer | None:
    """The one given, or else that of `git config forge.reviewer`."""
    if os.environ.get(INSIDE_A_REVIEWER):
        return None
    if given is None and repo:
        given = _own_setting(repo, "forge.reviewer")
    try:
        words = shlex.split((given or "").replace("\\", "\\\\") if os.name == "nt" else given or "")
    except ValueError as error:
        message = f"the reviewer's command cannot be split into words ({error})"
        raise ForgeError("usage", message, "quote it as for a shell") from error
    if words in ([], ["none"]):
        return None
    if agent := AGENTS.get(os.path.basename(words[0])):  # choosing a model keeps the guards
        return agent._replace(argv=(words[0], *agent.argv[1:], *words[1:]))
    return Reviewer(words)


def reviewer_of_stops(repo: Repo) -> Reviewer | None:
    is_on = _own_setting(repo, "forge.reviewstops").lower() in ("true", "yes", "on", "1")
    return chosen_reviewer(repo) if is_on else None


def _own_setting(repo: Repo, key: str) -> str:
    """Not from a file of the working tree, which git's configuration may include."""
    settings = read_settings(repo, f"^{key}$")
    return next((each.value for each in reversed(settings) if not each.is_from_worktree), "")
