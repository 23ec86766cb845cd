"""Both sides of each changed file, loaded and parsed."""

from typing import NamedTuple

from forge_analyzers.git.blobs import MAX_FILE_BYTES, with_texts
from forge_analyzers.git.change import Change, FileChange, Hunk, Status
from forge_analyzers.git.repo import Repo
from forge_analyzers.kinds import REVIEWABLE, Kind, kind_of
from forge_analyzers.lean.report import Unjudged
from forge_analyzers.lean.stats import Stats
from forge_analyzers.state import cache_folder
from forge_analyzers.syntax.cache import outline_of
from forge_analyzers.syntax.languages import Language, language_of
from forge_analyzers.syntax.outline import Unparsed
from forge_analyzers.syntax.source import Source

_MAX_DIFFLIB_LINES = 5000


class ChangedFile(NamedTuple):
    path: str
    old_path: str | None
    status: Status
    kind: Kind
    language: str | None
    hunks: list[Hunk]
    # Where a whole text is not to be had, a side has the hunks' lines, and blanks between them.
    old: Source
    new: Source


def load_files(
    repo: Repo | None, change: Change, stats: Stats
) -> tuple[list[ChangedFile], list[Unjudged]]:
    """The files that the policy does not ignore, and those of them that could not be parsed."""
    kinds = {path.path: path.kind for path in stats.paths if not path.ignored}
    files = {file.path: file for file in change.files if file.path in kinds}
    if repo and change.base.rev:
        wanted = [file for file in files.values() if _has_text(file.path, kinds[file.path])]
        files |= {file.path: file for file in with_texts(repo, wanted)}

    cache = cache_folder(repo.common_dir) if repo else None
    loaded, unparsed = [], []
    for file in files.values():
        changed, problem = _load(file, kinds[file.path], cache, from_patch=change.base.rev is None)
        loaded.append(changed)
        if problem:
            unparsed.append(Unjudged(file.path, problem))
    return loaded, unparsed


def _has_text(path: str, kind: Kind) -> bool:
    """To git a UTF-16 file is binary, so one with the name of a source file gets a look."""
    return kind in REVIEWABLE or (kind == "binary" and language_of(path) is not None)


def _load(
    file: FileChange, kind: Kind, cache: str | None, from_patch: bool
) -> tuple[ChangedFile, str | None]:
    language = language_of(file.path) if file.regular and _has_text(file.path, kind) else None
    hunks, problem = file.hunks, None
    if file.old_text is None or file.new_text is None:
        old = _from_hunks([(hunk.old_start, hunk.removed) for hunk in hunks])
        new = _from_hunks([(hunk.new_start, hunk.added) for hunk in hunks])
        if language and from_patch:
            problem = "the file that the patch was made from is not here"
        elif language:
            problem = f"it is binary, or over the limit of {MAX_FILE_BYTES >> 20} MB"
    else:
        try:
            old, new = (_source(text, language, cache) for text in (file.old_text, file.new_text))
        except Unparsed as error:
            old, new, problem = Source(file.old_text), Source(file.new_text), str(error)
        if file.added is None:
            kind, hunks = kind_of(file.path), _compare(old.lines, new.lines)
    name = language.name if language else None
    return ChangedFile(file.path, file.old_path, file.status, kind, name, hunks, old, new), problem


def _source(text: str, language: Language | None, cache: str | None) -> Source:
    return Source(text, outline_of(text, language, cache) if language else None)


def _from_hunks(runs: list[tuple[int, list[str]]]) -> Source:
    lines: list[str] = []
    for start, run in runs:
        lines += [""] * (start - 1 - len(lines)) + run
    return Source("".join(f"{line}\n" for line in lines))


def _compare(old: list[str], new: list[str]) -> list[Hunk]:
    """Hunks for text that git calls binary."""
    from difflib import SequenceMatcher

    if max(len(old), len(new)) > _MAX_DIFFLIB_LINES:
        return [Hunk(min(len(old), 1), min(len(new), 1), old, new)]
    return [
        Hunk(i + (i < i_end), j + (j < j_end), old[i:i_end], new[j:j_end])
        for operation, i, i_end, j, j_end in SequenceMatcher(None, old, new).get_opcodes()
        if operation != "equal"
    ]
