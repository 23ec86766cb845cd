"""Whether a run is known to have come to its end, so that a test which did not fail has passed."""

import os
import re
from typing import Literal

from forge_analyzers.base.text import start_of_file
from forge_analyzers.evidence.runs.history import Doubt, Run
from forge_analyzers.runners.command_line import (
    checks_in,
    has_time_limit,
    is_check,
    is_interpreter,
    output_file,
    program_of,
    readers_of_output,
    success_is_the_checks,
)
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.selection import (
    calls_in,
    keeps_going,
    may_run_tests,
    stops_early,
    tool_called,
)
from forge_analyzers.runners.shell import Simple, commands_in
from forge_analyzers.runners.tools import Tool, tool_named

# Of the file that a line sends its output to: it was "read", whatever the line went on to show, or
# it is "old", as the line never came to write it.
LogState = Literal["read", "old"] | None

_FIRST_OF_THE_SHELLS_CODES = 124  # `timeout`, a program that cannot start, and signals


def doubt_about(run: Run, reading: Reading, root: str, log: LogState) -> Doubt | None:
    if run.outcome == "stopped" or not run.executed:
        return None  # its outcome says all that there is to say
    line, code = run.command, run.exit_code
    # Mocha exits with the number of its failures.
    if code and code != run.failing and not 0 < code < _FIRST_OF_THE_SHELLS_CODES:
        return "killed"
    if run.failing and (stops_early(line) or _is_set_to_stop_early(run, root)):
        return "fail-fast"
    if _may_be_hearsay(line, log):
        return "filtered"
    readers = set() if log == "read" else readers_of_output(line)
    exited_well = code == 0 and success_is_the_checks(line)
    needs_no_summary = reading.passed_without_summary or tool_named(run.runner).reader is None
    if exited_well and (readers or needs_no_summary):
        return None
    if readers - {"tail", "head"} or (not exited_well and _hides_a_run(line, log, readers)):
        return "filtered"
    # A runner that exits 0 without its summary was ended from inside, as by `process.exit(0)`.
    if not reading.ended or _lacks_its_runner(run):
        return "filtered" if "head" in readers else "unfinished"
    if reading.may_be_cut and not exited_well:
        if "head" in readers:
            return "filtered"
        if code is None or (code == 0 and has_time_limit(line)):
            return "unfinished"
    return None


def _may_be_hearsay(line: str, log: LogState) -> bool:
    """As `ruff check; cat old.log`: what it showed of tests is not of a run that it made."""
    if log == "old":
        return any(output_file(line) in command.words for command in commands_in(line))
    return bool(calls := calls_in(line)) and all(
        (tool_called(program) or Tool()).kind == "linter"
        or (is_interpreter(program) and "-c" in words and not may_run_tests(program, words))
        for program, words in calls
    )


def _hides_a_run(line: str, log: LogState, readers: set[str]) -> bool:
    """In `pytest > /dev/null; pytest a.py`, the summary says nothing of the first run."""
    commands = commands_in(line)
    places = [n for n, command in enumerate(commands) if _starts_a_runner(command)]
    testing = [commands[n] for n in places]
    if readers and keeps_going(line) and any("2" in command.muted for command in testing):
        return True
    # After `&&` the last would not have started, had another failed.
    if len(places) < 2 or all(c.joint == "&&" for c in commands[places[0] : places[-1]]):
        return False
    if log == "read":
        return any(command.output != output_file(line) for command in testing)
    shown = {"", *(word for command in commands if not is_check(command) for word in command.words)}
    return "head" in readers or any("1" in c.muted or c.output not in shown for c in testing)


def _starts_a_runner(command: Simple) -> bool:
    """Unlike `npm install jest` and `createdb test_db`, which only speak of tests."""
    if not is_check(command):
        return False
    program, arguments = program_of(command.words)
    if (tool_called(program) or Tool()).kind == "runner":
        return may_run_tests(program, arguments)
    return any(re.fullmatch(r"tests?(?::.*)?", word) for word in arguments[:2])


def _lacks_its_runner(run: Run) -> bool:
    """Output that its runner's reader does not know may be what a test printed before a crash."""
    tools = (tool_called(program_of(words)[0]) for words in checks_in(run.command))
    return run.runner is None and any(
        tool and tool.kind == "runner" and tool.reader for tool in tools
    )


def _is_set_to_stop_early(run: Run, root: str) -> bool:
    """Some runners stop at a failure without a word."""
    for name, setting in tool_named(run.runner).arguments.fail_fast_settings.items():
        for folder in {run.folder, ""}:
            if re.search(setting, start_of_file(os.path.join(root, folder, name), 100_000)):
                return True
    return False
