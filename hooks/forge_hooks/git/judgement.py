"""The one place where a git hook judges a commit, made or in the making, and what it then says."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from forge_analyzers.base.config import load_config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import TERMINAL, Journal
from forge_analyzers.base.text import clip, count
from forge_analyzers.evidence.loops import Loop, current_loop
from forge_analyzers.evidence.runs import test_label
from forge_analyzers.git.change import Change
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.base_policy import policy_for
from forge_analyzers.lean.report import Finding
from forge_analyzers.predict.records import Prediction
from forge_analyzers.session.record import Session, open_session
from forge_analyzers.session.stored import OpenTask
from forge_analyzers.session.tasks import standing_task, without_earlier_work
from forge_hooks.git.message import without_trailers
from forge_hooks.output.footprint import render_findings
from forge_hooks.output.runs import render_loop
from forge_hooks.output.terminal import paint

_MAX_TESTS = 3


class CommitJudgement(NamedTuple):
    findings: list[Finding]
    unknown: str | None = None  # the limit that kept forge from looking
    error: str | None = None
    commit: str | None = None  # None for the commit that is being made
    subject: str | None = None
    notes: Sequence[str] = ()
    task: str | None = None  # the open task's title, where it took the message's place
    loop: Loop | None = None
    tests: Sequence[Prediction] = ()  # likely to break, and not run
    base: str | None = None  # from which they were predicted
    refusal: str | None = None  # why a hook that the user chose stops the push
    matches_task: bool = True  # False where no part of the commit is what its task asks for

    @property
    def internal_fields(self) -> tuple[str, ...]:
        return ("matches_task",)

    @property
    def blocks(self) -> bool:
        return bool(self.refusal) or any(finding.level == "block" for finding in self.findings)


class Asked(NamedTuple):
    """What, besides a commit's message, says what the commit is for."""

    variable: str | None = None
    opened: OpenTask | None = None

    @property
    def outranks_message(self) -> bool:
        return bool(self.variable or (self.opened and self.opened.origin == "person"))


def asked_in(repo: Repo) -> Asked:
    if variable := os.environ.get("FORGE_TASK", "").strip():
        return Asked(variable)
    if not os.path.exists(Journal(repo.git_dir).path):
        return Asked()
    trunk = load_config(repo.root).default_branch
    own = standing_task(repo, TERMINAL, trunk).task
    return Asked(None, own or standing_task(repo, None, trunk).task)


def open_loop(repo: Repo) -> list[CommitJudgement]:
    try:
        loop = current_loop(repo.root, Journal(repo.git_dir))
    except (ForgeError, OSError):  # said by `forge loop`, and no reason to trouble a commit
        return []
    return [CommitJudgement([], loop=loop)] if loop.is_open else []


def judge_commit(
    repo: Repo, read: Callable[[], Change], message: str | None, asked: Asked
) -> CommitJudgement:
    """Never raises, so that one commit's trouble cannot hide the findings in another."""
    opened = asked.opened if asked.outranks_message or message is None else None
    try:
        # Imported late: a pre-commit hook that waits for the message never needs the rules.
        from forge_analyzers.lean.judge import judge
        from forge_analyzers.lean.own_output import without_committed_reports

        task = asked.variable or (opened.text if opened else without_trailers(message or ""))
        change = without_earlier_work(repo, read(), opened) if opened else read()
        change = without_committed_reports(change)
        policy = policy_for(repo, change, load_config(repo.root).policy)
        policy = policy.narrowed(None, ["missing-edit"])  # a later commit may make it
        said = (opened.context, opened.plan) if opened else ("", "")
        footprint = judge(repo, change, task, policy, message or "", *said)
    except Exception as error:
        return failure(error)
    if not footprint.examined:
        return CommitJudgement([], f"{footprint.passed_limit}, so it was not judged")
    # Whoever made the change may also have written the waiver that lets it past a block.
    waivers = [
        f"{waived.path}:{waived.line} {waived.rule} blocks, and is waived: {waived.reason}"
        for waived in footprint.waived
        if policy.level(waived.rule) == "block"
    ]
    return CommitJudgement(
        footprint.findings,
        notes=[*footprint.notes, *waivers],
        task=opened and opened.title,
        matches_task=any(hunk.scope == "asked" for hunk in footprint.changes),
    )


def note_told(repo: Repo, judgement: CommitJudgement) -> CommitJudgement:
    if judgement.findings:
        with open_session(repo.common_dir, TERMINAL) as told:
            for found in judgement.findings:
                told.first_time(*_identity(found))
    return judgement


def without_told(repo: Repo, judgement: CommitJudgement) -> CommitJudgement:
    """Leaves out the findings that were told at the commit, unless they block."""
    told = Session(repo.common_dir, TERMINAL)
    news = [f for f in judgement.findings if f.level == "block" or not told.has_said(*_identity(f))]
    return judgement._replace(findings=news)


def _identity(found: Finding) -> tuple[str, ...]:
    return found.rule, found.path, str(found.line), found.message, found.evidence


def failure(error: Exception) -> CommitJudgement:
    if isinstance(error, ForgeError):
        return CommitJudgement([], error=str(error))
    if os.environ.get("FORGE_DEBUG"):
        raise error
    return CommitJudgement([], error=f"internal error ({error!r}); FORGE_DEBUG=1 shows where")


def render_judgements(judgements: list[CommitJudgement], action: str, strict: bool) -> str:
    """`action` is "commit" or "push"."""
    blocks = []
    for judgement in judgements:
        where = f"{(judgement.commit or '')[:8]} {clip(judgement.subject or '', 60)}".strip()
        if judgement.findings:
            tally = count(len(judgement.findings), "finding")
            against = f", against the open task {judgement.task}" if judgement.task else ""
            blocks.append(paint(f"forge: {tally} in {where or 'this commit'}{against}", "bold"))
            blocks.append(render_findings(judgement.findings))
        if judgement.loop:
            blocks.append(f"forge: {render_loop(judgement.loop)}")
        if judgement.tests:
            head = f"forge: no passing run is recorded for {where}; likeliest to break:"
            rows = [paint(test_label(t.path, t.name)) for t in judgement.tests[:_MAX_TESTS]]
            step = f"{paint('→', 'cyan')} forge tests --run --base {(judgement.base or '')[:8]}"
            blocks.append("\n  ".join([paint(head, "bold"), *rows, step]))
        if judgement.refusal:
            blocks.append(paint(f"forge: {action} stopped: {judgement.refusal}", "red", "bold"))
        if judgement.unknown:
            blocks.append(paint(f"forge: unknown: {where and where + ': '}{judgement.unknown}"))
        blocks += [paint(f"forge: {where and where + ': '}{note}") for note in judgement.notes]
    outcome = "FORGE_STRICT=1 stops it" if strict else "it was not checked"
    for error in dict.fromkeys(judgement.error for judgement in judgements if judgement.error):
        blocks.append(paint(f"forge: trouble with this {action}, so {outcome}: {error}"))
    if rules := {f.rule for each in judgements for f in each.findings if f.level == "block"}:
        stop = f"forge: {action} stopped, as this repository blocks {', '.join(sorted(rules))}"
        blocks.append(paint(stop, "red", "bold"))
    return "\n\n".join(blocks)
