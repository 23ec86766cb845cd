"""Whether a run ran a given test."""

from collections.abc import Iterable

from forge_analyzers.code.languages import family_of
from forge_analyzers.evidence.runs.history import Run
from forge_analyzers.evidence.runs.result_store import Results
from forge_analyzers.runners.command_line import checks_in, program_of, readers_of_output
from forge_analyzers.runners.selection import (
    asks_for_as_much,
    calls_in,
    names_no_tests,
    selects,
    tool_called,
)
from forge_analyzers.runners.tools import tool_named


def covers(run: Run, results: Results, path: str | None, name: str | None) -> bool:
    """By the tests that it names, or where it names none, by what its command selects."""
    if name is not None and "passed" in results.values():
        found = {o for (other, known), o in results.items() if known == name and _same(path, other)}
        # A filter and a skip mark both give "skipped"; only the mark leaves the test selected.
        if found - {"skipped"}:
            return True
        if not found and not is_trimmed(run):
            return False
    if any(failed.name == name and _same(path, failed.path) for failed in run.failures):
        return True
    within = path is None or f"{path}/".startswith(f"{run.folder}/".lstrip("/"))
    return within and not _is_foreign(run, path) and selects(run.command, path, name, run.folder)


def is_trimmed(run: Run) -> bool:
    """Whether the tests that its output names may be only some of those that ran."""
    return bool(readers_of_output(run.command))


def repeats(run: Run, results: Results, failing: Run) -> bool:
    """Whether `run` is another try at what `failing` failed."""
    if same_command(run, failing) or run.signature == failing.signature:
        return True
    same_tool = (
        run.runner and run.runner == failing.runner and tool_named(run.runner).kind != "runtime"
    )
    if not same_tool and _programs(run).isdisjoint(_programs(failing)):
        return False
    tests: Iterable[tuple[str | None, str | None]] = [(f.path, f.name) for f in failing.failures]
    return any(covers(run, results, *test) for test in tests)


def includes(run: Run, other: Run) -> bool:
    """Whether it ran every test that the other was asked to."""
    if same_command(run, other):
        return True
    own, others = _families(run), _families(other)
    if own and others and own.isdisjoint(others):
        return False
    if run.folder == other.folder:
        return asks_for_as_much(run.command, other.command)
    return f"{other.folder}/".startswith(f"{run.folder}/".lstrip("/")) and names_no_tests(
        run.command
    )


def same_command(one: Run, other: Run) -> bool:
    """Apart from what their output is piped through."""
    first, second = (calls_in(run.command) or run.command for run in (one, other))
    return one.folder == other.folder and first == second


def _is_foreign(run: Run, path: str | None) -> bool:
    """In a repository of several languages, a bare `pytest` still runs no JavaScript."""
    families, family = tool_named(run.runner).families, family_of(path or "")
    return bool(families and family) and family not in families


def _families(run: Run) -> set[str]:
    """A run that was stopped has no runner, and only its programs tell."""
    tools = [tool_named(run.runner)] if run.runner else map(tool_called, _programs(run))
    return {family for tool in tools if tool for family in tool.families}


def _programs(run: Run) -> set[str]:
    return {program_of(words)[0] for words in checks_in(run.command)}


def _same(path: str | None, other: str | None) -> bool:
    return path is None or other is None or path == other
