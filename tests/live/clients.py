"""How each client is pointed at the scripted model, started, and told to use a tool.

`PROGRAM` is a pattern under node_modules. The install scripts are not run, so where one would
have linked a native program, the pattern names that program.
"""

import json
from typing import ClassVar

from .model import URL

KEY = "not-a-key"


class Claude:
    PROGRAM = "@anthropic-ai/claude-code-linux-*/claude"
    ENVIRONMENT: ClassVar = {
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }

    def home_files(self, root):
        return {}

    def extensions(self, owner, hook, server):
        """The settings, by file, that give the "user" or the "project" a hook and an MCP server."""
        settings = {"hooks": {"SessionStart": [{"hooks": [hook]}]}}
        servers = ".claude.json" if owner == "user" else ".mcp.json"
        return {".claude/settings.json": settings, servers: {"mcpServers": {owner: server}}}

    def arguments(self, prompt, resume):
        allowed = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
        return ["-p", prompt, *allowed, *["--continue"] * resume]

    def read(self, path):
        return "Read", {"file_path": path}

    def edit(self, path, old, new):
        return "Edit", {"file_path": path, "old_string": old, "new_string": new}

    def shell(self, command):
        return "Bash", {"command": command}


class Codex:
    PROGRAM = ".bin/codex"
    ENVIRONMENT: ClassVar = {"SCRIPTED_KEY": KEY}

    def home_files(self, root):
        settings = f"""
            model = "gpt-6.2-sol"
            model_provider = "scripted"
            approval_policy = "never"
            sandbox_mode = "workspace-write"
            check_for_update_on_startup = false
            analytics.enabled = false
            features = {{ plugins = false, apps = false, daemon_auto_start = false }}
            projects."{root}".trust_level = "trusted"

            [model_providers.scripted]
            name = "scripted"
            base_url = "{URL}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
        """
        return {".codex/config.toml": settings}

    def arguments(self, prompt, resume):
        # Without a terminal there is no /hooks in which to trust them.
        return ["exec", "--dangerously-bypass-hook-trust", *["resume", "--last"] * resume, prompt]

    def read(self, path):
        return self.shell(f"cat {path}")

    def edit(self, path, old, new):
        lines = [f"-{line}" for line in old.splitlines()] + [f"+{x}" for x in new.splitlines()]
        patch = ["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch"]
        return self._from_javascript("apply_patch", "\n".join(patch))

    def shell(self, command):
        return self._from_javascript("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def _from_javascript(self, tool, given):
        """This model has one tool, which runs a program that calls the others."""
        patience = '// @exec: {"yield_time_ms": 120000}'
        return "exec", f"{patience}\ntext(await tools.{tool}({json.dumps(given)}))"


class Gemini:
    PROGRAM = ".bin/gemini"
    ENVIRONMENT: ClassVar = {
        "GOOGLE_GEMINI_BASE_URL": URL,
        "GEMINI_API_KEY": KEY,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }

    def home_files(self, root):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        return {".gemini/settings.json": json.dumps(settings)}

    def extensions(self, owner, hook, server):
        hooks = {"SessionStart": [{"hooks": [hook]}]}
        return {".gemini/settings.json": {"hooks": hooks, "mcpServers": {owner: server}}}

    def arguments(self, prompt, resume):
        options = ["--model", "gemini-2.5-pro", "--approval-mode", "yolo"]
        return ["-p", prompt, *options, *["--resume", "latest"] * resume]

    def read(self, path):
        return "read_file", {"file_path": path}

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change it."}
        return "replace", {"file_path": path, **change}

    def shell(self, command):
        return "run_shell_command", {"command": command}


class Copilot:
    PROGRAM = ".bin/copilot"
    ENVIRONMENT: ClassVar = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": URL,
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": "claude-sonnet-4.6",
        "COPILOT_ALLOW_ALL": "true",  # the tools, and this folder's hooks
    }

    def home_files(self, root):
        return {}

    def extensions(self, owner, hook, server):
        hooks = {"version": 1, "hooks": {"sessionStart": [hook]}}
        servers = {"mcpServers": {owner: server | {"type": "local", "tools": ["*"]}}}
        if owner == "user":
            return {".copilot/hooks/own.json": hooks, ".copilot/mcp-config.json": servers}
        return {".github/hooks/own.json": hooks, ".mcp.json": servers}

    def arguments(self, prompt, resume):
        return ["-p", prompt, "--disable-builtin-mcps", *["--continue"] * resume]

    def read(self, path):
        return "view", {"path": path}

    def edit(self, path, old, new):
        return "edit", {"path": path, "old_str": old, "new_str": new}

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it", "initial_wait": 120}


class Opencode:
    PROGRAM = "opencode-linux-*/bin/opencode"
    ENVIRONMENT: ClassVar = {
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        # It fetches its plugin types before it loads a plugin, and would retry for minutes.
        "npm_config_offline": "true",
    }

    def home_files(self, root):
        provider = {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
            "models": {"model": {}},
        }
        settings = {"provider": {"scripted": provider}, "model": "scripted/model"}
        return {".config/opencode/opencode.json": json.dumps(settings)}

    def arguments(self, prompt, resume):
        return ["run", *["--continue"] * resume, prompt]

    def read(self, path):
        return "read", {"filePath": path}

    def edit(self, path, old, new):
        return "edit", {"filePath": path, "oldString": old, "newString": new}

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}

    def delegate(self, prompt):
        return "task", {"prompt": prompt, "description": "Help", "subagent_type": "general"}


CLIENTS = {
    client.__name__.lower(): client() for client in (Claude, Codex, Gemini, Copilot, Opencode)
}
