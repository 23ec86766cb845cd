"""Which commands of a shell line are checks, and what becomes of their output and exit code."""

import re
from itertools import takewhile

from forge_analyzers.runners.shell import Simple, bare_name, commands_in

TEST_FILE = r"(?:^|[/.])(?:tests?|specs?)(?:[/._]|$)|_(?:test|spec)\.|::"

# These programs may print a failure, but only one that they found in a file.
_NOT_CHECKS = frozenset(
    "awk cat cd chmod cp curl cut date diff du echo exit export false file find gh git grep head"
    " jq kill less ln ls mkdir more mv nl patch pip pip3 popd printf ps pushd pwd rg rm sed set"
    " sleep sort source . stat tac tail tee touch tr tree true type uniq wc wget which xargs ["
    " test forge git-forge apply_patch for done fi printenv activate"
    " wait disown egrep fgrep findstr select-string select-object out-string tee-object".split()
)
_INTERPRETER = r"python[\d.]*|py|node|ruby|php|sh|bash"
_PASSES_ALL_ON = ("tee", "cat", "less", "more", "nl", "tr", "out-string", "tee-object")

# The words by which a command, its output or a summary names each sort of check.
CHECK_WORDS = {
    "lint": r"\w*lint(?:s|er|ers|ing)?|ruff|flake8|clippy|rubocop|biome|vet|staticcheck|phpcs",
    "types": r"type[ -]?check(?:s|er|ing)?|type(?:s|(?= errors))|typescript|tsc"
    r"|mypy|(?:based)?pyright|phpstan",
    "build": r"builds?|compiles?|compiled|compilation",
}
_TESTS_ALONE = r"(?:pytest|unittest|jest|vitest|mocha|rspec|phpunit)\b|(?:npm|pnpm|yarn|bun|node) "
_COMPILES_TO_TEST = r"(?:go|cargo) test\b"
_LOOKS_ELSEWHERE = r"curl|wget|gh|xargs|(?:git-)?forge"
_REWRITES_FILES = r"git .*\b(?:stash|checkout|switch|rebase|merge|pull)\b"


def sorts_of_check(line: str, output: str = "") -> set[str]:
    """Keys of `CHECK_WORDS`, "tests", or "any" for a command that may have checked anything."""
    sorts: set[str] = set()
    for command in commands_in(line):
        called = " ".join([command.program, *command.words[1:]])[:300]
        if is_check(command):
            program, arguments = program_of(command.words)
            called = " ".join([program, *(word for word in arguments[:4] if "/" not in word)])
            if re.match(_COMPILES_TO_TEST, called):
                sorts |= {"tests", "build"}
            elif re.match(_TESTS_ALONE, called) and re.search("test|spec|jest|mocha", called):
                sorts |= {"tests", *sorts_named(called)}
            else:
                sorts |= sorts_named(called) or {"any"}
        elif re.fullmatch(_LOOKS_ELSEWHERE, command.program) or re.match(_REWRITES_FILES, called):
            sorts.add("any")
    # A script or a git hook tells what else it runs.
    return sorts | sorts_named(output[:2000]) if sorts or "git " in line else sorts


def sorts_named(text: str) -> set[str]:
    return {sort for sort, words in CHECK_WORDS.items() if re.search(rf"(?i)\b(?:{words})\b", text)}


def is_check(command: Simple) -> bool:
    """Whether it may test, build or lint, as any program may that is not known to do otherwise."""
    is_a_script = command.program == "test" and command.is_launched
    return is_a_script or (bool(command.words) and command.program not in _NOT_CHECKS)


def checks_in(line: str) -> list[list[str]]:
    """The simple commands of a shell line that could be checks, without their wrappers."""
    return [command.words for command in commands_in(line) if is_check(command)]


def is_interpreter(program: str) -> bool:
    return bool(re.fullmatch(_INTERPRETER, program))


def program_of(words: list[str]) -> tuple[str, list[str]]:
    """The program and its arguments. For an interpreter, it is the module or the script."""
    program, *arguments = words
    if not is_interpreter(program) or "--test" in arguments or "-c" in arguments:
        return program, arguments
    at = next((n for n, word in enumerate(arguments) if not word.startswith("-")), None)
    if at is None or re.search(TEST_FILE, arguments[at]):
        return program, arguments
    return bare_name(arguments[at]), arguments[at + 1 :]


def folders_entered(line: str) -> list[str]:
    """The folders that the line enters before its tests: "web" for `cd web && npm test`."""
    checks = [command for command in commands_in(line) if is_check(command)]
    testing = [check for check in checks if re.search("test|spec|jest", " ".join(check.words))]
    before = takewhile(lambda command: command not in (testing or checks), commands_in(line))
    return [c.words[1] for c in before if c.program in ("cd", "pushd") and len(c.words) == 2]


def is_plain(line: str) -> bool:
    """Whether all that the line prints, and its exit code, are those of its one check."""
    commands = [c for c in commands_in(line) if c.program not in ("cd", "source", "export")]
    return len(commands) == 1 and not re.search(r"[|>]", line.replace("2>&1", ""))


def output_file(line: str) -> str | None:
    """The file that gets the last check's output, as the line writes it."""
    commands = commands_in(line)
    for position in reversed(range(len(commands))):
        if is_check(commands[position]):
            following = commands[position + 1].words if commands[position + 1 :] else []
            copy = following[1] if following[:1] == ["tee"] and len(following) == 2 else ""
            return commands[position].output or (None if copy.startswith("/dev/") else copy or None)
    return None


def appends_output(line: str) -> bool:
    """Whether the file that gets the last check's output keeps what it held before."""
    name = output_file(line)
    writers = [command for command in commands_in(line) if name in command.writes]
    return bool(writers) and all(command.appends for command in writers)


def success_is_the_checks(line: str) -> bool:
    """Whether the line can exit 0 only if each of its checks did."""
    commands = commands_in(line)
    first = next((n for n, command in enumerate(commands) if is_check(command)), len(commands))
    settings = [c.words for c in commands[:first] if c.program == "set"]
    passing_on = {"&&", ""}
    if any("pipefail" in words for words in settings):
        passing_on.add("|")
    return all(command.joint in passing_on for command in commands[first:-1])


def readers_of_output(line: str) -> set[str]:
    """The programs that may drop some of a check's output, such as "tail" or "grep"."""
    return set(map(_reader, filters_in(line)))


def filters_in(line: str) -> list[Simple]:
    """The commands that may drop some of a check's output, in their order."""
    filters, piped, logs = [], False, set[str]()
    for command in commands_in(line):
        reads = piped or (not is_check(command) and not logs.isdisjoint(command.words))
        if reads and command.program not in (*_PASSES_ALL_ON, "rm"):
            filters.append(command)
        if is_check(command):
            logs.update(command.writes)
        piped = (reads or is_check(command)) and command.joint == "|"
    return filters


def has_time_limit(line: str) -> bool:
    return any("timeout" in map(bare_name, command.wrappers) for command in commands_in(line))


def _reader(command: Simple) -> str:
    """PowerShell has one program for both, which runs of earlier releases still name."""
    if command.program != "select-object":
        return command.program
    return "tail" if "-last" in map(str.lower, command.words) else "head"
