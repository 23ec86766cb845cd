"""A prompt opens the task or adds to it. If it names code, the agent hears which tests to run."""

import os
import subprocess
import sys

from forge_analyzers.base.journal import Journal, new_id
from forge_analyzers.base.text import listed, quote
from forge_analyzers.git.location import Location
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.at_prompt import glance_at_text, is_large
from forge_analyzers.predict.index.store import index_file
from forge_analyzers.session.marks import first_time, forget_old, keep, kept
from forge_analyzers.session.opening import MAX_STORED_CHARACTERS, add_to_task, blank_task
from forge_analyzers.session.prompts import accepts, meaning_of, request_in
from forge_analyzers.session.stored import OpenTask, newest_task, with_context
from forge_analyzers.session.work import Work
from forge_hooks.agents.conversation import follow_into_fork, follow_into_worktree
from forge_hooks.agents.event import TURN_LEAD, Event
from forge_hooks.agents.jobs import settle_jobs
from forge_hooks.agents.transcript import last_message

_MAX_TESTS = 4
INDEXER = (
    "from forge_analyzers.git.repo import open_repo;"
    "from forge_analyzers.predict.index.refresh import refresh_index;refresh_index(open_repo())"
)


def wanted(event: Event, where: Location) -> bool:
    """What a parent tells its subagent, or forge the agent, is not the person's request."""
    return bool(event.text.strip()) and not event.subagent and TURN_LEAD not in event.text[:200]


def respond(event: Event, where: Location) -> str | None:
    forget_old(where.common_dir)
    if kept(where.common_dir, event.session, "root"):
        follow_into_worktree(event, where)
    else:
        follow_into_fork(event, where)
    keep(where.common_dir, event.session, "root", where.root)
    advice = settle_jobs(event, where)
    keep(where.common_dir, event.session, "prompt", new_id())
    answered = kept(where.common_dir, event.session, "message") or last_message(event)
    work = Work(where.root, event.session)
    prompt = request_in(event.text[: 5 * MAX_STORED_CHARACTERS])
    request = _take_up(work, event.session, prompt, answered)
    keep(where.common_dir, event.session, "message", "")
    tests = _likely_tests(work, request) if request else None
    is_news = tests and first_time(where.common_dir, event.session, tests)
    return "\n".join(filter(None, (advice, tests if is_news else None)))


def task_to_add_to(work: Work, session: str) -> OpenTask:
    """As stored, since the standing task's snapshot has been carried past pulls and rebases."""
    stored = work.standing.task and newest_task(Journal(work.repo.git_dir), session)
    return stored or blank_task(work.repo, session, "prompt")


def _take_up(work: Work, session: str, prompt: str, answered: str) -> str | None:
    """Gives what was asked for, if anything was."""
    standing = work.standing.task
    if answered and accepts(prompt):
        add_to_task(work.repo, _continued(work, session), prompt, answered)
        return f"{prompt}\n\n{answered}"
    meaning = meaning_of(prompt, standing and standing.whole)
    if meaning == "none" and accepts(prompt) and not (standing and standing.text):
        meaning = "new"  # it points at something that forge has not seen
    if meaning == "none":
        if standing is None:
            add_to_task(work.repo, blank_task(work.repo, session, "prompt"), "")
        return None
    replaces = meaning == "new" and standing and standing.text
    task = blank_task(work.repo, session, "prompt") if replaces else _continued(work, session)
    if replaces and kept(work.repo.common_dir, session, "task at stop"):
        # The prompt may prove to be the words of a stop hook.
        earlier = task_to_add_to(work, session)
        task = task._replace(earlier_tree=earlier.earlier_tree or earlier.tree)
    add_to_task(work.repo, with_context(task, [answered]), prompt)
    return prompt


def _continued(work: Work, session: str) -> OpenTask:
    """While the agent has only talked, whatever has changed is the person's own doing."""
    task = task_to_add_to(work, session)
    only_talked = not task.text and kept(work.repo.common_dir, session, "tree") == task.tree
    return blank_task(work.repo, session, "prompt") if only_talked else task


def _likely_tests(work: Work, prompt: str) -> str | None:
    repo = work.repo
    if is_large(repo):
        places, tests = glance_at_text(repo, prompt)
        _index_in_background(repo)
    else:
        from forge_analyzers.actions.review import tests_for_task

        places, tests = tests_for_task(work, prompt)
    if not tests:
        return None
    from forge_analyzers.predict.command import command_for

    if not (command := command_for(repo.root, tests[:_MAX_TESTS])):
        return None
    names = listed([*dict.fromkeys(quote(place.symbol or place.path, 80) for place in places)])
    return f"The request names {names}. The tests likeliest to break run with: {command}"


def _index_in_background(repo: Repo) -> None:
    """Once for each commit that is checked out."""
    is_new_commit = first_time(repo.common_dir, "indexed", repo.resolve("HEAD") or "")
    if is_new_commit or not os.path.exists(index_file(repo.common_dir)):
        quiet = subprocess.DEVNULL
        indexer = [sys.executable, "-P", "-c", INDEXER]
        subprocess.Popen(
            indexer, cwd=repo.root, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
