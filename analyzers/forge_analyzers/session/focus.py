"""What a task points at, found once so that each edit can be held against it quickly."""

from forge_analyzers.base.text import name_stems
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.git.files import files_with, tracked_paths, worktree_paths
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.scope.ask import Ask
from forge_analyzers.lean.scope.vocabulary import Vocabulary
from forge_analyzers.predict.at_prompt import indexed_files_with, is_large
from forge_analyzers.task.task import Task

_MAX_MARKS = 40
_MAX_FILES = 12  # words that are in more files than this point at nothing in particular
_MIN_LENGTH = 3


def find_focus(repo: Repo, task: Task) -> tuple[list[str], list[str]]:
    """The task's telling names and words in lower case, and the source files that have them."""
    ask = Ask(task, Vocabulary([]))
    names = sorted(name for name in ask.code_names if len(name) >= _MIN_LENGTH)[:_MAX_MARKS]
    # The stem of "query" is "queri", which code does not spell.
    stems = (
        stem.removesuffix("i") for word in ask.words for stem in name_stems(ask.spelling[word])
    )
    words = [stem for stem in dict.fromkeys(stems) if len(stem) >= _MIN_LENGTH][:_MAX_MARKS]
    if is_large(repo):
        # A search would take seconds, and would find plain words all over the place.
        named = _named(task, tracked_paths(repo)) if task.paths else []
        files = [*named, *filter(_is_source, indexed_files_with(repo.common_dir, names))]
    else:
        paths = worktree_paths(repo)
        named = _named(task, paths)
        files = [*named, *filter(_is_source, files_with(repo, names, "-w"))]
        if not files:
            by_name = [path for path in paths if any(word in path.lower() for word in words)]
            files = [*filter(_is_source, by_name + files_with(repo, words, "-i"))]
    files = [*dict.fromkeys(files)]
    if not 0 < len(files) <= _MAX_FILES and not named:
        return [], []
    return [name.lower() for name in names] + words, files[:_MAX_FILES]


def _named(task: Task, paths: list[str]) -> list[str]:
    return [path for path in paths if task.names_file(path) and _is_source(path)]


def _is_source(path: str) -> bool:
    return language_of(path) is not None and kind_of(path) == "source"
