"""From what a command printed to its record in the journal."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Literal

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal, fields
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.state import cache_folder
from forge_analyzers.base.text import clip, start_of_file
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.code.syntax.source import definition_at
from forge_analyzers.evidence.edits import compare_trees
from forge_analyzers.evidence.loops import Loop, detect, settled_among
from forge_analyzers.evidence.origins import imports_another_checkout
from forge_analyzers.evidence.results import (
    Results,
    failing_cases,
    failing_rows,
    repeats,
    same_command,
    save_results,
)
from forge_analyzers.evidence.runs import CodePlace, Doubt, Failed, Run, recent_runs
from forge_analyzers.git.files import worktree_paths
from forge_analyzers.git.location import current_branch, path_within
from forge_analyzers.git.repo import Repo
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
from forge_analyzers.runners.filters import cutting_filters, may_hide_failure
from forge_analyzers.runners.logs.reading import Failure, Reading, TestResult
from forge_analyzers.runners.selection import (
    asks_for_tests,
    calls_in,
    folder_given,
    is_dry_run,
    keeps_going,
    may_run_tests,
    stops_early,
    tool_called,
)
from forge_analyzers.runners.shell import Simple, commands_in
from forge_analyzers.runners.tools import tool_named
from forge_analyzers.runners.tools.project import ProjectFiles
from forge_analyzers.runners.tools.tool import Tool

_MAX_FAILURES = 20
_MAX_SITES = 3  # each may cost a parse
_MAX_COMMAND = 2000

# Of the file that a line sends its output to: it was "read", whatever the line went on to show, or
# it is "old", as the line never came to write it.
LogState = Literal["read", "old"] | None

_FIRST_OF_THE_SHELLS_CODES = 124  # `timeout`, a program that cannot start, and signals


def record_run(
    repo: Repo, run: Run, reading: Reading, threshold: int, log: LogState = None, output: str = ""
) -> tuple[Run, Loop]:
    """`run` has what is known without the output. Its `advice` comes back set, once a streak."""
    if given := folder_given(run.command):
        inside = path_within(repo.root, os.path.join(repo.root, run.folder, given))
        run = run._replace(folder=run.folder if inside is None else inside)
    every_path = cache(lambda: worktree_paths(repo))
    journal, own = Journal(repo.git_dir), _path_finder(repo, run.folder, every_path)
    if reading.in_packages:
        reading = _with_files(reading, ProjectFiles(repo.root), every_path())
    # A build ticks off its steps much as an unknown runner does its tests.
    is_a_build = not (reading.runner or reading.ended or asks_for_tests(run.command))
    if reading.failed is False and (is_a_build or is_dry_run(run.command)):
        reading = reading._replace(failed=None, passed=None, tests=[])
    results: Results = {
        (test.path and (own(test.path) or test.path), test.name): test.outcome
        for test in reading.tests
    }
    # Whatever it is called, what prints a runner's failure and then fails is a check.
    checks = bool(checks_in(run.command) or (run.exit_code and reading.failed and reading.runner))
    run = run._replace(
        command=redact(run.command[: 10 * _MAX_COMMAND])[:_MAX_COMMAND],
        is_check=checks,
        branch=current_branch(repo.root, repo.git_dir),
        head=repo.resolve("HEAD"),
    )
    if checks:
        run = _with_counts(run, reading, [*results.values()], log)
        failures = enumerate(reading.failures[:_MAX_FAILURES])
        run = run._replace(
            failures=[_failed(repo, failure, own, n < _MAX_SITES) for n, failure in failures],
            doubt=_doubt_about(run, reading, repo.root, log, output),
        )
        if run.executed and not run.doubt and imports_another_checkout(repo, run.command):
            run = run._replace(doubt="elsewhere")
    earlier = recent_runs(journal, run.session, run.branch)
    if run.outcome != "stopped":
        run = _related(repo, run, results, [r for r in earlier if r.outcome != "stopped"])
    loop = detect([*earlier, run], threshold)
    if loop.streak and all(loop.streak != other.streak for other in earlier):
        run = run._replace(advice=loop.advice, streak=loop.streak)
    if results:
        save_results(journal, run.id, results)
    record = journal.append("run", run.session, fields(run))
    return run._replace(seq=record["seq"], at=record["at"]), loop


def _with_files(reading: Reading, project: ProjectFiles, paths: Sequence[str]) -> Reading:
    """Gives each test its file, so that namesakes in different packages are different tests."""
    if not (finder := tool_named(reading.runner).file_finder):
        return reading
    finder_in = cache(lambda package: finder(project, paths, package))
    placed = [
        TestResult(finder_in(p)(name), name, o) for (p, name), o in reading.in_packages.items()
    ]
    failing = [test for test in placed if test.outcome == "failed"]
    # Where a failure cannot be placed, its namesakes stay one test, which has failed.
    merged = {test.name for test in reading.tests if test.outcome == "failed"}
    merged -= {test.name for test in failing}
    merged |= {test.name for test in placed if not test.path}
    placed = [test for test in placed if test.name not in merged]
    files: dict[str | None, list[str | None]] = {test.name: [] for test in placed}
    for test in failing:
        files.get(test.name, []).append(test.path)
    failures = []
    for failure in reading.failures:  # which are in the order of their packages
        if not failure.path and (homes := files.get(failure.test)):
            failure = failure._replace(path=homes.pop(0) if homes[1:] else homes[0])
        failures.append(failure)
    others = [test for test in reading.tests if test.path or test.name not in files]
    return reading._replace(tests=placed + others, failures=failures)


def _path_finder(
    repo: Repo, folder: str, every_path: Callable[[], Sequence[str]]
) -> Callable[[str], str | None]:
    """Turns a path that a runner printed into one from the root, if the file is the project's."""

    @cache
    def find(printed: str) -> str | None:
        printed = printed.removeprefix("file://").replace("\\", "/")
        places = (os.path.join(repo.root, start, printed) for start in (folder, ""))
        found = [path_within(repo.root, place) for place in places if os.path.isfile(place)][:1]
        # Go and Java print a file's name without its folder.
        found = found or [path for path in every_path() if path.endswith("/" + printed)]
        path = found[0] if len(found) == 1 else None
        return path if path and kind_of(path) != "generated" else None

    return find


def _with_counts(run: Run, reading: Reading, outcomes: list[str], log: LogState) -> Run:
    tool = tool_named(reading.runner)
    uncounted = int(reading.failed is False and bool(tool.may_pass_uncounted or tool.test_signs))
    # `tail` leaves only the last of the summaries of several packages.
    is_a_part = reading.may_be_cut and log != "read" and readers_of_output(run.command)
    failed_tests = max(sum(bool(f.test) for f in reading.failures), outcomes.count("failed"))
    return run._replace(
        outcome="failed" if reading.failed and run.outcome == "passed" else run.outcome,
        runner=reading.runner,
        runners=reading.runners,
        replayed=reading.replayed,
        signature=reading.signature if reading.failed else None,
        family=reading.family if reading.failed else None,
        executed=(reading.passed or outcomes.count("passed") or uncounted) + failed_tests,
        counted=(reading.passed is not None or "passed" in outcomes) and not is_a_part,
        failing=max(len(reading.failures), failed_tests),
        cases=failing_cases(reading),
        rows=failing_rows(reading),
    )


def _failed(
    repo: Repo, failure: Failure, own: Callable[[str], str | None], with_site: bool
) -> Failed:
    kind = "" if failure.kind == "error" else failure.kind  # which stands for no kind at all
    error = clip(redact(": ".join(filter(None, (kind, failure.message)))), 300)
    failed = Failed(failure.path and (own(failure.path) or failure.path), failure.test, error, None)
    for frame in failure.frames if with_site else ():
        if path := own(frame.path):
            text = start_of_file(os.path.join(repo.root, path))
            found = definition_at(
                text, language_of(path), frame.line, cache_folder(repo.common_dir)
            )
            symbol = found.qualified if found else frame.function
            return failed._replace(site=CodePlace(path, frame.line, symbol and clip(symbol, 120)))
    return failed


def _doubt_about(run: Run, reading: Reading, root: str, log: LogState, output: str) -> Doubt | None:
    """Why the run may not have come to its end, so that a test which did not fail may not pass."""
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
    if not exited_well and _hides_a_run(line, log, readers):
        return "filtered"
    if readers and _may_be_hidden(run, reading, root, output):
        return "filtered"
    if not cutting_filters(line, output):
        readers = set()
    # A runner that exits 0 without its summary was ended from inside, as by `process.exit(0)`.
    if not reading.ended or _lacks_its_runner(run):
        return "filtered" if "head" in readers else "unfinished"
    if reading.may_be_cut and not exited_well:
        if "head" in readers:
            return "filtered"
        if code is None or (code == 0 and has_time_limit(line)):
            return "unfinished"
    return None


def _may_be_hidden(run: Run, reading: Reading, root: str, output: str) -> bool:
    tool = tool_named(run.runner)
    # A workspace's package that crashes has no summary for a filter to keep.
    is_of_several = reading.may_be_cut and not (tool.reader and tool.reader.may_be_cut)
    if readers_of_output(run.command) - {"tail", "head"} and (is_of_several or not reading.ended):
        return True
    return may_hide_failure(run.command, output, tool, [os.path.join(root, run.folder), root])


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
    tools = (tool_called(program) or Tool() for program, _ in calls_in(run.command))
    return run.runner is None and any(tool.kind == "runner" and tool.reader for tool in tools)


def _is_set_to_stop_early(run: Run, root: str) -> bool:
    """Some runners stop at a failure without a word."""
    for name, setting in tool_named(run.runner).arguments.fail_fast_settings.items():
        for folder in {run.folder, ""}:
            if re.search(setting, start_of_file(os.path.join(root, folder, name), 100_000)):
                return True
    return False


def _related(repo: Repo, run: Run, results: Results, earlier: list[Run]) -> Run:
    """The run, with how it stands to the session's earlier ones, which are oldest first."""
    failing = [other for other in earlier if other.signature]
    before = next((other.tree for other in reversed(earlier) if other.tree), None)
    is_open = {other.id for other in failing} - settled_among(earlier)
    if is_open and before and run.tree and before != run.tree:
        with suppress(ForgeError):  # `git gc` took a part of the older snapshot
            edits, weakened = compare_trees(repo, before, run.tree)
            run = run._replace(edits=edits, weakened=weakened)
    if not run.is_check:
        return run
    same_tree = [other for other in earlier if run.tree and other.tree == run.tree]
    return run._replace(
        retests=[other.id for other in failing if repeats(run, results, other)],
        contradicts=[other.id for other in same_tree if _differ(run, other)],
    )


def _differ(run: Run, other: Run) -> bool:
    """Whether one command gave two results on the same files."""
    if other.signature and run.executed and not other.executed:
        return False  # the suite could not load, until something was installed
    if run.signature and other.signature:
        return run.signature != other.signature and run.command == other.command
    is_split = bool(run.signature or other.signature) and "passed" in (run.outcome, other.outcome)
    return is_split and same_command(run, other)
