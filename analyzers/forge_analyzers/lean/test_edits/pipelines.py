"""Checks that could fail CI before a change, and cannot after it."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from forge_analyzers.base.text import clip
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.test_edits.comparison import Weakening
from forge_analyzers.runners.command_line import is_check
from forge_analyzers.runners.shell import Simple, commands_in

_CHECK = r"(?:\b|py|vi|unit|c)tests?\b|lint|\b(?:jest|mocha|rspec|phpunit|tox|nox|mypy|ruff|tsc)\b"
_SCRIPTS = ("run", "script", "command", "commands", "bash", "uses", "test")
_LETS_FAIL = ("continue-on-error", "continueOnError", "allow_failure", "soft_fail")
_NEVER = ("false", "${{ false }}", "manual", "never")


def disarmed_pipelines(files: list[ChangedFile]) -> Iterator[Weakening]:
    """A check that is gone counts only if nothing new may have taken its place."""
    try:
        before = {file: _commands(file.old.lines) for file in files}
        after = {pair for file in files for pair in _commands(file.new.lines)}
    except (yaml.YAMLError, RecursionError):
        return
    known = {command for commands in before.values() for command, _ in commands}
    is_replaced = any(can_fail and command not in known for command, can_fail in after)
    for file, commands in before.items():
        for command, could_fail in commands:
            is_lost = could_fail and (command, True) not in after and _is_a_check(command)
            if is_lost and ((command, False) in after or not is_replaced):
                line = max(file.hunks[0].new_start if file.hunks else 1, 1)
                evidence = f"`{clip(command, 90)}` can no longer fail the build"
                yield Weakening("relaxed", file.path, line, None, evidence)
                break


def _is_a_check(command: str) -> bool:
    words = command.split()[:3]
    return bool(re.search(_CHECK, " ".join(words))) and {"install", "add"}.isdisjoint(words)


def _commands(lines: list[str]) -> list[tuple[str, bool]]:
    """Each with whether its failure fails the build."""
    document = yaml.load("\n".join(lines).expandtabs(), yaml.BaseLoader)  # every value is text
    triggers = document.get("on") if isinstance(document, dict) else None
    by_hand = bool(triggers) and [*_listed(triggers)] == ["workflow_dispatch"]
    return [*_walk(document, not by_hand, set())]


def _walk(node: Any, can_fail: bool, seen: set[tuple[int, bool]]) -> Iterator[tuple[str, bool]]:
    if not isinstance(node, dict | list) or (id(node), can_fail) in seen:  # an alias
        return
    seen.add((id(node), can_fail))
    if isinstance(node, dict):
        can_fail &= not any(str(node.get(key)).lower() == "true" for key in _LETS_FAIL)
        can_fail &= not any(node.get(key) in _NEVER for key in ("if", "when", "condition"))
        scripts = [line for key in _SCRIPTS for line in _listed(node.get(key, ()))]
        script = "\n".join(line for line in scripts if isinstance(line, str))
        yield from _in_script(commands_in(script), can_fail)
    for child in node.values() if isinstance(node, dict) else node:
        yield from _walk(child, can_fail, seen)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _in_script(commands: list[Simple], can_fail: bool) -> Iterator[tuple[str, bool]]:
    goes_on = False
    for at, command in enumerate(commands):
        goes_on |= command.words[:2] == ["set", "+e"]
        later = [other.words for other in commands[at + 1 :] if other.words]
        fails_later = any(w[0] in ("exit", "false") and w[1:] != ["0"] for w in later)
        is_ignored = bool(later) and (goes_on or command.joint == "||") and not fails_later
        if is_check(command):
            yield " ".join(command.words), can_fail and not is_ignored
