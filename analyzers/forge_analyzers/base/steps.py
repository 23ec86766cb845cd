"""Commands that run one after another until one fails, and the same as a line for a shell."""

import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class NoTests(NamedTuple):
    """How a runner ends when it has nothing to run, which is no failure of a narrowed run."""

    exit_code: int
    output: bytes = b""  # where a failure has the same code
    is_likely: bool = False  # so a line for a shell allows for it too


class Step(NamedTuple):
    argv: Sequence[str]
    folder: str = ""  # from where the whole is run
    env: Mapping[str, str] = {}  # set over the environment that it inherits
    programs: Sequence[str] = ()  # folders to put first on PATH, from its own folder
    prepares: bool = False  # it builds or starts something, and runs no tests
    no_tests: NoTests | None = None


class Profile(NamedTuple):
    """What `forge run` runs. Each command is an argv list."""

    command: Sequence[str]
    setup: Sequence[Sequence[str]] = ()
    teardown: Sequence[Sequence[str]] = ()
    timeout: float | None = None  # in seconds, for each command
    max_output: int | None = None  # in bytes
    exit_codes: Sequence[int] = (0,)  # those that count as a pass


def shell_line(steps: Sequence[Step]) -> str:
    return " && ".join(map(_shell_command, steps))


def _shell_command(step: Step) -> str:
    assignments = [f"{name}={shlex.quote(value)}" for name, value in step.env.items()]
    command = " ".join([*assignments, shlex.join(step.argv)])
    if step.no_tests and step.no_tests.is_likely:
        command = f"{{ {command} || [ $? = {step.no_tests.exit_code} ]; }}"
    if step.folder in ("", "."):
        return command
    return f"(cd {shlex.quote('./' + step.folder)} && {command})"
