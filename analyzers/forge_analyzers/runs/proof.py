"""Whether a run is known to have come to its end, so that a test which did not fail has passed."""

import os
import re

from forge_analyzers.logs.reading import Reading
from forge_analyzers.runs.command_line import (
    checks_in,
    has_time_limit,
    program_of,
    readers_of_output,
    success_is_the_checks,
)
from forge_analyzers.runs.history import Doubt, Run
from forge_analyzers.runs.selection import stops_early, tool_called
from forge_analyzers.text import start_of_file
from forge_analyzers.tools import tool_named

_FIRST_OF_THE_SHELLS_CODES = 124  # `timeout`, a program that cannot start, and signals


def doubt_about(run: Run, reading: Reading, root: str, is_whole_log: bool) -> Doubt | None:
    """`is_whole_log`: the output was read from its file, whatever the line went on to show."""
    if run.outcome == "stopped" or not run.executed:
        return None  # its outcome says all that there is to say
    line, code = run.command, run.exit_code
    # Mocha exits with the number of its failures.
    if code and code != run.failing and not 0 < code < _FIRST_OF_THE_SHELLS_CODES:
        return "killed"
    if run.failing and (stops_early(line) or _is_set_to_stop_early(run, root)):
        return "fail-fast"
    readers = set() if is_whole_log else readers_of_output(line)
    exited_well = code == 0 and success_is_the_checks(line)
    if exited_well and (readers or tool_named(run.runner).reader is None):
        return None
    if readers - {"tail", "head"}:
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
