"""The experiments, in their order: the change, the base, the causes of failures, and each part."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from typing import Literal

from forge_analyzers.actions.prove.parts import DULL, CutChange, Piece, Taken
from forge_analyzers.actions.prove.proof import Cause, Failure, Outcome, Part, Proof, save_proof
from forge_analyzers.actions.prove.running import Results, Runner, Stopped, Test
from forge_analyzers.actions.prove.scratch import MAX_IGNORED_BYTES, scratch_copy
from forge_analyzers.actions.trim import disk
from forge_analyzers.actions.trim.disk import Rewrite
from forge_analyzers.base.config import Policy
from forge_analyzers.base.errors import ForgeError, Unmeasurable
from forge_analyzers.base.names import stem_of
from forge_analyzers.base.redaction import redacted
from forge_analyzers.base.text import clip, listed
from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.evidence.process import interruptions
from forge_analyzers.evidence.runs import test_label
from forge_analyzers.evidence.snapshots import tree_if_possible
from forge_analyzers.lean.files import load_files
from forge_analyzers.lean.stats import measure
from forge_analyzers.predict.command import by_suite
from forge_analyzers.predict.impact import predict_targets
from forge_analyzers.predict.suites import Suites
from forge_analyzers.session.work import Work

DEFAULT_SECONDS = 300

_LIKELIEST_FILES = 3  # are asked first, where the change edits no test
_SHARE_FOR_OTHERS = 0.4  # of the time left, for the first run of the other related tests
_BROKEN: tuple[Outcome, ...] = ("fails", "cannot-load")
_NOTHING: Taken = frozenset()
_NO_CODE = b"\n)]} forge made this file unloadable {[(\n"
_NOT_LOADED = "the tests pass even if this file is spoilt, so they do not use the copy's"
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
        trial = _Trial(work, suites, cut, runner, [p for p in related if p in runnable], progress)
        stopped: Literal["time", "interrupt"] | None = None
        try:
            trial.carry_out()
        except Stopped:
            stopped = "interrupt" if interrupted.is_set() else "time"
    notes = trial.notes
    if unrun := [path for path in cut.test_files if path not in runnable]:
        notes.append(f"the project's test command does not run {listed(unrun)}")
    if scratch.left_out:
        limit = f"{MAX_IGNORED_BYTES >> 20} MB of ignored files"
        notes.append(f"not copied, past the limit of {limit}: {listed(scratch.left_out)}")
    proof: Proof = redacted(
        Proof(
            trial.tests,
            [trial.parts[piece] for piece in cut.pieces if piece.weight != DULL],
            trial.failures,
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

    def __init__(
        self,
        work: Work,
        suites: Suites,
        cut: CutChange,
        runner: Runner,
        related: list[str],
        progress: Callable[[str], None],
    ) -> None:
        self.tests, self.parts = cut.tests, {piece: cut.part(piece) for piece in cut.pieces}
        self.failures: list[Failure] = []
        self.notes: list[str] = []
        self.reason: str | None = None
        self._repo, self._project, self._cut = work.repo, suites.project, cut
        self._runner, self._progress, self._built = runner, progress, runner.scratch.built
        self._first = [p for p in related if p in cut.test_files] or related[:_LIKELIEST_FILES]
        self._first += runner.run_anyway(self._first, [p for p in related if p not in self._first])
        self._related, self._others_are_slow = related, False
        self._now = Results()  # on the change
        self._flaky: set[Test] = set()
        self._loaded: dict[str, bool] = {}  # whether the tests use the copy of a changed file
        self._seen: dict[tuple[Taken, tuple[str, ...]], Results] = {}
        self._begun: set[Piece] = set()
        self._reaching, self._minds = cache(self._find_reaching), cache(self._run_spoilt)

    def carry_out(self) -> None:
        if not self._first:
            self.reason = "no test was found that reaches the change"
            return
        self._progress("running the tests on the change")
        self._now.add(self._without(_NOTHING, self._first))
        self.tests = [t._replace(after=_plain(self._now.of(t.path, t.name))) for t in self.tests]
        broken, before = self._now.that(*_BROKEN), self._run_on_base()
        if not (self._now.that("passes", "fails") or before.that("passes") or self._others_pass()):
            error = next((f": {self._error(test)}" for test in broken), "")
            self.reason, self.tests = f"no test ran in the scratch copy{error}", self._cut.tests
            return
        paths = dict.fromkeys(piece.segment.file.path for piece in self._cut.pieces)
        if paths and not (self._differs(before) or any(map(self._is_loaded, paths))):
            self.reason = _ELSEWHERE
            return
        self.tests = [t._replace(before=self._judged(before, t.path, t.name)) for t in self.tests]
        self._blame(broken, self._first)
        others = self._others
        self._blame([test for test in self._now.that(*_BROKEN) if test not in broken], others)
        self._find_loosened()
        pieces = [piece for piece in self._cut.pieces if piece.weight != DULL]
        for number, piece in enumerate(pieces, 1):
            self._progress(f"part {number} of {len(pieces)}: {self.parts[piece].path}")
            self._try(piece)

    def _without(self, taken: Taken, files: list[str], again: bool = False) -> Results:
        key = (taken, tuple(files))
        if key in self._seen and not again:
            return self._seen[key]
        is_whole_side = taken in (_NOTHING, self._cut.of_source)
        wanted = [(t.path, t.name) for t in self.tests if is_whole_side and t.path in files]
        results = self._runner.run_for(self._cut.edits(taken), files, wanted)
        self._seen.setdefault(key, results)
        return results

    def _run_on_base(self) -> Results:
        if not (self.tests or self._now.that(*_BROKEN)):
            return Results()
        self._progress("running the tests on the base")
        return self._without(self._cut.of_source, self._first)

    @cached_property
    def _others(self) -> list[str]:
        """The other related test files, once they have been run on the change."""
        others = [path for path in self._related if path not in self._first]
        self._progress("running the other related tests")
        limit = (self._runner.deadline - time.monotonic()) * _SHARE_FOR_OTHERS
        results = self._runner.run([], [(path, None) for path in others], max(limit, 1))
        if results.timed_out:
            self._others_are_slow = True
            self.notes.append("the other related tests take too long; --seconds gives more time")
            return []
        self._now.add(results)
        return others

    def _others_pass(self) -> bool:
        return bool(self._others and self._now.that("passes"))

    def _is_loaded(self, path: str) -> bool:
        """Whether the tests use the copy of a file, by whether they mind its being spoilt."""
        if path not in self._loaded:
            self._loaded[path] = self._minds((path,), tuple(self._first)) or self._minds(
                (path,), tuple(self._others_for(path))
            )
        return self._loaded[path]

    def _run_spoilt(self, paths: tuple[str, ...], files: tuple[str, ...]) -> bool:
        contents = ((path, disk.read(self._repo.root, path)) for path in paths)
        edits = [Rewrite(path, old, old._replace(data=_NO_CODE)) for path, old in contents if old]
        return self._differs(self._runner.run(edits, [(file, None) for file in files]))

    def _differs(self, results: Results) -> bool:
        """From the run on the change."""
        steady = (pair for pair in results.outcomes.items() if pair[0] not in self._flaky)
        known = self._now.outcomes
        return results.timed_out or any(known.get(t, "passes") != outcome for t, outcome in steady)

    def _judged(self, results: Results, path: str, name: str) -> Outcome:
        """A test that fails only for want of a name has not checked what the code does."""
        failing = [test for test in results.named(path, name) if results.outcomes[test] == "fails"]
        if failing and all(self._lacks_a_name(results, test) for test in failing):
            return "cannot-load"
        return results.of(path, name)

    def _lacks_a_name(self, results: Results, test: Test) -> bool:
        pattern = (language_of(test[0]) or UNKNOWN).idioms.missing_name
        names = re.findall(pattern, results.errors.get(test, "")) if pattern else []
        return not self._cut.names.isdisjoint(names)

    def _blame(self, broken: list[Test], files: list[str]) -> None:
        if not broken:
            return
        self._progress("looking for the cause of a failure")
        # A failure may need the tests that ran before it.
        few = [path for path in files if path in dict(broken)] or files
        may_be_flaky = any(self._now.outcomes[test] == "fails" for test in broken)
        again = self._without(_NOTHING, few, again=True) if may_be_flaky else self._now
        if few != files and any(again.of(*test) not in _BROKEN for test in broken):
            few, again = files, self._without(_NOTHING, files, again=True)
        self._flaky |= {test for test in broken if again.of(*test) == "passes"}
        self._add_failures([test for test in broken if test in self._flaky], "flaky")
        if not (steady := [test for test in broken if test not in self._flaky]):
            return
        added = {path for path in few if self._cut.is_added(path)}
        old = [path for path in few if path not in added]
        base = self._without(self._cut.of_source | self._cut.of_tests, old)
        inherited = [test for test in steady if base.of(*test) in _BROKEN]
        self._add_failures(inherited, "base")
        caused = [test for test in steady if test not in inherited]
        self._add_failures(caused, "change")
        for piece, taken in self._reverts() if caused else ():
            results = self._without(taken, few)
            self._accuse(piece, [test for test in caused if results.of(*test) == "passes"])
        blamed = {(failure.path, failure.name) for failure in self.failures if failure.parts}
        uncured = [test for test in caused if _shown(test) not in blamed]
        uncured = [t for t in uncured if self._without(self._cut.of_source, few).of(*t) == "passes"]
        for piece, taken in self._reverts() if uncured else ():
            alone = self._without(self._cut.with_only(taken), few)
            self._accuse(piece, [t for t in uncured if self._judged(alone, *t) == "fails"])

    def _reverts(self) -> list[tuple[Piece, Taken]]:
        ways = ((piece, next(self._cut.ways_to_revert(piece), None)) for piece in self._cut.pieces)
        return [(piece, taken) for piece, taken in ways if taken]

    def _add_failures(self, tests: list[Test], cause: Cause) -> None:
        self.failures += [Failure(*_shown(test), cause, self._error(test)) for test in tests]

    def _accuse(self, piece: Piece, tests: list[Test]) -> None:
        self.failures = [
            failure._replace(parts=[*failure.parts, self.parts[piece]])
            if (failure.path, failure.name) in map(_shown, tests)
            else failure
            for failure in self.failures
        ]

    def _error(self, test: Test) -> str:
        return clip(self._now.errors.get(test, "").partition("\n")[0].removeprefix("error: "), 200)

    def _find_loosened(self) -> None:
        both = [t for t in self.tests if t.before == t.after == "passes" and self._cut.was_there(t)]
        if both and self._cut.pieces:
            self._progress("running the edited tests as they were")
            old = self._without(self._cut.of_tests, [*dict.fromkeys(test.path for test in both)])
            loosened = [t for t in both if self._judged(old, t.path, t.name) == "fails"]
            self.tests = [test._replace(loosened=test in loosened) for test in self.tests]

    def _try(self, piece: Piece) -> None:
        if piece in self._begun:
            return
        self._begun.add(piece)
        part = self.parts[piece]
        # A new definition can go only where nothing that the tests run names it.
        pieces = {other.segment: other for other in self._cut.pieces if other.weight != DULL}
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
        others = self._others_for(part.path)
        for files in (self._first, others):
            results = self._without(taken, files)
            if results.timed_out:
                return part._replace(reason="without it, the tests do not end")
            worse = [t for t in results.that(*_BROKEN) if self._now.outcomes.get(t) not in _BROKEN]
            if witnesses := self._witnesses(worse, results, taken, files):
                self._loaded[part.path] = True
                return part._replace(state="noticed", missed_by=[_label(t) for t in witnesses])
            if any(self._judged(results, *test) == "cannot-load" for test in worse):
                self._loaded[part.path] = True
                return part._replace(state="needed")
            if reason := self._doubt(part, results, files):
                return part._replace(reason=reason)
        if self._is_bypassed(part.path):
            return part._replace(
                reason="some tests run a build of this file; have them build first"
            )
        return part._replace(state="unnoticed", missed_by=[])

    def _witnesses(
        self, failing: list[Test], results: Results, taken: Taken, files: list[str]
    ) -> list[Test]:
        """A test that the change leaves alone has to fail twice, as it may be flaky."""
        failing = [test for test in failing if self._judged(results, *test) == "fails"]
        changed = {test for t in self.tests for test in results.named(t.path, t.name)}
        if not failing or not changed.isdisjoint(failing):
            return [test for test in failing if test in changed]
        again = self._without(taken, files, again=True)
        self._flaky |= {test for test in failing if again.outcomes.get(test) == "passes"}
        return [test for test in failing if again.outcomes.get(test) == "fails"]

    def _doubt(self, part: Part, results: Results, files: list[str]) -> str | None:
        """Why it would be unsafe to say, after this run, that no test notices the part."""
        now, changed = self._now, [(test.path, test.name) for test in self.tests]
        failing = [test for test in changed if now.of(*test) in _BROKEN]
        failing += [t for t in now.that(*_BROKEN) if not t[0] or (t[0] in files and not t[1])]
        if failing:
            return f"{_label(failing[0])} does not pass, and might notice"
        if not now.that("passes"):
            return "no test passes"
        if any(part[:3] == cause[:3] for failure in self.failures for cause in failure.parts):
            return "it makes a test fail"
        if self._others_are_slow:
            return "the changed tests do not notice, and the others were not asked"
        passed = [test for test in now.that("passes") if test[0] in files]
        if lost := [t for t in passed if results.of(*t) != "passes" and t not in self._flaky]:
            return f"without it, {_label(lost[0])} does not run"
        return None if self._is_loaded(part.path) or self._is_unreached(part.path) else _NOT_LOADED

    def _is_unreached(self, path: str) -> bool:
        """Whether no test imports the file, while the tests do use the copy of its package."""
        if not family_of(path) or self._reaching(path):
            return False
        changed = dict.fromkeys(piece.segment.file.path for piece in self._cut.pieces)
        neighbours = (other for other in changed if self._package(other) == self._package(path))
        return any(map(self._is_loaded, neighbours))

    def _is_bypassed(self, path: str) -> bool:
        """Whether a related test runs a build of the file, which no revert changes."""
        home, tests = self._package(path), (*self._first, *self._others_for(path))
        built = [f for f in self._built if family_of(f) == home[0] and f.startswith(home[1])]
        if twins := [file for file in built if stem_of(file) == stem_of(path)]:
            return self._minds(tuple(twins), tests)
        # A bundle, which is how other packages get this one.
        foreign = tuple(test for test in tests if self._package(test) != home)
        return bool(home[0] and built) and self._minds(tuple(built), foreign)

    def _package(self, path: str) -> tuple[str, str]:
        manifests = (language_of(path) or UNKNOWN).modules.package_manifests.split()
        return family_of(path), next(self._project.holding(path, *manifests), "")

    def _others_for(self, path: str) -> list[str]:
        reaching = self._reaching(path) if family_of(path) else None
        return [other for other in self._others if reaching is None or other in reaching]

    def _find_reaching(self, path: str) -> set[str] | None:
        with suppress(ForgeError):  # the change deletes it
            return {test.path for test in predict_targets(self._repo, [path]).tests}
        return None


def _plain(outcome: Outcome) -> Outcome:
    return "fails" if outcome in _BROKEN else outcome


def _shown(test: Test) -> tuple[str | None, str]:
    return test[0] or None, test[1] or test[0]


def _label(test: Test) -> str:
    return test_label(*test)
