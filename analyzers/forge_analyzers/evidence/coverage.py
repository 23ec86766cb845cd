"""Whether runs are about a change: which of its tests they left out, and which edits void them."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

from forge_analyzers.base.config import load_config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.names import folder_of, folders_above, stem_of
from forge_analyzers.base.state import cache_folder
from forge_analyzers.base.text import start_of_file
from forge_analyzers.code.languages import all_languages, family_of, language_of
from forge_analyzers.code.paths import TEST_FOLDERS, kind_of
from forge_analyzers.evidence.results import SuiteResult, covers, families_of
from forge_analyzers.evidence.runs import Run, read_runs
from forge_analyzers.evidence.snapshots import differences
from forge_analyzers.git.change import Change
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.files import with_texts, worktree_inventory, worktree_paths
from forge_analyzers.git.history import Base, default_base
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.records import Prediction
from forge_analyzers.runners.scripts import packages_chosen
from forge_analyzers.runners.selection import (
    hides_its_choice,
    names_no_tests,
    narrowings,
)

NAMED_BASE = "a commit"  # how a base reads that `forge tests` has to be told

# Test files here are not what people mean by a project's suite.
_APART = frozenset("examples example docs fixtures testdata templates vendor e2e".split())
_NAMING_MANIFESTS = ("package.json", "Cargo.toml")
_MAX_OTHER_TREES = 4  # each costs a call to git
_MAX_HARMLESS = 50  # files in an edit that may still reach no test


def trees_like(
    repo: Repo, tree: str, is_spare: Callable[[str], bool] = lambda path: False
) -> dict[str, Sequence[str]]:
    """The tree, and lately tested ones from which it differs only by edits that reach no test.

    Each comes with the paths of those edits. An edit to a spare file reaches none.
    """
    tested = dict.fromkeys(run.tree for run in islice(read_runs(Journal(repo.git_dir)), 20))
    alike: dict[str, Sequence[str]] = {tree: []}
    for other in [other for other in tested if other and other != tree][:_MAX_OTHER_TREES]:
        with suppress(ForgeError):  # the snapshot has been pruned
            paths = [path for path in differences(repo, other, tree) if not is_spare(path)]
            if not paths or _reaches_no_test(repo, other, tree, paths):
                alike[other] = paths
    return alike


def _reaches_no_test(repo: Repo, tested: str, tree: str, paths: Sequence[str]) -> bool:
    """Whether only comments, CI's files and documents that no test reads differ at these paths."""
    others = (path for path in paths if not language_of(path) and kind_of(path) != "docs")
    if len(paths) > _MAX_HARMLESS or not all(path.startswith(".github/") for path in others):
        return False
    from forge_analyzers.predict.graph.edits import compare

    change = read_tree(repo, Base(tested, "an earlier run", is_snapshot=True), tree, hunks=False)
    # Most edits are to code, which shows without the cost of an index.
    code = [file for file in change.files if file.path in paths and language_of(file.path)]
    for file in with_texts(repo, code):
        old, new = file.old_text, file.new_text
        if not (old and new) or compare(file.path, old, new, cache_folder(repo.common_dir)):
            return False
    from forge_analyzers.predict.impact import predict_change

    files = [file for file in change.files if file.path in paths]
    impact = predict_change(repo, change._replace(files=files))
    return bool(impact.test_files) and not impact.tests


def change_to(repo: Repo, tree: str, given: Base | None, task_start: str | None) -> Change | None:
    """The change as `forge tests` sees it. Where that is none, the last commit is the change."""

    def bases() -> Iterator[Base]:
        if given:
            yield given._replace(how=NAMED_BASE)
        if task_start:
            yield Base(task_start, "the start of the task", is_snapshot=True)
        with suppress(ForgeError):  # the clone is shallow, or has no default branch
            yield default_base(repo, load_config(repo.root).default_branch)
        for commit in filter(None, map(repo.resolve, ("HEAD", "HEAD^"))):
            yield Base(commit, NAMED_BASE)

    for base in bases():
        with suppress(ForgeError):  # the task's snapshot is gone
            if (change := read_tree(repo, base, tree, hunks=False)).files:
                return change
    return None


def is_whole(run: Run) -> bool:
    """Whether its command asks for the whole suite of the project in its folder."""
    in_a_project = TEST_FOLDERS.isdisjoint(run.folder.split("/"))
    return in_a_project and names_no_tests(run.command) and not hides_its_choice(run.command)


def is_of_the_suite(path: str) -> bool:
    language = language_of(path)
    if language is None or stem_of(path) not in language.tests.test_files:
        return False
    return kind_of(path) == "test" and _APART.isdisjoint(path.split("/"))


class Coverage:
    """What some runs of the same files, each of which came to its end, have tested between them."""

    def __init__(self, repo: Repo, suites: Sequence[SuiteResult]) -> None:
        self._repo = repo
        self._paths = cache(lambda: frozenset(worktree_paths(repo)))
        self._families_in = cache(self._find_manifests)
        self._test_counts = cache(self._count_tests)
        self._files_ran = cache(lambda at: {p for p, _ in self._named(at) if p})
        self._named = cache(self._tests_named)
        self._suites = [(run, s) for s in suites if s.run for run in self._by_package(s.run)]

    def unrun(self, change: Change) -> list[Prediction]:
        """The tests that the change selects, and that no run included."""
        files = [file for file in change.files if not self._has_whole_suite(file.path)]
        if not files:
            return []
        from forge_analyzers.predict.impact import predict_change
        from forge_analyzers.predict.suites import Suites

        suites = Suites(self._repo.root, load_config(self._repo.root).profiles)
        apart = _APART - {part for f in files if family_of(f.path) for part in f.path.split("/")}

        @cache
        def is_wanted(path: str) -> bool:
            suite = suites.suite_of(path)
            return apart.isdisjoint(path.split("/")) and (suite is None or suite.includes(path))

        # The other files count as they are now.
        rest = change._replace(base=change.base._replace(rev=change.tip), files=files)
        tests = predict_change(self._repo, rest).tests
        return [t for t in tests if is_wanted(t.path) and not self.has_run(t.path, t.name)]

    def has_run(self, path: str, name: str | None) -> bool:
        return any(self._includes(at, path, name) for at in range(len(self._suites)))

    def _includes(self, at: int, path: str, name: str | None) -> bool:
        run, suite = self._suites[at]
        package, files = self._package_of(path), self._files_ran(at)
        if run.replayed and self._names_of(package).intersection(run.replayed):
            return False
        if name and (path, _own(name)) in self._named(at):
            return True
        is_hidden = hides_its_choice(run.command) or bool(narrowings(run.command))
        if is_hidden:
            is_named = name and (None, _own(name)) in self._named(at)
            if is_named or (path in files and not (name and narrowings(run.command))):
                return True
            return self._counts_all(run, suite, path)
        if not covers(run, {}, path, name):
            return False
        # A project's command need not run the projects inside it, as the files that it names show.
        if package.rstrip("/") == run.folder or not is_whole(run):
            return True
        is_skipped = files and run.counted and len(suite.results) >= run.executed
        return not is_skipped or any(file.startswith(package) for file in files)

    def _counts_all(self, run: Run, suite: SuiteResult, path: str) -> bool:
        """Whether as many tests ran as its folder has. A script that counts none is believed."""
        family = family_of(path)
        if not path.startswith(run.folder) or family not in (families_of(run) or [family]):
            return False
        if not run.counted:
            return not narrowings(run.command)
        counts = self._test_counts().items()
        own = (n for p, n in counts if family_of(p) == family and p.startswith(run.folder))
        return max(run.executed, len(suite.results) * (not narrowings(run.command))) >= sum(own)

    def _has_whole_suite(self, path: str) -> bool:
        """A file that is not code belongs to each language that has a manifest in its package."""
        package = self._package_of(path)
        whole = [
            families_of(run)
            for run, _ in self._suites
            if run.folder == package.rstrip("/") and is_whole(run) and not run.replayed
        ]
        families = [family_of(path)] if family_of(path) else self._families_in(package)
        return bool(whole) and all(any(f in ran or not ran for ran in whole) for f in families)

    def _package_of(self, path: str) -> str:
        """The nearest folder with a manifest: for code, one of its own language."""
        family = family_of(path)
        found = ((folder, self._families_in(folder)) for folder in folders_above(path) if folder)
        return next((folder for folder, own in found if family in own or (own and not family)), "")

    def _find_manifests(self, folder: str) -> set[str]:
        return {
            language.family
            for language in all_languages()
            for name in language.modules.package_manifests.split()
            if folder + name in self._paths()
        }

    def _names_of(self, package: str) -> set[str]:
        """Those by which a workspace's tools may know it."""
        folder, root = package.rstrip("/"), self._repo.root
        text = "".join(start_of_file(os.path.join(root, folder, n)) for n in _NAMING_MANIFESTS)
        written = re.findall(r'\bname"?\s*[:=]\s*"([^"]+)', text)[:1]
        return {folder, folder.rpartition("/")[2], *written}

    def _by_package(self, run: Run) -> list[Run]:
        """`cargo test -p till` is as good as `cargo test` in that package's folder."""
        names, command = packages_chosen(run.command)
        folders = {folder_of(path) for path in self._paths()} if names else ()
        chosen = [f for f in folders if self._families_in(f) and self._names_of(f) & {*names}]
        return [run._replace(command=command, folder=f.rstrip("/")) for f in chosen] or [run]

    def _tests_named(self, at: int) -> set[tuple[str | None, str]]:
        results = self._suites[at][1].results
        if "passed" not in results.values():
            return set()
        return {(path, _own(name)) for (path, name), o in results.items() if o != "skipped"}

    def _count_tests(self) -> dict[str, int]:
        from forge_analyzers.predict.index.refresh import with_index

        counts = with_index(self._repo, worktree_inventory(self._repo), lambda i: i.test_counts)
        return {path: n for path, n in counts.items() if _APART.isdisjoint(path.split("/"))}


def _own(name: str) -> str:
    """Runners differ in what they put before a test's own name, and after it."""
    return re.split("::| > ", name.partition("[")[0])[-1]
