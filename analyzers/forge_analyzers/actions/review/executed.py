"""What the runs of one tree say of each test, and so of those that were predicted."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from forge_analyzers.evidence.gate import Evidence
from forge_analyzers.evidence.results import Lookup, Results, SuiteResult, covers
from forge_analyzers.predict.records import Prediction

# "covered" and "unknown": a run selected it without naming it, and that run passed or failed.
Fate = Literal["failed", "not run", "skipped", "unknown", "covered", "passed"]
WORST_FIRST: tuple[Fate, ...] = ("failed", "not run", "skipped", "unknown", "covered", "passed")


class Predicted(NamedTuple):
    path: str
    name: str | None
    score: float
    why: str
    outcome: Fate


class Executed:
    """The newest word on a test stands. A run that was stopped has none."""

    def __init__(self, evidence: Evidence) -> None:
        finished = [run for run in reversed(evidence.runs) if run.outcome != "stopped"]
        latest = {(run.folder, run.command): run for run in finished}
        self._runs = [evidence.suite(run) for run in sorted(latest.values(), key=lambda r: r.seq)]
        self.results: Results = {}
        for suite in self._runs:
            self._add(suite)
        if evidence.answer.verdict == "fail" and "failed" not in self.results.values():
            # Without this, the report would pass as a candidate of `forge gate`.
            self.results[None, evidence.in_words(evidence.answer)] = "failed"
        outcomes = [*self.results.values()]
        # Passes that go unnamed may be the same ones in each run, so they are not added up.
        self.passed = max([outcomes.count("passed"), *(run.passed for run in self._runs)])
        self.failed = max([outcomes.count("failed"), *(run.failed for run in self._runs[-1:])])

    def beside(self, predictions: Iterable[Prediction]) -> list[Predicted]:
        found: dict[tuple[str | None, str | None], set[str]] = {}
        for (path, name), outcome in self.results.items():
            # A prediction may be of a whole file or class, or of the parent of a Go subtest.
            for whole in (None, name, name.partition("::")[0], name.partition("/")[0]):
                found.setdefault((path, whole), set()).add(outcome)
        # The runs that do not say which tests passed, and those that do not say in which file.
        nameless = [run for run in self._runs if "passed" not in run.results.values()]
        pathless = [run for run in self._runs if not any(path for path, _ in run.results)]

        def fate(path: str, name: str | None) -> Fate:
            named = found.get((path, name)) or (name and found.get((None, name))) or ()
            for outcome in ("failed", "passed", "skipped"):
                if outcome in named:
                    return outcome
            runs = (t.run for t in (nameless if name else nameless + pathless) if t.passed)
            outcomes = {
                run.outcome for run in runs if run and not run.doubt and covers(run, {}, path, name)
            }
            if not outcomes:
                return "not run"
            return "covered" if "passed" in outcomes else "unknown"

        return [Predicted(*test, fate(test.path, test.name)) for test in predictions]

    def _add(self, suite: SuiteResult) -> None:
        if suite.run and suite.run.outcome == "passed":
            later = Lookup(suite)
            failed = [test for test, outcome in self.results.items() if outcome == "failed"]
            for test in failed:
                if later.outcome(*test) == "passed":
                    del self.results[test]
        for test, outcome in suite.results.items():
            if outcome != "skipped" or test not in self.results:  # a filter also gives "skipped"
                self.results[test] = outcome
