"""A prompt opens the task or adds to it. If it names code, the agent hears which tests to run."""

import os
import subprocess
import sys

from forge_analyzers.git.listing import worktree_paths
from forge_analyzers.git.location import Location
from forge_analyzers.journal import Journal
from forge_analyzers.predict.command import command_for
from forge_analyzers.predict.index.store import index_file
from forge_analyzers.substrate import tests_for_task
from forge_analyzers.task.tracking.opening import MAX_STORED_CHARACTERS, add_to_task, open_task
from forge_analyzers.task.tracking.prompts import meaning_of
from forge_analyzers.task.tracking.stored import newest_task
from forge_analyzers.text import listed, quote
from forge_analyzers.work import Work
from forge_hooks.agents.event import Event
from forge_hooks.marks import first_time, forget_old

_MAX_FILES_TO_WAIT_FOR = 1500
_MAX_TESTS = 4
INDEXER = (
    "from forge_analyzers.git.repo import open_repo;"
    "from forge_analyzers.predict.index.refresh import refresh_index;refresh_index(open_repo())"
)


def wanted(event: Event) -> bool:
    return bool(event.text.strip())


def respond(event: Event, where: Location) -> str | None:
    forget_old(where.common_dir)
    work, prompt = Work(where.root, event.session), event.text[: 5 * MAX_STORED_CHARACTERS]
    task = work.standing.task
    meaning = meaning_of(prompt, task and task.text)
    if meaning == "none":
        return None
    if meaning == "new":
        open_task(work.repo, event.session, prompt, "prompt")
    elif task and prompt.strip() not in task.text:
        # As stored: the standing task's snapshot has been carried along already.
        stored = newest_task(Journal(where.git_dir), event.session)
        add_to_task(work.repo, stored or task, prompt)
    message = _likely_tests(work, prompt)
    return message if message and first_time(where.common_dir, event.session, message) else None


def _likely_tests(work: Work, prompt: str) -> str | None:
    repo = work.repo
    indexed = os.path.exists(index_file(repo.common_dir))
    if not indexed and len(worktree_paths(repo)) > _MAX_FILES_TO_WAIT_FOR:
        quiet = subprocess.DEVNULL
        indexer = [sys.executable, "-P", "-c", INDEXER]
        subprocess.Popen(
            indexer, cwd=repo.root, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
        return None
    places, tests = tests_for_task(work, prompt)
    if not (command := command_for(repo.root, tests[:_MAX_TESTS])):
        return None
    names = listed([*dict.fromkeys(quote(place.symbol or place.path, 80) for place in places)])
    return f"The request names {names}. The tests likeliest to break run with: {command}"
