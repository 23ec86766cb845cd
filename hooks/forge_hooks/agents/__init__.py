"""Coding agents' hooks: one neutral event, and a thin adapter for each host."""

# Each has a module of its name here. opencode takes a plugin where the others take settings.
HOSTS_WITH_SETTINGS = ("claude", "codex", "gemini", "cursor", "copilot")
HOSTS = (*HOSTS_WITH_SETTINGS, "opencode")
