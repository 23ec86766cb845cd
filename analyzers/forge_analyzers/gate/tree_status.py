"""What the recorded runs show of one tree."""

from itertools import islice
from typing import Literal, NamedTuple

from forge_analyzers.git.repo import Repo
from forge_analyzers.journal import Journal
from forge_analyzers.loops.detect import recent_runs
from forge_analyzers.runs.history import Run, read_runs, test_label
from forge_analyzers.text import quote

_MAX_RUNS = 200


class TreeStatus(NamedTuple):
    state: Literal["passing", "failing", "unverified"]
    reason: str
    runs: list[Run]  # of this tree, newest first


def status_of_tree(repo: Repo, *trees: str) -> TreeStatus:
    """`trees` are the same files. A pass of some tests does not outweigh a failure of others."""
    journal = Journal(repo.git_dir)
    recent = [*islice(read_runs(journal), _MAX_RUNS)]
    runs = [run for run in recent if run.tree in trees]
    passed = next((run for run in runs if run.outcome == "passed" and run.executed), None)
    for run in standing_failures(runs):
        # A mistyped command or a linter's complaint says nothing against tests that passed.
        if run.ran_tests or not passed:
            return TreeStatus("failing", f"{quote(run.command, 80)} failed on these files", runs)
    if passed is None:
        why = "files have changed since the last run" if recent else "no run has been recorded"
        return TreeStatus(
            "unverified", "no test ran to its end on these files" if runs else why, runs
        )
    before = [
        run for run in recent_runs(journal, passed.session, passed.branch) if run.seq <= runs[0].seq
    ]
    for run in standing_failures(before[::-1]):
        if run.executed and run.failures and run not in runs:
            test = quote(test_label(*run.failures[0][:2]), 120)
            return TreeStatus("unverified", f"{test} failed, and has not been run since", runs)
    return TreeStatus("passing", f"{quote(passed.command, 80)} passed on these files", runs)


def standing_failures(runs: list[Run]) -> list[Run]:
    """Of runs that are newest first, the failed ones whose tests no later one ran again."""
    settled: set[str] = set()
    standing = []
    for run in runs:
        if run.outcome == "failed" and run.is_check and settled.isdisjoint((run.id, run.command)):
            standing.append(run)
        if run.outcome != "stopped":
            settled |= {*run.retests, run.command}
    return standing
