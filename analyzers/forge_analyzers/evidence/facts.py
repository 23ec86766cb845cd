"""What git and the recorded runs can hold against the claims of a summary."""

import time
from contextlib import suppress
from functools import cache

from forge_analyzers.base.config import load_config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import listed, quote
from forge_analyzers.code.languages import family_of
from forge_analyzers.evidence.claims import Facts, Shown
from forge_analyzers.evidence.coverage import (
    is_of_the_suite,
    is_whole,
)
from forge_analyzers.evidence.gate import Evidence, is_complaint
from forge_analyzers.evidence.results import (
    Lookup,
    families_of,
)
from forge_analyzers.evidence.runs import RUN_SECONDS, Run, own_name
from forge_analyzers.git.files import worktree_paths
from forge_analyzers.git.history import default_base
from forge_analyzers.git.snapshots import changed_paths
from forge_analyzers.runners.command_line import sorts_of_check
from forge_analyzers.runners.selection import picks_tests


def facts_of(evidence: Evidence) -> Facts:
    """A check may have run without forge, so only one that failed speaks against a claim here."""

    def against_check(sort: str) -> str | None:
        run = failed_check(evidence, sort)
        return run and f"{quote(run.command, 80)} failed on these files"

    return Facts(
        tests=cache(lambda: shown_by(evidence)),
        against_check=against_check,
        regressed=cache(lambda: regressed(evidence)),
        touched=cache(lambda: touched(evidence, time.time() - RUN_SECONDS)),
    )


def failed_check(evidence: Evidence, sort: str) -> Run | None:
    """The newest run of this sort on these files, if it failed."""
    run = next((run for run in evidence.runs if sort in sorts_of_check(run.command)), None)
    if run is None or run not in evidence.failed_checks or sorts_of_check(run.command) != {sort}:
        return None
    return run if is_complaint(run) or run.exit_code else None


def regressed(evidence: Evidence) -> dict[str, bool]:
    """Each test that fails on these files, and whether it passed when the task first ran it."""
    task = max(evidence.open_tasks, key=lambda task: task["opened"], default=None)
    if task is None:
        return {}
    earlier = [
        (run, Lookup(evidence.suite(run)))
        for run in reversed(evidence.recent)
        if run.tree and run.executed and run not in evidence.runs
        if run.at >= task["opened"] or run.tree == task["tree"]
    ]
    found: dict[str, bool] = {}
    for path, name in evidence.of_runs.failures:
        seen = [(run, o) for run, lookup in earlier if name and (o := lookup.outcome(path, name))]
        at_start = {outcome for run, outcome in seen if run.tree == task["tree"]}
        # Tests of a file that fail by turns, as when they share state, were broken all along.
        passed = at_start == {"passed"} or any(
            outcome == "passed" and not at_start and all(f.path != path for f in run.failures)
            for run, outcome in seen[:1]
        )
        own = own_name((name or "").rpartition("::")[2])
        found[own] = found.get(own, True) and passed
    return found


def touched(evidence: Evidence, since: float) -> set[str] | None:
    """The paths of the uncommitted work, of the branch, and of any commit made since then."""
    repo = evidence.repo
    if not (evidence.tree and repo.resolve("HEAD")):
        return None
    starts = ["HEAD", *(task["tree"] for task in evidence.open_tasks)]
    since = min([since, *(task["opened"] for task in evidence.open_tasks)])
    with suppress(ForgeError):  # the clone is shallow, or has no default branch
        starts.append(default_base(repo, load_config(repo.root).default_branch).rev or "HEAD")
    lately = ("--all", "--min-parents=1", f"--since=@{int(since)}")
    try:
        paths = {path for start in starts for path in changed_paths(repo, start, evidence.tree)}
    except ForgeError:  # the task's snapshot is gone
        return None
    return paths.union(
        (repo.ask("log", *lately, "--format=", "--name-only", "-z") or "").split("\0")
    )


def shown_by(evidence: Evidence) -> Shown:
    gate, green = evidence.of_runs, evidence.green_runs
    evaded = any(failure.evasion for failure in evidence.unsettled)
    is_counted = all(run.counted for run in green)
    against, run = None if gate.verdict == "pass" else evidence.in_words(gate), evidence.candidate
    if run and run.executed and run not in evidence.runs:
        against = f"{quote(run.command, 80)} ran on other files than these; run it again"
    return Shown(
        against,
        bool(green) and not evaded,
        [run.executed for run in green] if is_counted else None,
        lambda: _left_out(evidence, green),
        [] if gate.verdict == "fail" else [run.command for run in green],
    )


def _left_out(evidence: Evidence, green: list[Run]) -> str | None:
    if green and evidence.unrun:
        return evidence.say_unrun()
    if not green or any(map(is_whole, green)):
        return None
    families = {family for run in green for family in families_of(run)}
    missed = [
        path
        for path in filter(is_of_the_suite, worktree_paths(evidence.repo))
        if not families or family_of(path) in families
        if not evidence.coverage.has_run(path, None)
    ]
    if missed and all(picks_tests(run.command) for run in green):
        return f"{quote(green[-1].command, 80)} ran only some of them"
    return f"{listed([quote(path, 80) for path in missed], 2)} did not run" if missed else None
