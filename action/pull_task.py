"""What a pull request was asked to do, and what its author only says that it does."""

import os
import re
from typing import Any, NamedTuple

from markdown_it import MarkdownIt

from forge_analyzers.base.text import clip, listed, telling_stems
from forge_analyzers.lean.report import Finding, Footprint
from forge_analyzers.reviewer.programs import Reviewer
from forge_analyzers.session.work import Work
from forge_analyzers.task.prose import what_was_said
from forge_analyzers.task.task import MAX_TASK_CHARACTERS
from github_api import ApiError, GitHub

_MAX_ISSUES = 5
_MAX_ISSUE_CHARACTERS = MAX_TASK_CHARACTERS * 2 // 3  # of all together; the description follows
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
    prose = f"{_prose(title)}\n{_prose(pull['body'] or '')}"
    numbers = [int(number) for number in re.findall(closing, prose)]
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
    if sum(map(len, texts.values())) > _MAX_ISSUE_CHARACTERS:
        share = _MAX_ISSUE_CHARACTERS // len(texts)
        texts = {name: text[:share] for name, text in texts.items()}
        notes.append(f"only the first {share:,} characters of each issue were read")
    task = "\n\n".join(texts.values()) or title
    source = listed([*texts], _MAX_ISSUES) or "the pull request's title"
    notes.insert(0, f"the task is {source}: {clip(task.partition(chr(10))[0], 100)}")
    description = f"{title}\n\n{body}" if texts else body
    return PullTask(task, re.sub(closing, "", description).strip(), notes)


def judge_pull(work: Work, task: PullTask, reviewer: Reviewer | None = None) -> Footprint:
    """The description only labels an extra: one that it would have excused is called disclosed."""
    work.use_reviewer(reviewer)
    footprint = work.lean(task.text)
    footprint = footprint._replace(notes=[*task.notes, *footprint.notes])
    if reviewer or not (task.description and (footprint.findings or footprint.also_adds)):
        return footprint
    lenient = work.lean(f"{task.text}\n\n{task.description}"[:MAX_TASK_CHARACTERS])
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


def _prose(markdown: str) -> str:
    """The text without its code and its comments, in which GitHub links nothing."""
    pieces, in_code = [], False
    for block in MarkdownIt().parse(markdown):
        for token in block.children or ():
            if token.type == "html_inline" and token.content.lower() in ("<code>", "</code>"):
                in_code = "/" not in token.content
            if token.type == "text" and not in_code:
                pieces.append(token.content)
            elif not token.nesting:  # emphasis and links do not part the words around them
                pieces.append("\n")
        pieces.append("\n")
    return "".join(pieces)


def _closing_pattern(repository: str) -> str:
    address = re.escape(f"{os.environ['GITHUB_SERVER_URL']}/{repository}/issues/")
    issue = rf"(?:#|{re.escape(repository)}#|{address})(\d{{1,9}})\b"
    return rf"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? {issue}"
