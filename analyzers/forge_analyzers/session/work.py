"""The work in a repository: its configuration, its open task and its change, each read once."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from forge_analyzers.base.config import Config, load_config
from forge_analyzers.base.errors import ForgeError, Unmeasurable
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import clip
from forge_analyzers.git.change import Change
from forge_analyzers.git.diff import Selection
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo, open_repo
from forge_analyzers.lean.own_output import without_committed_reports, without_saved_reports
from forge_analyzers.lean.stats import Stats, measure, unmeasured
from forge_analyzers.session.tasks import StandingTask, change_under, standing_task

if TYPE_CHECKING:
    from forge_analyzers.lean.judge import Ask
    from forge_analyzers.lean.report import Footprint, UsedTask
    from forge_analyzers.predict.impact import Impact
    from forge_analyzers.predict.records import Progress
    from forge_analyzers.reviewer.programs import Reviewer
    from forge_analyzers.session.record import Session

REVIEWER_SECONDS = 300


class Work:
    def __init__(
        self, folder: str = ".", session: str | None = None, selection: Selection | None = None
    ) -> None:
        self.folder, self.session, self.selection = folder, session, selection or Selection()
        self._ask: Ask | None = None

    @cached_property
    def repo(self) -> Repo:
        return open_repo(self.folder)

    @cached_property
    def repo_if_any(self) -> Repo | None:
        """A patch file can be read anywhere."""
        try:
            return self.repo
        except ForgeError as error:
            if self.selection.patch is None or error.code not in ("not-a-repository", "no-git"):
                raise
            return None

    @cached_property
    def config(self) -> Config:
        return load_config(self.repo.root) if self.repo_if_any else Config()

    @cached_property
    def standing(self) -> StandingTask:
        return standing_task(self.repo_if_any, self.session, self.config.default_branch)

    @cached_property
    def change(self) -> Change:
        """Raises `Unmeasurable`."""
        return self._read(hunks=True)

    def task(self, given: str | None) -> "tuple[str | None, UsedTask | None]":
        """The text, and where it came from."""
        from forge_analyzers.base.redaction import redact
        from forge_analyzers.lean.report import UsedTask

        opened = self.standing.task
        sources = {
            "argument": given,
            "FORGE_TASK": os.environ.get("FORGE_TASK"),
            "open task": opened.text if opened else None,
        }
        for source, text in sources.items():
            if text and text.strip():
                return text, UsedTask(clip(redact(text.strip().partition("\n")[0]), 100), source)
        return None, None

    def use_reviewer(
        self,
        reviewer: "Reviewer | None",
        progress: Callable[[str], None] | None = None,
        seconds: float = REVIEWER_SECONDS,
        conversation: "Session | None" = None,
    ) -> None:
        """Only after this does `lean` ask anyone. By default the conversation is the task's."""
        if reviewer is None:
            return
        from forge_analyzers.reviewer.asking import Consultation, consult
        from forge_analyzers.reviewer.question import closing_of
        from forge_analyzers.session.record import Session

        repo, task, how = (
            self.repo_if_any,
            self.standing.task,
            Consultation(reviewer, seconds, progress),
        )
        if repo and task and self.selection == Selection():
            conversation = conversation or Session(repo.common_dir, task.session)
            if conversation.turns and conversation.turn["stopped"]:
                how = how._replace(closing=closing_of(repo, conversation.id, conversation.message))
        self._ask = partial(consult, repo, how)

    def stats(self) -> Stats:
        try:
            return measure(self.repo_if_any, self._read(hunks=False), self.config.policy)
        except Unmeasurable as error:
            return unmeasured(error)

    def lean(
        self,
        task: str | None,
        select: Iterable[str] | None = None,
        ignore: Iterable[str] = (),
        context: str = "",
        own: Change | None = None,
    ) -> "Footprint":
        """`own` is the part of the change that is to be judged, where others made the rest."""
        from forge_analyzers.lean.base_policy import policy_for
        from forge_analyzers.lean.judge import judge, unexamined

        repo, opened = self.repo_if_any, self.standing.task
        text, used = self.task(task)
        plan = ""
        if opened and text == opened.text:
            context, plan = context or opened.context, opened.plan
        try:
            policy = policy_for(repo, self.change, self.config.policy).narrowed(select, ignore)
            footprint = judge(repo, own or self.change, text, policy, "", context, plan, self._ask)
            if own and footprint.findings:  # what seems to be missing may be in the rest
                whole = judge(repo, self.change, text, policy, "", context, plan).findings
                rules = {found.rule for found in whole}
                findings = [f for f in footprint.findings if f.judged_by or f.rule in rules]
                footprint = footprint._replace(findings=findings)
        except Unmeasurable as error:
            return unexamined(unmeasured(error), str(error))._replace(task=used)
        notes = [*footprint.notes, *filter(None, [self.standing.note])]
        footprint = footprint._replace(task=used, notes=notes)
        limit = (opened and opened.estimate) or self.config.budget
        if not (repo and limit and footprint.examined):
            return footprint
        from forge_analyzers.session.budget import hold_to_budget

        budget = hold_to_budget(repo, own or self.change, footprint, text, opened, limit)
        return footprint._replace(budget=budget)

    def own_change(self, conversation: "Session") -> Change | None:
        """The part of the task's change that the conversation made; None if that is all of it."""
        from forge_analyzers.session.ownership import own_files

        task = self.standing.task
        assert task
        try:
            change = self.change
            if task.own_tree:
                since = task._replace(tree=task.own_tree)
                change = self._without_reports(change_under(self.repo, self.selection, since, None))
        except Unmeasurable:  # `lean` says why
            return None
        own = own_files(self.repo, conversation, task) if change.files else ()
        files = [file for file in change.files if file.path in own or file.old_path in own]
        return None if files == self.change.files else change._replace(files=files)

    def tests(self, targets: Sequence[str] = (), progress: "Progress | None" = None) -> "Impact":
        """For the change; or with targets, for an edit to them."""
        from forge_analyzers.evidence.runs import lately_failed
        from forge_analyzers.predict.impact import predict_change, predict_targets

        failed = lately_failed(Journal(self.repo.git_dir))
        if targets:
            return predict_targets(self.repo, [*map(self._from_root, targets)], failed, progress)
        return predict_change(self.repo, self._read(hunks=False), failed, progress)

    def _from_root(self, target: str) -> str:
        """A path may also be written from the current folder, or in full."""
        path, colon, line = target.rpartition(":")
        if not line.isdecimal():
            path, colon, line = target, "", ""
        path = os.path.join(self.folder, path)
        inside = path_within(self.repo.root, path) if os.path.exists(path) else None
        return target if inside is None else (inside or ".") + colon + line

    def _read(self, hunks: bool) -> Change:
        task, trunk = self.standing.task, self.config.default_branch
        change = change_under(self.repo_if_any, self.selection, task, trunk, hunks=hunks)
        in_worktree = self.selection == Selection(self.selection.base)
        return self._without_reports(change) if in_worktree else without_committed_reports(change)

    def _without_reports(self, change: Change) -> Change:
        """A review has more of them to leave out."""
        return without_saved_reports(self.repo, change)
