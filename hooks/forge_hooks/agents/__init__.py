"""Coding agents' hooks: for each host, a module with its record and its payload adapter."""

HOSTS = ("claude", "codex", "gemini", "cursor", "copilot", "opencode")
