"""From what a command printed to its record in the journal."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal, fields
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.state import cache_folder
from forge_analyzers.base.text import clip, start_of_file
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.evidence.edits import compare_trees
from forge_analyzers.evidence.loops import Loop, detect
from forge_analyzers.evidence.results import (
    Results,
    covers,
    failing_cases,
    load_results,
    not_run,
    repeats,
    same_command,
    save_results,
)
from forge_analyzers.evidence.runs import CodePlace, Doubt, Failed, Run, Weakened, recent_runs
from forge_analyzers.git.files import as_text, read_file, worktree_paths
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
from forge_analyzers.runners.logs.reading import Failure, Frame, Reading
from forge_analyzers.runners.selection import (
    calls_in,
    is_dry_run,
    keeps_going,
    may_run_tests,
    stops_early,
    tool_called,
)
from forge_analyzers.runners.shell import Simple, commands_in
from forge_analyzers.runners.tools import tool_named
from forge_analyzers.runners.tools.tool import Tool

_MAX_FAILURES = 20
_MAX_SITES = 3  # each may cost a parse
_MAX_COMMAND = 2000
_MAX_PREDICTED = 50

# Of the file that a line sends its output to: it was "read", whatever the line went on to show, or
# it is "old", as the line never came to write it.
LogState = Literal["read", "old"] | None

_FIRST_OF_THE_SHELLS_CODES = 124  # `timeout`, a program that cannot start, and signals


class _OwnFiles:
    """Turns the paths that a runner prints into paths from the repository's root."""

    def __init__(self, repo: Repo, folder: str) -> None:
        self._repo, self._folder = repo, folder
        self._by_name: dict[str, list[str]] | None = None
        self._known: dict[str, str | None] = {}

    def find(self, printed: str) -> str | None:
        if printed not in self._known:
            path = self._find(printed.removeprefix("file://").replace("\\", "/"))
            self._known[printed] = path if path and kind_of(path) != "generated" else None
        return self._known[printed]

    def deepest(self, frames: Iterable[Frame]) -> CodePlace | None:
        for frame in frames:
            if path := self.find(frame.path):
                symbol = self._symbol_at(path, frame.line) or frame.function
                return CodePlace(path, frame.line, symbol and clip(symbol, 120))
        return None

    def _find(self, printed: str) -> str | None:
        root = self._repo.root
        for location in (os.path.join(root, self._folder, printed), os.path.join(root, printed)):
            if os.path.isfile(location):
                return path_within(root, location)
        # Go and Java print a file's name without its folder.
        alike = [p for p in self._named(printed.rpartition("/")[2]) if p.endswith("/" + printed)]
        return alike[0] if len(alike) == 1 else None

    def _named(self, name: str) -> Sequence[str]:
        if self._by_name is None:
            self._by_name = {}
            for path in worktree_paths(self._repo):
                self._by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return self._by_name.get(name, ())

    def _symbol_at(self, path: str, line: int) -> str | None:
        language, text = language_of(path), as_text(read_file(self._repo, path))
        if language is None or text is None:
            return None
        try:
            symbol = Source(text, language, cache_folder(self._repo.common_dir)).symbol_at(line)
        except Unparsed:
            return None
        return symbol.qualified if symbol else None


def record_run(
    repo: Repo,
    run: Run,
    reading: Reading,
    threshold: int,
    predictions: Iterable[tuple[str, str | None, float]] = (),
    log: LogState = None,
) -> tuple[Run, Loop]:
    """`run` has what is known without the output. Its `advice` comes back set, once a streak."""
    journal, own = Journal(repo.git_dir), _OwnFiles(repo, run.folder)
    if reading.failed is False and is_dry_run(run.command):
        reading = reading._replace(failed=None, passed=None, tests=[])
    results: Results = {
        (test.path and (own.find(test.path) or test.path), test.name): test.outcome
        for test in reading.tests
    }
    run = _with_reading(run, reading, results, own, log)
    run = run._replace(
        branch=current_branch(repo.root, repo.git_dir),
        head=repo.resolve("HEAD"),
        doubt=_doubt_about(run, reading, repo.root, log),
    )
    earlier = recent_runs(journal, run.session, run.branch)
    if run.outcome != "stopped":
        run = _related(repo, journal, run, results, earlier)
    loop = detect([*earlier, run], threshold)
    if loop.streak and all(loop.streak != other.streak for other in earlier):
        run = run._replace(advice=loop.advice, streak=loop.streak)
    if results:
        save_results(journal, run.id, results)
    record = journal.append("run", run.session, fields(run))
    if tests := _outcomes(run, results, predictions):
        outcome = {"id": run.id, "failed": bool(run.signature), "tests": tests}
        journal.append("prediction", run.session, outcome)
    return run._replace(seq=record["seq"], at=record["at"]), loop


def _with_reading(
    run: Run, reading: Reading, results: Results, own: _OwnFiles, log: LogState
) -> Run:
    # Whatever it is called, what prints a runner's failure and then fails is a check.
    is_check = checks_in(run.command) or (run.exit_code and reading.failed and reading.runner)
    run = run._replace(command=redact(run.command[: 10 * _MAX_COMMAND])[:_MAX_COMMAND])
    if not is_check:
        return run._replace(is_check=False)
    outcomes = [*results.values()]
    tool = tool_named(reading.runner)
    uncounted = int(reading.failed is False and bool(tool.may_pass_uncounted or tool.test_signs))
    # `tail` leaves only the last of the summaries of several packages.
    is_a_part = reading.may_be_cut and log != "read" and readers_of_output(run.command)
    failed_tests = max(sum(bool(f.test) for f in reading.failures), outcomes.count("failed"))
    return run._replace(
        outcome="failed" if reading.failed and run.outcome == "passed" else run.outcome,
        runner=reading.runner,
        signature=reading.signature if reading.failed else None,
        family=reading.family if reading.failed else None,
        executed=(reading.passed or outcomes.count("passed") or uncounted) + failed_tests,
        counted=(reading.passed is not None or "passed" in outcomes) and not is_a_part,
        failing=max(len(reading.failures), failed_tests),
        cases=failing_cases(reading),
        failures=[
            _failed(failure, own, with_site=position < _MAX_SITES)
            for position, failure in enumerate(reading.failures[:_MAX_FAILURES])
        ],
    )


def _failed(failure: Failure, own: _OwnFiles, with_site: bool) -> Failed:
    error = failure.message
    if failure.kind != "error":  # which stands for no kind at all
        error = ": ".join(filter(None, (failure.kind, error)))
    return Failed(
        failure.path and (own.find(failure.path) or failure.path),
        failure.test,
        clip(redact(error), 300),
        own.deepest(failure.frames) if with_site else None,
    )


def _outcomes(
    run: Run, results: Results, predictions: Iterable[tuple[str, str | None, float]]
) -> list[tuple[float, bool | None]]:
    """Each predicted test's score, and whether it failed; None where it may not have run."""
    failed = {test for test, outcome in results.items() if outcome == "failed"}
    failing = {*failed, *((failure.path, failure.name) for failure in run.failures)}
    # A Go subtest fails under its parent's name.
    failing |= {(path, (name or "").partition("/")[0]) for path, name in failing}
    failing |= {(path, None) for path, _ in failing}
    passed = {name for (_, name), outcome in results.items() if outcome == "passed"}
    was_not_run = not_run(results)
    rows: list[tuple[float, bool | None]] = []
    for path, name, score in islice(predictions, _MAX_PREDICTED):
        broke = (path, name) in failing or (name is not None and (None, name) in failing)
        ran_all = run.outcome == "passed" and run.executed and not was_not_run(path, name)
        ran = broke or name in passed or ran_all
        rows.append((round(score, 3), broke if ran else None))
    return rows


def _doubt_about(run: Run, reading: Reading, root: str, log: LogState) -> Doubt | None:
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


def _related(repo: Repo, journal: Journal, run: Run, results: Results, earlier: list[Run]) -> Run:
    """The run, with how it stands to the session's earlier ones, which are oldest first."""
    earlier = [other for other in earlier if other.outcome != "stopped"]
    edited = _with_edits(repo, run, earlier)
    if not run.is_check:
        return edited
    retests = [other for other in earlier if other.signature and repeats(run, results, other)]
    same_tree = [other for other in earlier if run.tree and other.tree == run.tree]
    contradicts = [
        other.id for other in same_tree if _differ(journal, run, results, other, other in retests)
    ]
    gone = _gone(run, results, retests[-1]) if retests and not edited.weakened else []
    return edited._replace(
        retests=[other.id for other in retests],
        contradicts=contradicts,
        weakened=edited.weakened or gone,
    )


def _differ(journal: Journal, run: Run, results: Results, other: Run, retested: bool) -> bool:
    if other.signature and run.executed and not other.executed:
        return False  # the suite could not load, until something was installed
    if run.signature and other.signature:
        return run.signature != other.signature and run.command == other.command
    if run.signature and other.outcome == "passed" and other.is_check:
        return _passed(other, load_results(journal, other.id), run)
    return retested and run.outcome == "passed" and _passed(run, results, other)


def _passed(green: Run, results: Results, failing: Run) -> bool:
    """Leaving the failing test out is not another result."""
    if same_command(green, failing):
        return True
    tests = [(failed.path, failed.name) for failed in failing.failures if failed.name]
    ran = any(covers(green, results, *test) and results.get(test) != "skipped" for test in tests)
    return ran and green.runner == failing.runner and green.executed > 0


def _gone(run: Run, results: Results, failing: Run) -> list[Weakened]:
    """The same command went green with fewer tests, and without those that failed."""
    fewer = run.executed < failing.executed and same_command(run, failing)
    if run.outcome != "passed" or not fewer or "passed" not in results.values():
        return []
    names = {name for (_, name), outcome in results.items() if outcome != "skipped"}
    return [
        Weakened(path or "", 1, name, "not run", "the same command now leaves it out")
        for path, name, *_ in failing.failures
        if name and name not in names
    ]


def _with_edits(repo: Repo, run: Run, earlier: list[Run]) -> Run:
    ended = {id for other in earlier if other.outcome == "passed" for id in other.retests}
    before = next((other.tree for other in reversed(earlier) if other.tree), None)
    if not (before and run.tree) or before == run.tree:
        return run
    if not any(other.signature and other.id not in ended for other in earlier):
        return run
    try:
        edits, weakened = compare_trees(repo, before, run.tree)
    except ForgeError:  # `git gc` took a part of the older snapshot
        return run
    return run._replace(edits=edits, weakened=weakened)
