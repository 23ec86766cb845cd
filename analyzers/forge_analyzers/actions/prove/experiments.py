"""The experiments, in their order: the change, the base, the causes of failures, and each part."""

import time
from collections.abc import Callable
from typing import Literal

from forge_analyzers.actions.prove.blame import blame
from forge_analyzers.actions.prove.lab import BROKEN, NOTHING, Lab
from forge_analyzers.actions.prove.parts import DULL, CutChange, Piece, Taken
from forge_analyzers.actions.prove.proof import BlamedFailure, Outcome, Part, Proof, save_proof
from forge_analyzers.actions.prove.running import Results, Runner, Stopped, Test
from forge_analyzers.actions.prove.scratch import MAX_IGNORED_BYTES, scratch_copy
from forge_analyzers.base.config import Policy
from forge_analyzers.base.errors import ForgeError, Unmeasurable
from forge_analyzers.base.redaction import redacted
from forge_analyzers.base.text import clip, listed
from forge_analyzers.evidence.process import interruptions
from forge_analyzers.evidence.runs import test_label
from forge_analyzers.evidence.snapshots import tree_if_possible
from forge_analyzers.lean.files import load_files
from forge_analyzers.lean.stats import measure
from forge_analyzers.predict.command import by_suite
from forge_analyzers.predict.suites import Suites
from forge_analyzers.session.work import Work

DEFAULT_SECONDS = 300

_TOO_SLOW = "the other related tests take too long; --seconds gives more time"
_BUILT = "some tests run a build of this file, which no revert changes"
_NOT_LOADED = "no test loads this file's source"
_ELSEWHERE = (
    "the tests pass even if the changed files are spoilt: they use a build or an installed copy,"
    " or never load those files; have them import the source"
)


def prove(work: Work, seconds: float, progress: Callable[[str], None]) -> Proof:
    """Gives what it has when the time is up, or at Ctrl-C."""
    repo, change, started = work.repo, work.change, time.monotonic()
    if change.hunks_missing:
        raise Unmeasurable(change.hunks_missing, "give a nearer --base")
    tree = tree_if_possible(repo)
    cut = CutChange(repo, change, load_files(repo, change, measure(repo, change, Policy()))[0])
    if not (cut.pieces or cut.tests):
        return Proof(reason="the change edits neither code nor tests")
    suites = Suites(repo.root, work.config.profiles)
    related = [*dict.fromkeys([*cut.test_files, *(test.path for test in work.tests().tests)])]
    runnable = {path for _, paths in by_suite(suites, related) for path in paths}
    if related and not runnable:
        message = f"forge knows no command that runs {related[0]}"
        raise ForgeError("no-runner", message, "write yours as a profile named `test`")
    progress("copying the project")
    with interruptions() as interrupted, scratch_copy(repo) as scratch:
        runner = Runner(repo, suites, scratch, started + seconds, interrupted)
        lab = Lab(repo, cut, runner, [path for path in related if path in runnable], progress)
        trial = _Trial(lab)
        stopped: Literal["time", "interrupt"] | None = None
        try:
            trial.carry_out()
        except Stopped:
            stopped = "interrupt" if interrupted.is_set() else "time"
    notes = [_TOO_SLOW] if lab.others_are_slow else []
    if unrun := [path for path in cut.test_files if path not in runnable]:
        notes.append(f"the project's test command does not run {listed(unrun)}")
    if scratch.left_out:
        limit = f"{MAX_IGNORED_BYTES >> 20} MB of ignored files"
        notes.append(f"not copied, past the limit of {limit}: {listed(scratch.left_out)}")
    proof: Proof = redacted(
        Proof(
            trial.tests,
            [*trial.parts.values()],
            [*trial.failures.values()],
            trial.reason,
            stopped,
            notes,
            runner.runs,
            round(time.monotonic() - started, 1),
        )
    )
    if tree:
        save_proof(repo.git_dir, tree, proof)
    return proof


class _Trial:
    """Its fields hold, at any moment, all that is certain so far."""

    def __init__(self, lab: Lab) -> None:
        self._lab, self._cut, self._progress = lab, lab.cut, lab.progress
        self.tests = lab.cut.tests
        self.parts = {
            piece: lab.cut.part(piece) for piece in lab.cut.pieces if piece.weight != DULL
        }
        self.failures: dict[Test, BlamedFailure] = {}
        self.reason: str | None = None
        self._begun: set[Piece] = set()

    def carry_out(self) -> None:
        lab, now = self._lab, self._lab.now
        if not lab.first:
            self.reason = "no test was found that reaches the change"
            return
        self._progress("running the tests on the change")
        now.add(lab.without(NOTHING, lab.first))
        self.tests = [t._replace(after=_plain(now.of(t.path, t.name))) for t in self.tests]
        broken, before = now.that(*BROKEN), self._run_on_base()
        ran = now.that("passes", "fails") or before.that("passes")
        if not (ran or (lab.others and now.that("passes"))):
            error = next((f": {lab.error(test)}" for test in broken), "")
            self.reason, self.tests = f"no test ran in the scratch copy{error}", self._cut.tests
            return
        paths = dict.fromkeys(piece.segment.file.path for piece in self._cut.pieces)
        if paths and not (lab.differs(before) or any(map(lab.is_loaded, paths))):
            self.reason = _ELSEWHERE
            return
        self.tests = [t._replace(before=lab.judged(before, t.path, t.name)) for t in self.tests]
        blame(lab, broken, lab.first, self.failures)
        others = lab.others
        blame(lab, [t for t in now.that(*BROKEN) if t not in broken], others, self.failures)
        self._find_loosened()
        for number, (piece, part) in enumerate(self.parts.items(), 1):
            self._progress(f"part {number} of {len(self.parts)}: {part.path}:{part.start}")
            self._try(piece)

    def _run_on_base(self) -> Results:
        if not (self.tests or self._lab.now.that(*BROKEN)):
            return Results()
        self._progress("running the tests on the base")
        return self._lab.without(self._cut.of_source, self._lab.first)

    def _find_loosened(self) -> None:
        both = [t for t in self.tests if t.before == t.after == "passes" and self._cut.was_there(t)]
        if both and self._cut.pieces:
            self._progress("running the edited tests as they were")
            old = self._lab.without(
                self._cut.of_tests, [*dict.fromkeys(test.path for test in both)]
            )
            loosened = [t for t in both if self._lab.judged(old, t.path, t.name) == "fails"]
            self.tests = [test._replace(loosened=test in loosened) for test in self.tests]

    def _try(self, piece: Piece) -> None:
        if piece in self._begun:
            return
        self._begun.add(piece)
        part = self.parts[piece]
        # A new definition can go only where nothing that the tests run names it.
        pieces = {other.segment: other for other in self.parts}
        for user in map(pieces.get, self._cut.users_of(piece)):
            if user:
                self._try(user)
            if not user or self.parts[user].state in ("noticed", "needed"):
                self.parts[piece] = part._replace(state="needed")
                return
        verdict = part._replace(reason="it cannot be taken out by itself")
        for taken in self._cut.ways_to_revert(piece):
            verdict = self._verdict(part, taken)
            if verdict.state != "needed":
                break
        self.parts[piece] = verdict

    def _verdict(self, part: Part, taken: Taken) -> Part:
        others = self._lab.others_for(part.path)
        for files in (self._lab.first, others):
            results = self._lab.without(taken, files)
            if results.timed_out:
                return part._replace(reason="without it, the tests do not end")
            worse = [
                t for t in results.that(*BROKEN) if self._lab.now.outcomes.get(t) not in BROKEN
            ]
            if witnesses := self._witnesses(worse, results, taken, files):
                self._lab.loaded[part.path] = True
                return part._replace(state="noticed", missed_by=[_label(t) for t in witnesses])
            if any(self._lab.judged(results, *test) == "cannot-load" for test in worse):
                self._lab.loaded[part.path] = True
                return part._replace(state="needed")
            if reason := self._doubt(part, results, files):
                return part._replace(reason=reason)
        if self._lab.is_bypassed(part.path):
            return part._replace(reason=_BUILT)
        return part._replace(state="unnoticed", missed_by=[])

    def _witnesses(
        self, failing: list[Test], results: Results, taken: Taken, files: list[str]
    ) -> list[Test]:
        """A test that the change leaves alone has to fail twice, as it may be flaky."""
        failing = [test for test in failing if self._lab.judged(results, *test) == "fails"]
        changed = {test for t in self.tests for test in results.named(t.path, t.name)}
        if not failing or not changed.isdisjoint(failing):
            return [test for test in failing if test in changed]
        again = self._lab.without(taken, files, again=True)
        self._lab.flaky |= {test for test in failing if again.outcomes.get(test) == "passes"}
        return [test for test in failing if again.outcomes.get(test) == "fails"]

    def _doubt(self, part: Part, results: Results, files: list[str]) -> str | None:
        """Why it would be unsafe to say, after this run, that no test notices the part."""
        now, changed = self._lab.now, [(test.path, test.name) for test in self.tests]
        failing = [test for test in changed if now.of(*test) in BROKEN]
        failing += [t for t in now.that(*BROKEN) if not t[0] or (t[0] in files and not t[1])]
        if failing:
            return f"{clip(_label(failing[0]), 100)} does not pass, and might notice"
        if not now.that("passes"):
            return "no test passes"
        if any(
            part[:3] == cause[:3] for failure in self.failures.values() for cause in failure.parts
        ):
            return "it makes a test fail"
        if self._lab.others_are_slow:
            return "the changed tests do not notice, and the others were not asked"
        passed = [test for test in now.that("passes") if test[0] in files]
        if lost := [t for t in passed if results.of(*t) != "passes" and t not in self._lab.flaky]:
            return f"without it, {_label(lost[0])} does not run"
        return (
            None
            if self._lab.is_loaded(part.path) or self._lab.is_unreached(part.path)
            else _NOT_LOADED
        )


def _plain(outcome: Outcome) -> Outcome:
    return "fails" if outcome in BROKEN else outcome


def _label(test: Test) -> str:
    return test_label(*test)
