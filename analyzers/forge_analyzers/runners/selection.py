"""Which tests a command line asks for."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from forge_analyzers.runners.command_line import TEST_FILE, checks_in, is_check, program_of
from forge_analyzers.runners.shell import commands_in
from forge_analyzers.runners.tools import TASK_RUNNERS, all_tools
from forge_analyzers.runners.tools.tool import Arguments, Tool

# What a script of any kind is likely to take. Each tool adds its own.
_SUBCOMMANDS = ("run", "test", "tests", "check", "clean", "build", "install", "all")
_SWITCHES = ("-q", "-v", "--", "--verbose", "--quiet")
_WORD = r"""(?:'[^']*+'|"[^"]*+"|\S)++"""
_PARTIAL_SCRIPT = r"tests?[:_-](?:unit|fast|quick|smoke|e2e|int\w*|changed|affected|failed)"
_BEFORE_THE_SCRIPT = ("run", "run-script", "workspaces", "foreach", "run-many")
_EVERY_TEST = r"(?:(?:py|tests?|[\d.*]++)[-,]?)++"  # as the environment `py312`


class _Request(NamedTuple):
    """What one check's arguments ask for."""

    targets: list[str]  # files, folders and tests by name
    filters: list[str]  # patterns for the names of the tests to run
    excluded: list[str]
    narrowings: list[str]  # options that leave tests out by something other than their names
    is_partial: bool  # for a reason that hides no test which failed before
    subfolders: str


def selects(line: str, path: str | None, name: str | None, folder: str = "") -> bool:
    """Whether a test is among those that the line leaves in, when it is run in `folder`."""
    test = f"{path or ''} {name or ''}".lower()
    return any(
        all(_filter_keeps(pattern.lower(), test) for pattern in request.filters)
        and not any(_names(target, test) for target in request.excluded)
        and _is_target(request, test, path, folder)
        for request in _requests(line)
    )


def narrowings(line: str) -> set[str]:
    """The options that leave out tests which forge cannot tell, such as `-m "not slow"`."""
    return {option for request in _requests(line) for option in request.narrowings}


def picks_tests(line: str) -> bool:
    """Whether the line may leave out some tests of the files that it runs."""
    return any(
        request.filters
        or request.narrowings
        or request.is_partial
        or any(re.search(r"::|:\d+$|\.[A-Z]", target) for target in request.targets)
        or any("::" in target for target in request.excluded)
        for request in _requests(line)
    )


def names_no_tests(line: str) -> bool:
    """Whether the line leaves the choice of tests to the project's settings."""
    return not picks_tests(line) and not any(
        request.excluded
        or set(request.targets) - {f".{request.subfolders}"}
        or (request.subfolders and not request.targets)
        for request in _requests(line)
    )


def hides_its_choice(line: str) -> bool:
    """Whether the shell, a script or an earlier run chooses the tests, and not the line's words."""
    testing = [call for call in calls_in(line) if may_run_tests(*call)]
    words = [word for program, arguments in testing for word in (program, *arguments[:1])]
    given = (word for _, arguments in testing for word in arguments)
    return (
        any(request.is_partial for request in _requests(line))
        or any(word.endswith(".sh") for word in words)
        or any(word.startswith(("$", "`")) and "/" not in word for word in given)
        or bool(
            re.search(r"(?:test|spec)\S{0,99}+ [^;&|]{0,300}(?<= )(?:\"?\$\(|`)|\bxargs\b", line)
        )
    )


def asks_for_as_much(line: str, other: str) -> bool:
    """Whether, by their arguments, a line runs all that another does."""
    own, others = _requests(line), _requests(other)
    if names_no_tests(line) or all(request in own for request in others):
        return True
    return not picks_tests(line) and all(
        request.targets and all(selects(line, target, None) for target in request.targets)
        for request in others
    )


def folder_given(line: str) -> str:
    """The folder in which an option starts every check: "web" for `make -C web test`."""
    folders = set()
    for command in filter(is_check, commands_in(line)):
        words = [part for word in command.wrappers + command.words for part in word.split("=", 1)]
        options = " ".join(TASK_RUNNERS[w].folder for w in words if w in TASK_RUNNERS).split()
        folders.add(next((value for word, value in pairwise(words) if word in options), ""))
    return folders.pop() if len(folders) == 1 else ""


def asks_for_tests(line: str) -> bool:
    return any(may_run_tests(*program_of(words)) for words in checks_in(line))


def stops_early(line: str) -> bool:
    """Whether the line asks a runner to stop at a failure."""
    for program, words in calls_in(line):
        options = "|".join(_arguments_of(program).fail_fast)
        pattern = rf"(?:{options})(?:=[1-9]\d*|=true)?"
        if options and any(re.fullmatch(pattern, word) for word in words):
            return True
    return False


def keeps_going(line: str) -> bool:
    calls = calls_in(line)
    return any(word in _arguments_of(name).keeps_going for name, words in calls for word in words)


def is_dry_run(line: str) -> bool:
    """Whether each runner of the line only lists tests, or is asked for none."""
    testing = [call for call in calls_in(line) if may_run_tests(*call)]
    return bool(testing) and all(
        any(re.fullmatch(dry, word) for dry in _arguments_of(program).dry_runs for word in words)
        for program, words in testing
    )


@cache
def calls_in(line: str) -> list[tuple[str, list[str]]]:
    """Each check's program and arguments, with those of a variable such as `GOFLAGS=-short`."""
    calls, exported = [], []
    for command in commands_in(line):
        if command.program == "export":
            exported += command.words
        elif is_check(command):
            program, arguments = program_of(command.words)
            settings = (word.partition("=") for word in (*exported, *command.wrappers))
            values = [v for name, _, v in settings if name in _arguments_of(program).variables]
            given = [word for value in values for word in re.findall(_WORD, value)]
            calls.append((program, [*arguments, *(re.sub("['\"]", "", word) for word in given)]))
    return calls


def tool_called(program: str) -> Tool | None:
    return next((tool for tool in all_tools() if program in tool.programs), None)


@cache
def _requests(line: str) -> list[_Request]:
    """A linter beside the tests, as in `ruff check && pytest -k x`, selects none of them."""
    checks = calls_in(line)
    testing = [check for check in checks if may_run_tests(*check)]
    return [_request(*check) for check in testing or checks]


def may_run_tests(program: str, arguments: list[str]) -> bool:
    """Whether a program's name, or a word such as `test` among its arguments, suggests tests."""
    if (tool_called(program) or Tool()).kind == "linter":
        return False
    runners = {tool.name for tool in all_tools() if tool.name in tool.arguments.subcommands}
    words = (program, *arguments)
    return any(
        word in runners or re.search(r"test|spec|^(?:t|check|verify)$", word) for word in words
    )


@cache
def _arguments_of(program: str) -> Arguments:
    """A package manager or a script may hand its arguments to any runner."""
    own = tool_called(program)
    if own and not own.arguments.hands_on:
        return own.arguments
    every = [tool.arguments._asdict() for tool in all_tools()]
    lists = [name for name, default in Arguments()._asdict().items() if default == ()]
    pooled: dict[str, Any] = {name: [word for one in every for word in one[name]] for name in lists}
    # A short option means something else to each tool.
    pooled["narrowers"] = [option for option in pooled["narrowers"] if len(option) > 2]
    return Arguments(**pooled)


def _request(program: str, words: list[str]) -> _Request:
    is_partial = any(re.fullmatch(_PARTIAL_SCRIPT, word) for word in words)
    picked, words = _without_own_options(program, words)
    program, words = _runner_within(program, words)
    known = _arguments_of(program)
    is_partial |= any(word in known.reruns for word in words)
    request = _Request([], [], [], picked, is_partial, known.subfolders)
    for option, word in _pairs(words, (*_SWITCHES, *known.switches, *known.reruns)):
        if option in known.narrowers:
            request.narrowings.append(f"{option} {word}".strip())
        elif word and option in known.filters:
            request.filters.append(word)
        elif word and option in known.excluders:
            request.excluded.append(word)
        elif word and _is_a_test(program, known, option, word):
            request.targets.append(word)
    return request


def _without_own_options(program: str, words: list[str]) -> tuple[list[str], list[str]]:
    """The options by which a task runner picks some tasks, and the words that it may hand on."""
    if not (own := TASK_RUNNERS.get(program)):
        return [], words
    valued, picking = f"{own.folder} {own.others}".split(), own.picking.split()
    picked, kept, rest = [], list[str](), iter(words)
    for word in rest:
        option, equals, value = word.partition("=")
        if option in (*valued, *picking):
            value = value if equals else next(rest, "")
            if option in picking and not re.fullmatch(_EVERY_TEST, value):
                picked.append(f"{option} {value}")
        elif word.removeprefix("--") in ("affected", "since"):
            picked.append(word)
        elif word == "--":
            break
        elif word.startswith("-"):  # a short option means something else to each program
            kept += [word] if word.startswith("--") else []
        elif word not in _BEFORE_THE_SCRIPT:
            kept += value.split() if equals else [word]  # as in `make test ARGS="-k fee"`
            if own.end_at_script:
                break
    return picked, [*kept, *rest]


def _runner_within(program: str, words: list[str]) -> tuple[str, list[str]]:
    """In `docker compose run -e CI=1 web pytest -x`, only the end is the runner's own line."""
    for position, word in enumerate([program, *words]):
        name = word.rpartition("bin/")[2]
        is_a_filter = position > 1 and words[position - 2] in _arguments_of(program).filters
        if (tool_called(name) or Tool()).kind == "runner" and not is_a_filter:
            return name, words[position:]
    return program, words


def _pairs(words: list[str], switches: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Each option with the word that may be its value, and each other word with no option."""
    option = ""
    for word in words:
        if not word.startswith("-"):
            yield option, word
            option = ""
            continue
        if option:
            yield option, ""
        option, equals, value = word.partition("=")
        if equals or option in switches:
            yield option, value
            option = ""
    if option:
        yield option, ""


def _is_a_test(program: str, known: Arguments, option: str, word: str) -> bool:
    if option in known.settings or word.endswith(".xml"):
        return False
    if option and not re.search(r"/|::|test|spec", word):
        return False  # the value of an option that forge does not know
    if word in _SUBCOMMANDS or word in known.subcommands or word.startswith("test:"):
        return False
    # What a script of the project's own makes of its arguments is anyone's guess.
    return bool(tool_called(program) or re.search(TEST_FILE, word))


def _is_target(request: _Request, test: str, path: str | None, folder: str) -> bool:
    targets = request.targets
    if request.subfolders and not path and request.filters:
        return True  # its output names no folder, and the filter has asked for it
    if request.subfolders and path and "/" in path:
        own = posixpath.dirname(path)
        targets = [
            target
            for target in targets or ["."]
            if target.endswith(request.subfolders)
            or not target.startswith(".")
            or posixpath.normpath(posixpath.join(folder, target)) in (own, path)
        ]
        if not targets:
            return False
    return not targets or any(_names(target, test) for target in targets)


def _names(target: str, test: str) -> bool:
    """A path names whole words; a bare word, as cargo and jest take, may be a part of one."""
    if re.fullmatch(r"\w+", target):
        return target.lower() in test
    bare, bracket, row = target.lower().partition("[")
    if "::" in bare and bracket and test.endswith("]") and not test.endswith(bracket + row):
        return False  # it names another row of the same test
    own = re.findall(r"\w+", bare)
    # Only the end of an absolute path is in the test's own.
    return set(own[-2:] if target.startswith("/") else own) <= set(re.findall(r"\w+", test))


def _filter_keeps(pattern: str, test: str) -> bool:
    def holds(term: str) -> bool:
        words = re.findall(r"\w+", term)
        negated = words[:1] == ["not"]
        return all(word in test for word in words[negated:]) != negated

    choices = re.split(r" or |[|,]", pattern)
    return any(all(map(holds, choice.split(" and "))) for choice in choices)
