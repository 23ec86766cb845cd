"""What the recorded runs show of one tree."""

from itertools import islice
from typing import Literal, NamedTuple

from forge_analyzers.evidence.journal import Journal
from forge_analyzers.evidence.runs import Run, read_runs
from forge_analyzers.failures.checks import checks_in
from forge_analyzers.git.repo import Repo
from forge_analyzers.text import quote

_MAX_RUNS = 200


class Proof(NamedTuple):
    state: Literal["passing", "failing", "unverified"]
    reason: str
    runs: list[Run]  # of this tree, newest first


def proof_for(repo: Repo, *trees: str) -> Proof:
    """A pass of some tests does not outweigh a failure of others."""
    recent = [*islice(read_runs(Journal(repo.git_dir)), _MAX_RUNS)]
    runs = [run for run in recent if run.tree in trees]
    settled: set[str] = set()
    for run in runs:
        is_open = run.id not in settled and run.command not in settled
        if run.outcome == "failed" and is_open and checks_in(run.command):
            return Proof("failing", f"{quote(run.command, 80)} failed on these files", runs)
        if run.outcome != "stopped":
            settled |= {*run.retests, run.command}
    if passed := next((run for run in runs if run.outcome == "passed" and run.executed), None):
        return Proof("passing", f"{quote(passed.command, 80)} passed on these files", runs)
    if runs:
        return Proof("unverified", "no test ran to its end on these files", runs)
    why = "files have changed since the last run" if recent else "no run has been recorded"
    return Proof("unverified", why, runs)
