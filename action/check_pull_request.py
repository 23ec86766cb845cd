"""The GitHub Action: judges a pull request, annotates it, and keeps one comment up to date.

It lives outside the package, which never uses the network.
"""

import json
import os
import sys
from contextlib import suppress
from typing import Any

from forge_analyzers.base.errors import ForgeError, Unmeasurable
from forge_analyzers.git.diff import Selection
from forge_analyzers.git.repo import GitError, open_repo
from forge_analyzers.lean.judge import unexamined
from forge_analyzers.lean.report import Footprint
from forge_analyzers.lean.stats import unmeasured
from forge_analyzers.reviewer.programs import chosen_reviewer
from forge_analyzers.session.work import Work
from forge_hooks.cli.commands.lean import exit_code
from forge_hooks.output import ci, markdown
from github_api import ApiError, GitHub
from history import fetch_range
from pull_task import judge_pull, read_pull_task

_MARKER = "<!-- forge lean -->\n"
_MAX_COMMENT_CHARACTERS = 65_000


def main() -> int:
    fail_at = _input("fail-at", ("", "warn", "block"))
    may_comment = _input("comment", ("true", "false")) == "true"
    token = os.environ.pop("INPUT_TOKEN", "")
    with open(os.environ["GITHUB_EVENT_PATH"], "rb") as file:
        event = json.load(file)
    if "merge_group" in event:
        print("Nothing to check in a merge queue: forge checks each pull request by itself.")
        return 0
    github = GitHub(token)
    pull, is_newest = _pull_request(github, event.get("pull_request"))
    footprint = _judged(github, pull, token)
    report = markdown.render(footprint)
    print(ci.render_github(footprint))
    with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
        print(report, file=summary)
    if may_comment and is_newest:
        try:
            _comment(github, pull, footprint, report)
        except ApiError as error:
            why = "That needs `pull-requests: write`, which a fork's pull request does not get."
            said = f"The report is in the job's summary, but not in a comment: {error}."
            print(ci.github_remark("notice", f"{said} {why}" if error.status == 403 else said))
    return exit_code(footprint, fail_at or None)


def _input(name: str, choices: tuple[str, ...]) -> str:
    value = os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", choices[0])
    if value not in choices:
        remedy = f"give {' or '.join(filter(None, choices))}"
        raise ForgeError("usage", f"the input {name} is '{value}'", remedy)
    return value


def _pull_request(github: GitHub, pull: Any) -> tuple[Any, bool]:
    """With its words as they are today, since a rerun gets the old event; and if its head is."""
    if not pull:
        raise ForgeError("usage", "this event has no pull request", "run on `pull_request`")
    with suppress(ApiError):  # the event serves
        today = github.call("GET", f"pulls/{pull['number']}")
        words = {"title": today["title"], "body": today["body"]}
        return pull | words, today["head"]["sha"] == pull["head"]["sha"]
    return pull, True


def _judged(github: GitHub, pull: Any, token: str) -> Footprint:
    try:
        repo = open_repo()
    except ForgeError as error:
        raise ForgeError(error.code, error.reason, "run actions/checkout first") from error
    try:
        commits = fetch_range(repo, pull, token)
    except GitError as error:
        trouble = Unmeasurable(f"the history could not be fetched ({error})", "rerun the job")
        return unexamined(unmeasured(trouble), str(trouble))
    reviewer = chosen_reviewer(None, os.environ.get("INPUT_REVIEWER"))
    return judge_pull(
        Work(selection=Selection(range=commits)), read_pull_task(github, pull), reviewer
    )


def _comment(github: GitHub, pull: Any, footprint: Footprint, report: str) -> None:
    body = f"{_MARKER}{report[:_MAX_COMMENT_CHARACTERS]}\n\nFor commit {pull['head']['sha']}."
    unreviewed = footprint.reviewer and footprint.reviewer.reason
    has_news = footprint.findings or footprint.also_adds or footprint.waived or unreviewed
    if earlier := github.own_comment(pull["number"], _MARKER):
        if earlier["body"] != body:
            github.call("PATCH", f"issues/comments/{earlier['id']}", {"body": body})
    elif has_news or footprint.verdict == "over" or not footprint.examined:
        github.call("POST", f"issues/{pull['number']}/comments", {"body": body})


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ForgeError as failure:
        print(ci.github_remark("error", str(failure)))
        sys.exit(failure.exit_code)
