"""What a pull request was asked to do, and what its author only says that it does."""

import os
import re
from typing import Any, NamedTuple

from forge_analyzers.lean.report import Finding, Footprint
from forge_analyzers.task.reading.cleaning import what_was_said
from forge_analyzers.text import clip, listed
from forge_analyzers.words import telling_stems
from forge_analyzers.work import Work
from github_api import ApiError, GitHub

_MAX_ISSUES = 5
_DISCLOSED = "disclosed in the description, but not asked for"


class PullTask(NamedTuple):
    text: str
    description: str
    notes: list[str]  # where the task came from


def read_pull_task(github: GitHub, pull: Any) -> PullTask:
    """The linked issues, or else the title. Never the description, which the agent may write."""
    title, body = pull["title"], what_was_said(pull["body"] or "")
    closing = _closing_pattern(github.repository)
    # GitHub itself heeds these words only in a pull request for the default branch.
    numbers = [int(number) for number in re.findall(closing, f"{title}\n{body}")]
    texts, notes = {}, []
    try:
        numbers = numbers or github.linked_issues(pull["number"])
    except ApiError as error:
        notes.append(f"the linked issues could not be listed ({error})")
    for number in [*dict.fromkeys(numbers)][:_MAX_ISSUES]:
        try:
            issue = github.call("GET", f"issues/{number}")
        except ApiError as error:
            notes.append(f"issue {number} could not be read ({error}); it needs `issues: read`")
            continue
        if "pull_request" not in issue:
            texts[f"issue {number}"] = f"{issue['title']}\n\n{issue['body'] or ''}"
    task = "\n\n".join(texts.values()) or title
    source = listed([*texts], _MAX_ISSUES) or "the pull request's title"
    notes.insert(0, f"the task is {source}: {clip(task.partition(chr(10))[0], 100)}")
    description = f"{title}\n\n{body}" if texts else body
    return PullTask(task, re.sub(closing, "", description).strip(), notes)


def judge_pull(work: Work, task: PullTask) -> Footprint:
    """The description only labels an extra: one that it would have excused is called disclosed."""
    footprint = work.lean(task.text)
    footprint = footprint._replace(notes=[*task.notes, *footprint.notes])
    if not (task.description and (footprint.findings or footprint.also_adds)):
        return footprint
    lenient = work.lean(f"{task.text}\n\n{task.description}")
    if not lenient.examined:
        return footprint
    news = telling_stems(task.description) - telling_stems(task.text)
    findings = [
        finding._replace(message=f"{finding.message} ({_DISCLOSED})")
        if _is_disclosed(finding, lenient, news)
        else finding
        for finding in footprint.findings
    ]
    asked = {(added.path, added.line) for added in lenient.additions if added.asked}
    names = [added.name for added in footprint.also_adds if (added.path, added.line) in asked]
    notes = [*footprint.notes, *([f"{_DISCLOSED}: {listed(names)}"] if names else [])]
    return footprint._replace(findings=findings, notes=notes)


def _is_disclosed(finding: Finding, lenient: Footprint, news: set[str]) -> bool:
    """A longer task can also just blur the judgement, so the description must touch on it."""
    if any(
        (f.rule, f.path, f.line) == (finding.rule, finding.path, finding.line)
        for f in lenient.findings
    ):
        return False
    name = os.path.splitext(finding.path)[0]
    return bool(
        news & telling_stems(f"{name} {finding.symbol or ''} {finding.message} {finding.evidence}")
    )


def _closing_pattern(repository: str) -> str:
    address = re.escape(f"{os.environ['GITHUB_SERVER_URL']}/{repository}/issues/")
    issue = rf"(?:#|{re.escape(repository)}#|{address})(\d{{1,9}})\b"
    return rf"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? {issue}"
