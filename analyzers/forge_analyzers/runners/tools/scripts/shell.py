"""Shell scripts as a list of commands. What only a shell can work out stays one `sh -c` command."""

import os
import posixpath
import re
import shlex
from collections.abc import Mapping

from forge_analyzers.base.names import as_prefix
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools import ProjectFiles

UNKNOWN = "$(?)"  # stands for text that forge cannot work out, so that its line stays unread

_TEST_SCRIPTS = (
    "scripts/test.sh",
    "scripts/test",
    "script/test",
    "test.sh",
    "run_tests.sh",
    "run-tests.sh",
)
_WITHOUT_EFFECT = {"echo", "printf", "set", "true", "clear", ":"}
_NEEDS_A_SHELL = {"if", "for", "while", "case", "{", "[", "[[", "!", "trap", "eval", "unset"}
_NEEDS_A_SHELL |= {"source", ".", "cd", "pushd", "exit", "function"}
_ONLY_SETS_VARIABLES = {"env", "cross-env", "export", "exec"}
# Any other variable of the user's may hold a secret, which a printed command would show.
_PUBLIC_VARIABLES = {"PYTHONPATH", "NODE_OPTIONS", "NODE_PATH", "HOME", "CI"}
_VARIABLE = r"\$(?:\{(\w+|[@*])(?::?-([^{}$]*))?\}|(\w+|[@*]))"


class _NeedsShellError(Exception):
    pass


def commands_of(project: ProjectFiles, text: str, caller: Step) -> list[Step]:
    """They start in the caller's folder, and with its variables."""
    try:
        return _commands(project, text, caller.folder, dict(caller.env))
    except (_NeedsShellError, ValueError):
        return [caller._replace(argv=["sh", "-c", text])]


def is_unread(step: Step) -> bool:
    return [*step.argv[:2]] == ["sh", "-c"]


def test_call(project: ProjectFiles, folder: str) -> Step | None:
    """Only a script that can be read: the others mostly do much more than test."""
    for name in _TEST_SCRIPTS:
        call = Step(["bash", name], folder.rstrip("/"))
        if (commands := called(project, call)) and not any(map(is_unread, commands)):
            return call
    return None


def called(project: ProjectFiles, step: Step) -> list[Step] | None:
    """A shell script that is given no arguments."""
    words = step.argv[1:] if step.argv[0] in ("sh", "bash") else step.argv
    if len(words) == 2 and words[0] == "-c":
        return commands_of(project, words[1], step)
    if len(words) != 1 or not ("/" in words[0] or words[0].endswith(".sh")):
        return None
    text = project.text(as_prefix(step.folder) + words[0])
    is_shell = words[0].endswith(".sh") or re.match(r"#!.*\b(?:ba)?sh\b", text)
    own_folder = shlex.quote(posixpath.dirname(words[0]) or ".")
    text = re.sub(r'\$\(dirname "?\$(?:0|\{BASH_SOURCE\[0\]\})"?\)', lambda _: own_folder, text)
    return commands_of(project, text, step) if text and is_shell else None


def entered(folder: str, target: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, target))
    return "" if path == "." else path


def _commands(project: ProjectFiles, text: str, folder: str, env: dict[str, str]) -> list[Step]:
    steps = []
    for written in _simple_commands(text):
        known = env | {"PWD": os.path.join(project.root, folder).rstrip("/")}
        words = [filled for word in written if (filled := _filled(word, known)) or not word]
        own: dict[str, str] = {}
        while words and (words[0] in _ONLY_SETS_VARIABLES or re.match(r"[A-Za-z_]\w*=", words[0])):
            name, is_assignment, value = words.pop(0).partition("=")
            own |= {name: value} if is_assignment else {}
        if not words:
            env |= own
        elif words[0] == "cd" and len(words) == 2 and not os.path.isabs(words[1]):
            folder = entered(folder, words[1])
        elif words[0] in ("source", ".") and words[-1].endswith("/activate"):
            continue  # the environment is found by its folder
        elif words[0] in _NEEDS_A_SHELL or words[0].startswith("-") or not words[0]:
            raise _NeedsShellError
        elif words[0] not in _WITHOUT_EFFECT:
            steps.append(Step(words, folder, env | own))
    return steps


def _simple_commands(text: str) -> list[list[str]]:
    text = re.sub(r"(?m)(?:^|\s)#[^'\"\n]*$|^[ \t]*+#.*", "", text.replace("\\\n", " "))
    text = re.sub(r"\$\(pwd\)|`pwd`", "${PWD}", text)
    lexer = shlex.shlex(text, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    for word in lexer:
        if not word or word.strip("();<>|&\n"):
            commands[-1].append(word)
        elif word.replace("\n", "") in ("", "&&", ";"):
            commands.append([])
        else:
            raise _NeedsShellError
    return commands


def _filled(word: str, known: Mapping[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        name = match[1] or match[3]
        is_private = name in os.environ and name not in _PUBLIC_VARIABLES
        if name not in known and (is_private or name == "0" or name.startswith("npm_")):
            raise _NeedsShellError
        return known.get(name) or os.environ.get(name) or match[2] or ""

    if re.search(r"`|\$[({]", re.sub(_VARIABLE, "", word)):
        raise _NeedsShellError
    return re.sub(_VARIABLE, value, word)
