"""The files that a shell line edits after its tests, as in `git stash; pytest; git stash pop`."""

import re

from forge_analyzers.runners.command_line import is_check, is_interpreter, program_of
from forge_analyzers.runners.selection import may_run_tests
from forge_analyzers.runners.shell import Simple, commands_in

ANY_FILE = "."

_CHANGE_THEIR_OPERANDS = ("rm", "mv", "touch", "chmod", "truncate")
_CHANGE_THEIR_LAST = ("cp", "ln")
_PATCHES = ("patch", "apply_patch")
_GIT_EDITS = frozenset(
    "am apply checkout cherry-pick clean merge mv pull rebase reset restore revert rm stash"
    " switch".split()
)
_REWRITES = r"(?:\w+:)?(?:format|fmt|fix|generate|codegen|makemigrations)(?::\w+)?|--fix|--write|-w"
_FORMATTERS = ("black", "isort", "rustfmt", "autopep8", "pre-commit")
_ONLY_LOOKS = r"--(?:check|diff|dry-run)|\w+:check"


def written_after_tests(line: str) -> list[str]:
    """The edited paths, spelled as in the line; `ANY_FILE` where the line does not say which."""
    commands = commands_in(line)
    checks = [n for n, command in enumerate(commands) if is_check(command)]
    testing = [n for n in checks if _runs_tests(commands[n])] or checks[-1:]
    written: list[str] = []
    piped = True
    for position in range(testing[0] + 1, len(commands)) if testing else ():
        command = commands[position]
        # What a check is piped into writes only its log.
        piped = commands[position - 1].joint == "|" and (piped or position - 1 in checks)
        if not piped and position not in testing:
            written += _written_by(command)
    return written


def _runs_tests(command: Simple) -> bool:
    return "-c" not in command.words[:2] and may_run_tests(*program_of(command.words))


def _written_by(command: Simple) -> list[str]:
    program, arguments = command.program, command.words[1:]
    operands = [word for word in arguments if not word.startswith("-")]
    if program in _CHANGE_THEIR_OPERANDS or program == "tee":
        return operands
    if program in _CHANGE_THEIR_LAST:
        return operands[-1:]
    return [ANY_FILE] if _rewrites(command, operands) else command.writes


def _rewrites(command: Simple, operands: list[str]) -> bool:
    program, arguments = command.program, command.words[1:]
    if program == "git":
        only_names = {"-b", "-c", "list", "show"}.intersection(arguments[1:])
        return not only_names and not _GIT_EDITS.isdisjoint(operands[:1])
    if program in ("sed", "perl"):
        return any(re.match(r"-[a-zA-Z]*i|--in-place", word) for word in arguments)
    if program in ("find", "xargs"):
        return not {"-delete", "rm", "sed"}.isdisjoint(arguments)
    if not is_check(command):
        return program in _PATCHES
    if any(re.fullmatch(_ONLY_LOOKS, word) for word in arguments):
        return False
    if is_interpreter(program) and "-m" not in arguments:
        return True  # a script may do anything
    program, arguments = program_of(command.words)
    return program in _FORMATTERS or any(re.fullmatch(_REWRITES, word) for word in arguments)
