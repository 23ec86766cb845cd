"""What a review is about: the working tree, apart from the reports that were saved into it."""

import os
from functools import cached_property
from itertools import islice

from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import start_of_file
from forge_analyzers.evidence.gate import Evidence
from forge_analyzers.evidence.runs import read_runs
from forge_analyzers.evidence.snapshots import known_by_products, present_tree, same_apart_from
from forge_analyzers.git.change import Change
from forge_analyzers.git.diff import Selection
from forge_analyzers.git.snapshots import untracked_files
from forge_analyzers.lean.own_output import held_no_work
from forge_analyzers.lean.saved_reports import START_BYTES, is_saved_report
from forge_analyzers.session.work import Work

_MAX_COMPARED = 20  # of the latest runs; each of their trees costs a call to git


class Subject(Work):
    """`paper` is the file that the report goes to or comes from, whatever its name."""

    def __init__(self, session: str | None, base: str | None, paper: os.stat_result) -> None:
        super().__init__(".", session, Selection(base))
        self._paper = paper
        self.left_out: set[str] = set()  # of the change, so that no file goes unread in silence

    @cached_property
    def tree(self) -> str:
        """Once the work is committed, this is the commit's own tree in any clone."""
        reports = [path for path in untracked_files(self.repo) if self._is_report(path)]
        return present_tree(self.repo, {*known_by_products(self.repo), *reports})

    @cached_property
    def evidence(self) -> Evidence:
        tested = {run.tree for run in islice(read_runs(Journal(self.repo.git_dir)), _MAX_COMPARED)}
        trees = [self.tree, *filter(self.is_present, filter(None, tested))]
        return Evidence(self.repo, trees, self.session)

    def is_present(self, tree: str) -> bool:
        return same_apart_from(self.repo, tree, self.tree)

    def _without_reports(self, change: Change) -> Change:
        reports = {
            f.path for f in change.files if self._is_report(f.path) and held_no_work(self.repo, f)
        }
        self.left_out |= {file.path for file in change.files if file.path in reports and file.added}
        return change._replace(files=[file for file in change.files if file.path not in reports])

    def _is_report(self, path: str) -> bool:
        location = os.path.join(self.repo.root, path)
        if os.path.islink(location) or not os.path.isfile(location):
            return False
        is_paper = os.path.samestat(os.stat(location), self._paper)
        return is_paper or is_saved_report(path, start_of_file(location, START_BYTES))
