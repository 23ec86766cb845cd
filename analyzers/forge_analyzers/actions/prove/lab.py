"""A change with its related tests: the runs made so far, and what they can be trusted for."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property

from forge_analyzers.actions.prove.parts import CutChange, Taken
from forge_analyzers.actions.prove.proof import Outcome
from forge_analyzers.actions.prove.running import Results, Runner, Test
from forge_analyzers.actions.trim import disk
from forge_analyzers.actions.trim.disk import Rewrite
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.names import stem_of
from forge_analyzers.base.text import clip
from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.impact import Impact, predict_targets
from forge_analyzers.runners.tools.project import ProjectFiles

BROKEN: tuple[Outcome, ...] = ("fails", "cannot-load")
NOTHING: Taken = frozenset()

_LIKELIEST_FILES = 3  # are asked first, where the change edits no test
_SHARE_FOR_OTHERS = 0.4  # of the time left, for the first run of the other related tests
_NO_CODE = b"\n)]} forge made this file unloadable {[(\n"


class Lab:
    def __init__(
        self,
        repo: Repo,
        cut: CutChange,
        runner: Runner,
        related: list[str],
        progress: Callable[[str], None],
    ) -> None:
        self.cut, self.progress = cut, progress
        self.first = [p for p in related if p in cut.test_files] or related[:_LIKELIEST_FILES]
        self.first += runner.run_anyway(self.first, [p for p in related if p not in self.first])
        self.now = Results()  # on the change
        self.flaky: set[Test] = set()
        self.loaded: dict[str, bool] = {}  # whether the tests use the copy of a changed file
        self.others_are_slow = False
        self._repo, self._runner, self._related = repo, runner, related
        self._project, self._built = ProjectFiles(repo.root), runner.scratch.built
        self._seen: dict[tuple[Taken, tuple[str, ...]], Results] = {}
        self._impact, self._minds = cache(self._predict), cache(self._run_spoilt)

    def without(self, taken: Taken, files: list[str], again: bool = False) -> Results:
        """Runs the files with those segments taken back, unless that has been done."""
        key = (taken, tuple(files))
        if key in self._seen and not again:
            return self._seen[key]
        is_whole_side = taken in (NOTHING, self.cut.of_source)
        wanted = [(t.path, t.name) for t in self.cut.tests if is_whole_side and t.path in files]
        results = self._runner.run_for(self.cut.edits(taken), files, wanted)
        self._seen.setdefault(key, results)
        return results

    @cached_property
    def others(self) -> list[str]:
        """The other related test files, once they have been run on the change."""
        others = [path for path in self._related if path not in self.first]
        self.progress("running the other related tests")
        limit = (self._runner.deadline - time.monotonic()) * _SHARE_FOR_OTHERS
        results = self._runner.run([], [(path, None) for path in others], max(limit, 1))
        if results.timed_out:
            self.others_are_slow = True
            return []
        self.now.add(results)
        return others

    def others_for(self, path: str) -> list[str]:
        impact = self._impact(path)
        reaching = {test.path for test in impact.tests} if impact else self.others
        return [other for other in self.others if other in reaching]

    def is_loaded(self, path: str) -> bool:
        """Whether the tests use the copy of a file, by whether they mind its being spoilt."""
        if path not in self.loaded:
            by_first = self._minds((path,), tuple(self.first))
            self.loaded[path] = by_first or self._minds((path,), tuple(self.others_for(path)))
        return self.loaded[path]

    def is_unreached(self, path: str) -> bool:
        """Whether no test imports the file, while the tests do use the copy of its package."""
        impact = self._impact(path)
        if not (impact and {*impact.edited} <= {*impact.unreached}):
            return False
        changed = dict.fromkeys(piece.segment.file.path for piece in self.cut.pieces)
        neighbours = (other for other in changed if self._package(other) == self._package(path))
        return any(map(self.is_loaded, neighbours))

    def is_bypassed(self, path: str) -> bool:
        """Whether a related test runs a build of the file, which no revert changes."""
        home, tests = self._package(path), (*self.first, *self.others_for(path))
        built = [f for f in self._built if family_of(f) == home[0] and f.startswith(home[1])]
        if twins := [file for file in built if stem_of(file) == stem_of(path)]:
            return self._minds(tuple(twins), tests)
        # A bundle, which is how other packages get this one.
        foreign = tuple(test for test in tests if self._package(test) != home)
        return bool(home[0] and built) and self._minds(tuple(built), foreign)

    def differs(self, results: Results) -> bool:
        """From the run on the change."""
        steady = (pair for pair in results.outcomes.items() if pair[0] not in self.flaky)
        known = self.now.outcomes
        return results.timed_out or any(known.get(t, "passes") != outcome for t, outcome in steady)

    def judged(self, results: Results, path: str, name: str) -> Outcome:
        """A test that fails only for want of a name has not checked what the code does."""
        failing = [test for test in results.named(path, name) if results.outcomes[test] == "fails"]
        if failing and all(self._lacks_a_name(results, test) for test in failing):
            return "cannot-load"
        return results.of(path, name)

    def error(self, test: Test) -> str:
        return clip(self.now.errors.get(test, "").partition("\n")[0].removeprefix("error: "), 200)

    def _lacks_a_name(self, results: Results, test: Test) -> bool:
        pattern = (language_of(test[0]) or UNKNOWN).idioms.missing_name
        names = re.findall(pattern, results.errors.get(test, "")) if pattern else []
        return not self.cut.names.isdisjoint(names)

    def _run_spoilt(self, paths: tuple[str, ...], files: tuple[str, ...]) -> bool:
        contents = ((path, disk.read(self._repo.root, path)) for path in paths)
        edits = [Rewrite(path, old, old._replace(data=_NO_CODE)) for path, old in contents if old]
        return self.differs(self._runner.run(edits, [(file, None) for file in files]))

    def _package(self, path: str) -> tuple[str, str]:
        manifests = (language_of(path) or UNKNOWN).modules.package_manifests.split()
        return family_of(path), next(self._project.holding(path, *manifests), "")

    def _predict(self, path: str) -> Impact | None:
        """None for data, which any test may read, and for a file that the change deletes."""
        with suppress(ForgeError):
            return predict_targets(self._repo, [path]) if family_of(path) else None
        return None
