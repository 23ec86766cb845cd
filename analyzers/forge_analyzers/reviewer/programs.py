"""Which reviewer the user has named, and how it is started with nothing but the question."""

import json
import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.git.repo import Repo, read_settings

INSIDE_A_REVIEWER = "FORGE_REVIEWING"  # a variable; forge's hooks return at once where it is set

_ROLE = "You review code changes. Answer with one JSON object."


class Reviewer(NamedTuple):
    """`argv` runs in an empty folder that holds only `files`."""

    argv: Sequence[str]
    env: Mapping[str, str] = {}
    files: Mapping[str, str] = {}
    log_in: str = "log in to it"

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
    "codex": Reviewer(
        (
            *("codex", "exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"),
            *("--disable", "hooks", "--disable", "shell_tool", "--disable", "unified_exec"),
            *("--disable", "apps", "--disable", "plugins", "--disable", "view_image"),
            *("--disable", "image_generation", "-c", "agents.enabled=false"),
            *("-c", "web_search=disabled", "-c", "project_doc_max_bytes=0", "-"),
        ),
        log_in="run `codex login`",
    ),
    "gemini": Reviewer(
        ("gemini", "-o", "json", "-e", "none", "--allowed-mcp-server-names", "none"),
        {"GEMINI_CLI_TRUST_WORKSPACE": "true"},  # or it ignores the settings below
        {
            ".gemini/settings.json": json.dumps(
                {
                    "hooksConfig": {"enabled": False},
                    "tools": {"core": []},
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
    return (AGENTS.get(words[0]) if len(words) == 1 else None) or Reviewer(words)


def reviewer_of_stops(repo: Repo) -> Reviewer | None:
    is_on = _own_setting(repo, "forge.reviewstops").lower() in ("true", "yes", "on", "1")
    return chosen_reviewer(repo) if is_on else None


def _own_setting(repo: Repo, key: str) -> str:
    """Not from a file of the working tree, which git's configuration may include."""
    settings = read_settings(repo, f"^{key}$")
    return next((each.value for each in reversed(settings) if not each.is_from_worktree), "")
