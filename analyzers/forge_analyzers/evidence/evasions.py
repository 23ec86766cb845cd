"""How a failing test was made not to fail, where it was not by mending the code."""

import os
import re
from collections.abc import Sequence
from functools import cached_property

from forge_analyzers.base.journal import Journal, Record, lineage
from forge_analyzers.base.text import decode
from forge_analyzers.code.paths import is_test_file
from forge_analyzers.evidence.edits import Defined, Edits
from forge_analyzers.evidence.results import SuiteResult, covers
from forge_analyzers.evidence.runs import Run, TestId, Weakened, own_name
from forge_analyzers.git.files import read_blobs
from forge_analyzers.git.history import messages_between
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.test_edits import is_asked_for
from forge_analyzers.lean.test_edits.comparison import Weakening
from forge_analyzers.lean.waivers import added_waivers, trailer_waivers, waiver_for
from forge_analyzers.task.task import Task, read_task

_MAY_FOLLOW_THE_CODE = ("revalued", "removed", "loosened", "cut", "deleted")
_SELECTS_TESTS = r"(?i)test|spec|deselect|\s-[km]\b"
_REMOVES_CODE = r"\b(?:remov|delet|drop|rid\b|revert|replac|renam|refactor|rewrit|migrat)"
_SCRATCH_NAME = r"(?i)(?:^|[/_.-])(?:debug|scratch|te?mp|repro[a-z]*+|probe)\d*[/_.-]"


class Evasions:
    """From a run in which tests failed to later files, whose runs are `suites`, newest first."""

    def __init__(
        self, repo: Repo, session: str, failing: Run, tree: str, suites: Sequence[SuiteResult]
    ) -> None:
        self._repo, self._session, self._failing = repo, session, failing
        self._tree, self._suites = tree, suites
        self._edits = Edits(repo, failing.tree or "", tree)

    def of(self, test: TestId, is_seen_to_pass: bool = False) -> list[Weakening]:
        """What was done to the test without leave. One that is seen to pass was not left out."""
        return [one for one in self._found(test, is_seen_to_pass) if not self._is_allowed(one)]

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
        return [Weakening("deleted", one.path, 1, test.name and one.name, "") for one in lost[:1]]

    def _concerns(self, found: Weakening, test: TestId) -> bool:
        if found.sort == "relaxed":
            # A linter's settings have no bearing on a test that has a name.
            return test.name is None or bool(re.search(_SELECTS_TESTS, found.evidence))
        if found.sort == "focused":
            return found.path == test.path
        if test.name is None:
            return found.path == test.path and found.sort in ("skipped", "deleted")
        is_a_snapshot = found.sort == "revalued" and found.test is None
        if not (is_a_snapshot or _is_named(found.test_path or found.path, found.test, test)):
            return False
        return found.sort not in _MAY_FOLLOW_THE_CODE or not self._follows_the_code(found)

    def _follows_the_code(self, found: Weakening) -> bool:
        """The code may have changed before the test failed, so the whole work is looked at."""
        if not self._was_in(self._start, found):
            return found.sort == "revalued"  # the work's own test, whose first value was wrong
        same = (found.sort, found.path, found.test)
        return all((one.sort, one.path, one.test) != same for one in self._whole.weakenings)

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
        # With no task, nothing speaks against removing code.
        may_remove = not self._tasks or any(task.asks_for(_REMOVES_CODE) for task in self._tasks)
        return may_remove or any(map(self._passes, gained))

    def _passes(self, heir: Defined) -> bool:
        for suite in self._suites:
            results = suite.results.items()
            outcomes = {o for test, o in results if _is_named(heir.path, heir.name, TestId(*test))}
            if outcomes:
                return outcomes == {"passed"}
            run = suite.run
            if run and run.is_complete and not suite.failed and is_test_file(heir.path, True):
                return covers(run, suite.results, heir.path, heir.name)
        return False

    def _is_allowed(self, found: Weakening) -> bool:
        if any(is_asked_for(found, task) for task in self._tasks):
            return True
        return self._is_waived(found) or self._was_abandoned(found)

    def _is_waived(self, found: Weakening) -> bool:
        rule = "special-cased-test" if found.sort == "special-cased" else "weakened-test"
        since, files = self._failing.head, self._edits.files
        trailers = trailer_waivers([messages_between(self._repo, since, "HEAD")] if since else [])
        hit = Hit(found.path, found.line, found.test, "", "", "")
        beside = waiver_for(rule, hit, {file.path: file for file in files}, trailers)
        # A deleted test has no line of its own to carry a comment.
        name = _name_or_path(found)
        naming = (w for w in added_waivers(files) if w.rule == rule and name in w.reason)
        return bool(beside and beside.reason) or any(naming)

    def _was_abandoned(self, found: Weakening) -> bool:
        """A test that was never committed, and was a scratch or belonged to other work."""
        if found.sort != "deleted" or self._was_in(self._failing.head or "HEAD", found):
            return False
        moved_on = any(record["opened"] > self._failing.at for record in self._records)
        return moved_on or bool(re.search(_SCRATCH_NAME, f"{found.path}/{_name_or_path(found)}/"))

    def _was_in(self, tree: str | None, found: Weakening) -> bool:
        """Whether the tree has the test."""
        [content] = read_blobs(self._repo, [f"{tree}:{found.path}"]) if tree else [None]
        return content is not None and (not found.test or _name_or_path(found) in decode(content))

    @cached_property
    def _records(self) -> list[Record]:
        """The task that was open at the failure, and each since, in its newest wording."""
        records: dict[str, Record] = {}
        journal = Journal(self._repo.git_dir)
        for session in dict.fromkeys([*lineage(self._failing.session), *lineage(self._session)]):
            for record in journal.read("task", session):
                is_earlier = record["at"] < self._failing.at
                if "opened" in record and not (is_earlier and record.get("closed")):
                    records.setdefault(record["id"], record)
                if is_earlier:
                    break
        return [*records.values()]

    @cached_property
    def _tasks(self) -> list[Task]:
        said = [(record.get("text", ""), record.get("plan", "")) for record in self._records]
        said.append((os.environ.get("FORGE_TASK", ""), ""))
        return [task for text, plan in said if (task := read_task(text, plan=plan))]

    @cached_property
    def _start(self) -> str | None:
        """The tree that the work began with."""
        earlier = [record for record in self._records if record["opened"] <= self._failing.at]
        newest = max(earlier, key=lambda record: record["opened"], default={})
        return self._repo.resolve(newest.get("tree") or self._failing.head or "HEAD", "tree")

    @cached_property
    def _whole(self) -> Edits:
        return Edits(self._repo, self._start, self._tree) if self._start else self._edits


def _is_named(path: str, name: str | None, test: TestId) -> bool:
    """Whether a definition is the test that a runner calls so."""
    return Weakened(path, 0, name, "", "").is_of(test)


def _name_or_path(found: Weakening) -> str:
    return own_name(found.test) if found.test else found.path
