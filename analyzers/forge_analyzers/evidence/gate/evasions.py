"""How a failing test was made not to fail, where it was not by mending the code."""

import re
from collections.abc import Sequence
from functools import cached_property

from forge_analyzers.evidence.gate.edits import Defined, Edits
from forge_analyzers.evidence.gate.excuses import Excuses, is_same
from forge_analyzers.evidence.gate.suite_result import SuiteResult
from forge_analyzers.evidence.loops.detect import TestId, weakens
from forge_analyzers.evidence.runs.covers import covers
from forge_analyzers.evidence.runs.history import Weakened
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.weakenings import Weakening

_MAY_FOLLOW_THE_CODE = ("revalued", "removed", "loosened", "cut", "deleted")
_SELECTS_TESTS = r"(?i)test|spec|deselect|\s-[km]\b"


class Evasions:
    """From the tree on which tests failed to a later one, whose runs are `suites`."""

    def __init__(
        self, repo: Repo, trees: tuple[str, str], suites: Sequence[SuiteResult], excuses: Excuses
    ) -> None:
        self._repo, self._tree, self._suites, self._excuses = repo, trees[1], suites, excuses
        self._edits = Edits(repo, *trees)

    def of(self, test: TestId, is_seen_to_pass: bool = False) -> list[Weakening]:
        """Those that nothing excuses. `is_seen_to_pass`: a run has it by name among its passes."""
        found = self._found(test, is_seen_to_pass)
        return [one for one in found if not self._excuses.allow(one, self._edits)]

    def is_set_aside(self, test: TestId) -> bool:
        """Whether it need not pass under its own name any more."""
        if self._edits.leave_tests_alone or self.of(test):
            return False
        sorts = {found.sort for found in self._found(test, is_seen_to_pass=False)}
        return bool(self._lost(test) or sorts & {"skipped", "deleted", "relaxed"})

    def _found(self, test: TestId, is_seen_to_pass: bool) -> list[Weakening]:
        if self._edits.leave_tests_alone:
            return []
        found = [one for one in self._edits.weakenings if self._concerns(one, test)]
        if is_seen_to_pass:
            return [one for one in found if one.sort not in ("deleted", "relaxed", "focused")]
        if found:
            return found
        lost = [gone for gone in self._lost(test) if not self._lives_on(gone)]
        return [Weakening("deleted", gone.path, 1, test.name and gone.name, "") for gone in lost][
            :1
        ]

    def _concerns(self, found: Weakening, test: TestId) -> bool:
        if found.sort == "relaxed":
            # A linter's settings have no bearing on a test that has a name.
            return test.name is None or bool(re.search(_SELECTS_TESTS, found.evidence))
        if found.sort == "focused":
            return found.path == test.path
        if test.name is None:
            return found.path == test.path and found.sort in ("skipped", "deleted")
        if not _is_named(found.test_path or found.path, found.test, test):
            return False
        return found.sort not in _MAY_FOLLOW_THE_CODE or not self._follows_the_code(found)

    def _follows_the_code(self, found: Weakening) -> bool:
        """Its code changed before it failed, so only the whole work shows that the two fit."""
        if not self._excuses.was_in(self._excuses.start, found):
            return found.sort == "revalued"  # the work's own test, whose first value was wrong
        return not any(is_same(found, one) for one in self._whole.weakenings)

    def _lost(self, test: TestId) -> list[Defined]:
        if test.name is None:  # a file that did not load
            gone = {f.old_path or f.path for f in self._edits.files if f.status != "modified"}
            return [lost for lost in self._edits.lost if lost.path == test.path in gone]
        return [lost for lost in self._edits.lost if _is_named(lost.path, lost.name, test)]

    def _lives_on(self, gone: Defined) -> bool:
        """It passes under another name, or it was rewritten or removed along with its subject."""
        gained = self._edits.gained
        if copies := [heir for heir in gained if heir.code == gone.code]:
            return any(map(self._passes, copies))
        if not (self._edits.change_code or self._whole.change_code):
            return False
        return any(map(self._passes, gained)) or self._excuses.allow_removing_code

    def _passes(self, heir: Defined) -> bool:
        for suite in self._suites:
            results = suite.results.items()
            outcomes = {o for test, o in results if _is_named(heir.path, heir.name, TestId(*test))}
            if outcomes:
                return outcomes == {"passed"}
            run = suite.run
            if run and run.is_complete and not suite.failed and heir.is_runnable:
                return covers(run, suite.results, heir.path, heir.name)
        return False

    @cached_property
    def _whole(self) -> Edits:
        """Since the work began."""
        start = self._excuses.start
        return Edits(self._repo, start, self._tree) if start else self._edits


def _is_named(path: str, name: str | None, test: TestId) -> bool:
    """Whether a definition is the test that a runner calls so."""
    return weakens(Weakened(path, 0, name, "", ""), *test)
