"""Coding agents' hooks: one neutral event, and a thin adapter for each host."""

# Each has a module of its name here.
HOSTS = ("claude", "codex", "gemini", "cursor", "copilot")
