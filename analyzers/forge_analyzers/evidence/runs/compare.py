"""A new run held against the session's earlier ones, while their results and trees are at hand."""

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.evidence.loops.edits import compare_trees
from forge_analyzers.evidence.runs.covers import covers, repeats, same_command
from forge_analyzers.evidence.runs.history import Run, Weakened
from forge_analyzers.evidence.runs.result_store import Results, load_results
from forge_analyzers.git.repo import Repo


def related(repo: Repo, journal: Journal, run: Run, results: Results, earlier: list[Run]) -> Run:
    """`earlier` is oldest first."""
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
