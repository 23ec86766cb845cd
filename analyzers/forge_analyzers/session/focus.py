"""What a task points at, found once so that each edit can be held against it quickly."""

import os

from forge_analyzers.base.text import name_stems
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.git.files import files_with, worktree_paths
from forge_analyzers.git.repo import Repo, open_repo
from forge_analyzers.lean.scope.words import Ask, Vocabulary
from forge_analyzers.session.record import Focus
from forge_analyzers.session.stored import OpenTask
from forge_analyzers.task.bounds import covers, read_bounds
from forge_analyzers.task.task import Task, read_task

_MAX_WORDS = 40
_MAX_FILES = 12  # words that are in more files than this point at nothing in particular
_MIN_LENGTH = 3
_LARGE_INDEX = 150_000  # bytes of git's index, which is about 1,500 tracked files


def find_focus(root: str, task: OpenTask) -> Focus:
    read = read_task(task.text, plan=task.plan)
    words, files = _words_and_files(open_repo(root), read) if read else ([], [])
    sets_limits = bool(read and read_bounds(read, []))
    return Focus(task=task.version, words=words, files=files, sets_limits=sets_limits)


def limit_broken(task: OpenTask, path: str) -> str | None:
    """The task's sentence that forbids an edit to this file."""
    read, kind = read_task(task.text), kind_of(path)
    bounds = read_bounds(read, [path]) if read else []
    allowed = [place for bound in bounds if bound.only for place in bound.places]
    for bound in bounds:
        places = allowed if bound.only else bound.places
        covered = any(covers(place, path, kind) for place in places)
        excepted = any(covers(place, path, kind) for place in bound.exceptions)
        # Whether a test or a document was asked for beside the limit is for `lean` to weigh.
        if (not covered and kind == "source") if bound.only else (covered and not excepted):
            return bound.sentence
    return None


def _words_and_files(repo: Repo, task: Task) -> tuple[list[str], list[str]]:
    """The task's telling names and words in lower case, and the source files that have them."""
    ask = Ask(task, Vocabulary([]))
    names = sorted(name for name in ask.code_names if len(name) >= _MIN_LENGTH)[:_MAX_WORDS]
    # The stem of "query" is "queri", which code does not spell.
    stems = (
        stem.removesuffix("i") for word in ask.words for stem in name_stems(ask.spelling[word])
    )
    words = [stem for stem in dict.fromkeys(stems) if len(stem) >= _MIN_LENGTH][:_MAX_WORDS]
    # In a large repository a search would take seconds, and find plain words all over the place.
    is_large = os.path.isfile(repo.index_file) and os.path.getsize(repo.index_file) > _LARGE_INDEX
    paths = worktree_paths(repo) if task.paths or not is_large else []
    files = named = [path for path in paths if task.names_file(path) and _is_source(path)]
    if not is_large:
        files = [*named, *filter(_is_source, files_with(repo, names, "-w"))]
    if not (files or is_large):
        by_name = [path for path in paths if any(word in path.lower() for word in words)]
        files = [*filter(_is_source, by_name + files_with(repo, words, "-i"))]
    files = [*dict.fromkeys(files)]
    if not 0 < len(files) <= _MAX_FILES and not named:
        return [], []
    return [name.lower() for name in names] + words, files[:_MAX_FILES]


def _is_source(path: str) -> bool:
    return language_of(path) is not None and kind_of(path) == "source"
