"""A shell line taken apart into its simple commands, once. Hooks import this, so it stays light.

There are two stages. A shell's grammar splits the line, and only `split_posix` and its helpers know
that grammar; PowerShell is translated into it first. Then the launchers, such as `timeout 60` or
`uv run`, are peeled off each command.
"""

import re
from functools import cache

MAX_CHARACTERS = 10_000

# Programs that start another, each with those of its options that take the next word as a value.
_LAUNCHERS = {
    "env": "-u --unset -C --chdir",
    "time": "-f --format -o --output",
    "timeout": "-s --signal -k --kill-after",
    "nice": "-n --adjustment",
    "nohup": "",
    "sudo": "-u --user -g --group",
    "command": "",
    "exec": "-a",
    "npx": "-p --package",
    "bunx": "-p --package",
    "uv": "--extra --group --only-group --no-group --with --with-editable --with-requirements"
    " --package -p --python --env-file --directory --project --no-extra --index --color -w",
    "uvx": "--from --with -p --python",
    "poetry": "-C --directory -P --project",
    "pipenv": "",
    "bundle": "",
    "cross-env": "",
    "stdbuf": "-i -o -e",
}
# Words that may stand before the program: a launcher's subcommand, and the shell's keywords.
_LEADING_WORDS = ("run", "do", "then", "else", "elif", "if", "while", "until", "{", "}")
_ASSIGNMENT_OPTION_OR_NUMBER = r"\w+=|-|\d[\d.]*\w?$"
_SHELLS = ("sh", "bash", "zsh", "dash")
_QUOTED_OR_COMMENT = r"""('[^']*+'?|"(?:\\.|[^"\\])*+"?|\\.)|(?<![^\s;])#.*+"""
_OPERATOR_CHARACTERS = "();<>|&\n"


class Simple:
    """One program with its arguments."""

    def __init__(self) -> None:
        self.words: list[str] = []  # from the program's bare name on
        self.wrappers: list[str] = []  # what stood before it, such as `CI=1 timeout 60`
        self.is_launched = False  # by its path or by a launcher, so it is no builtin of the shell
        self.joint = ""  # what leads to the next one: "&&", "||", "|", "&" or ";"
        self.writes: list[str] = []  # every file that it is redirected to
        self.output = ""  # the one that gets its standard output
        self.appends = False  # to that one
        self.muted = ""  # the numbers of the streams that it throws away

    @property
    def program(self) -> str:
        return self.words[0] if self.words else ""


@cache
def commands_in(line: str) -> list[Simple]:
    """In their order, with those of `sh -c '...'` in its place. Callers share the result."""
    return _commands(line[:MAX_CHARACTERS])


def runs_in_background(line: str) -> bool:
    """Whether the line starts something with `&`, and does not wait for it."""
    commands = commands_in(line)
    waits = any(command.program == "wait" for command in commands)
    return not waits and any(command.joint == "&" for command in commands)


def bare_name(program: str) -> str:
    name = program.replace("\\", "/").rpartition("/")[2].lower()
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat", ".ps1")) else name


def _commands(line: str) -> list[Simple]:
    commands = []
    for command in split_posix(line):
        _peel_launchers(command)
        if script := _script_of(command):
            commands += _inside(command, script)
        elif command.program or command.writes:
            commands.append(command)
    return commands


def _peel_launchers(command: Simple) -> None:
    """Moves what stands before the program from the command's words to its wrappers."""
    words, start = command.words, 0
    valued_options: list[str] = []
    while start < len(words):
        word = words[start]
        if word in valued_options:
            start += 1
        elif bare_name(word) in _LAUNCHERS:
            valued_options = _LAUNCHERS[bare_name(word)].split()
        elif word not in _LEADING_WORDS and not re.match(_ASSIGNMENT_OPTION_OR_NUMBER, word):
            break
        start += 1
    command.wrappers = words[:start]
    command.is_launched = "run" in command.wrappers or "/" in "".join(words[start : start + 1])
    command.words = [bare_name(words[start]), *words[start + 1 :]] if words[start:] else []


def _script_of(shell: Simple) -> str:
    """The line that a command hands to another shell, if it does."""
    for position, word in enumerate(shell.words[:-1]):
        if shell.program in _SHELLS and re.fullmatch(r"-[a-z]*c", word):
            return shell.words[position + 1]
        if shell.program in ("pwsh", "powershell") and word.lower() in ("-c", "-command"):
            from forge_analyzers.runners.powershell import as_posix

            return as_posix(" ".join(shell.words[position + 1 :]))
        if position and shell.program in _SHELLS and word[:1] != "-" and word != "pipefail":
            break  # a script's file, and the options after it are its own
    return ""


def _inside(shell: Simple, script: str) -> list[Simple]:
    inner = _commands(script)
    for command in inner:
        command.wrappers = shell.wrappers + command.wrappers
    if inner:
        inner[-1].joint = shell.joint or inner[-1].joint
        inner[-1].writes += shell.writes
        inner[-1].muted += shell.muted
        if not inner[-1].output:
            inner[-1].output, inner[-1].appends = shell.output, shell.appends
    return inner


def split_posix(line: str) -> list[Simple]:
    """The commands of a line for sh, bash or zsh, each with its words as they are written."""
    import shlex

    line = _without_documents(line)
    if "#" in line:  # shlex would also take one inside a word for a comment
        line = re.sub(_QUOTED_OR_COMMENT, r"\1", line)
    lexer = shlex.shlex(line, posix=True, punctuation_chars=_OPERATOR_CHARACTERS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands = [Simple()]
    try:
        for word in lexer:
            if not word or word.strip(_OPERATOR_CHARACTERS):
                commands[-1].words.append(word)
            elif "<" in word or ">" in word:
                _redirect(commands, word, next(lexer, ""))
            else:
                _end(commands, word)
    except ValueError:  # a quote that the limit cut short
        pass
    return commands


def _end(commands: list[Simple], operator: str) -> None:
    """After a closing bracket or a line's end, the operator is that of the command before."""
    if commands[-1].words not in ([], ["}"]):
        commands.append(Simple())
    joint = operator.strip("()\n").replace("|&", "|") or (";" if "\n" in operator else "")
    if len(commands) > 1 and joint and commands[-2].joint in ("", ";"):
        commands[-2].joint = joint


def _redirect(commands: list[Simple], operator: str, target: str) -> None:
    words = commands[-1].words
    stream = words.pop() if words[-1:] in (["1"], ["2"]) else "1"
    # In `(cd web && npm test) > log`, it is the command before the bracket that is redirected.
    command = commands[-1] if words or len(commands) == 1 else commands[-2]
    operator = operator.lstrip(")")
    if ">" not in operator or operator.endswith("&"):
        return
    if target == "/dev/null":
        command.muted += "12" if operator.startswith("&") else stream
    elif not target.startswith("/dev/"):
        command.writes.append(target)
        if stream == "1" and not command.output:
            command.output, command.appends = target, operator.endswith(">>")


def _without_documents(line: str) -> str:
    """A here-document is data, whatever its lines look like."""
    kept, end = [], None
    for row in line.replace("\\\n", " ").split("\n"):
        if end is None:
            kept.append(row)
            opening = re.search(r"<<-? ?['\"]?(\w+)", row) if "<<" in row else None
            end = opening[1] if opening else None
        elif row.strip() == end:
            end = None
    return "\n".join(kept)
