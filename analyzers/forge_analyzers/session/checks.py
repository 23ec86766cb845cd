"""At a stop: what the recorded runs show, and what the closing message claims beyond that."""

from functools import cached_property
from typing import TYPE_CHECKING

from forge_analyzers.base.journal import Journal
from forge_analyzers.evidence.claims import MAX_SUMMARY_CHARACTERS, unsupported_claims
from forge_analyzers.evidence.snapshots import tree_if_possible
from forge_analyzers.git.repo import Repo
from forge_analyzers.session.record import Point, Session

if TYPE_CHECKING:
    from forge_analyzers.evidence.claims import Shown
    from forge_analyzers.evidence.gate import Evidence


class Runs:
    """What the runs show of the present files. Each part is costly, and is made when needed."""

    def __init__(self, repo: Repo, session: str) -> None:
        self._repo, self._session = repo, session
        self.newest = next(Journal(repo.git_dir).read("run"), {})

    @cached_property
    def tree(self) -> str | None:
        return tree_if_possible(self._repo)

    @cached_property
    def evidence(self) -> "Evidence":
        from forge_analyzers.evidence.coverage import trees_like
        from forge_analyzers.evidence.gate import Evidence

        trees = trees_like(self._repo, self.tree) if self.tree else {}
        return Evidence(self._repo, trees, self._session)

    @cached_property
    def shown(self) -> "Shown":
        from forge_analyzers.evidence.gate import shown_by

        return shown_by(self.evidence)


def of_claims(repo: Repo, runs: Runs, message: str, worked: bool) -> list[Point]:
    claims = unsupported_claims(repo, message[:MAX_SUMMARY_CHARACTERS], lambda: runs.shown)
    # With nothing done, a message that names files is a plan or an answer.
    return [
        Point(line=f"In the last message, {claim.message}.", identity=None, weight="open")
        for claim in claims
        if (runs.tree if claim.kind == "tests-pass" else worked)
    ]


def of_runs(repo: Repo, session: Session, runs: Runs, worked: bool) -> list[Point]:
    from forge_analyzers.evidence.loops import current_loop

    points = []
    loop = current_loop(repo.root, Journal(repo.git_dir), session.id)
    if loop.is_open and loop.diagnosis:
        line = loop.diagnosis.in_brief()
        points.append(Point(line=line, identity=line, weight="open" if loop.weakened else "note"))
    if not worked:
        return points
    evidence = runs.evidence
    verdict, why = evidence.answer.verdict, evidence.in_words(evidence.answer)
    # Work that was never tested is common, and news only if the agent says otherwise.
    was_tested = any(run.ran_tests or run.stopped for run in evidence.runs)
    if verdict == "fail" or (evidence.of_tests.verdict != "pass" and was_tested):
        line = f"The gate says {verdict}: {why}."
        is_evaded = any(failure.evasion for failure in evidence.unsettled)
        points.append(Point(line=line, identity=why, weight="open" if is_evaded else "note"))
    return points
