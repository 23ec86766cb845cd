"""What a trim leaves although it is beyond the task, because taking it could do harm."""

import re
from collections.abc import Iterable, Iterator

from forge_analyzers.git.change import Change
from forge_analyzers.git.listing import read_neighbours
from forge_analyzers.git.repo import Repo, nul_separated
from forge_analyzers.languages import language_of
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.leftovers.agent_files import local_file
from forge_analyzers.lean.leftovers.scripts import throwaway_script
from forge_analyzers.lean.report import Footprint
from forge_analyzers.lean.segments import Segment, lines_of
from forge_analyzers.paths import module_name
from forge_analyzers.task.reading.task import Task
from forge_analyzers.trim.mentions import mentions_in
from forge_analyzers.words import telling_stems

_NOT_CODE = "git has no copy of it, and it may be your own notes or data"
_UNTIED = "git has no copy of it, and nothing ties it to this work; `git add` it to let it go"
_UNKNOWN = "forge cannot tell which part of the change was asked for"


def spared(repo: Repo, change: Change, footprint: Footprint, task: Task) -> dict[int, str]:
    """Why each stays, by its place in `footprint.changes`."""
    pairs = enumerate(zip(footprint.segments, footprint.changes, strict=True))
    beyond = {place: segment for place, (segment, hunk) in pairs if hunk.scope == "beyond"}
    if not beyond:
        return {}
    neighbours = read_neighbours(repo, change)
    files = {segment.file for segment in beyond.values()}
    scripts = {f for f in files if f.status == "added" and throwaway_script(f, neighbours)}
    # A script that reproduces the task has all its words, and is still not what it asks for.
    work = {place: segment for place, segment in beyond.items() if segment.file not in scripts}
    reasons = dict(_requested(work, footprint, task))
    for place, segment in beyond.items():
        if local_file(segment.file):
            reasons[place] = "a tool on this machine relies on it; leave it out of the commit"
        elif _would_expose_files(segment):
            reasons[place] = "without it, files that are ignored now might not be"
    going = [segment for place, segment in beyond.items() if place not in reasons]
    loose = _untracked(repo, change, going, scripts)
    return {place: loose[s.file] for place, s in beyond.items() if s.file in loose} | reasons


def _would_expose_files(segment: Segment) -> bool:
    file = segment.file
    if not re.search(r"(?:^|/)\.\w*ignore$", file.path):
        return False
    added, removed = lines_of(file.new.lines, segment.new), lines_of(file.old.lines, segment.old)
    ignores_more = any(line.strip() and not line.startswith(("#", "!")) for line in added)
    is_unread_or_moved = not segment.size or file.status == "renamed"
    return ignores_more or is_unread_or_moved or any(line.startswith("!") for line in removed)


def _requested(
    beyond: dict[int, Segment], footprint: Footprint, task: Task
) -> Iterator[tuple[int, str]]:
    """A second opinion on the labels, by plainer means than those that made them."""
    if task.points_elsewhere or all(hunk.scope != "asked" for hunk in footprint.changes):
        yield from dict.fromkeys(beyond, _UNKNOWN).items()
        return
    labelled = zip(footprint.segments, footprint.changes, strict=True)
    staying = [segment for segment, hunk in labelled if hunk.scope != "beyond"]
    served = {name for segment in staying for name in _names_asked_for(segment, task)}
    staying_words = _words_of(staying)
    requests = [telling_stems(request) for request in task.requests]
    groups: dict[str, list[int]] = {}  # what was put beyond together has one reason
    for place in beyond:
        groups.setdefault(footprint.changes[place].why, []).append(place)
    for places in groups.values():
        segments = [beyond[place] for place in places]
        unserved = {name for s in segments for name in _names_asked_for(s, task)} - served
        words = _words_of(segments)
        if unserved:
            why = f"the task names {min(unserved)}, and no other edit is to it"
        elif any(_serves_alone(request, words, staying_words) for request in requests):
            why = "it matches a request of the task better than all that would stay"
        else:
            continue
        yield from dict.fromkeys(places, why).items()


def _serves_alone(request: set[str], words: set[str], staying_words: set[str]) -> bool:
    matched = len(request & words)
    return matched > len(request & staying_words) and 3 * matched >= len(request)


def _names_asked_for(segment: Segment, task: Task) -> set[str]:
    """Its file and its definition, where the task names them other than to rule them out."""
    file, symbol = segment.file, segment.symbol
    names = {file.path.rpartition("/")[2]} if task.names_file(file.path) else set()
    for around in segment.side.enclosing(symbol)[:1]:
        is_plain_word = around.name.isalpha() and around.name.islower()
        is_quoted = f"`{around.name}" in task.text or f"{around.name}(" in task.text
        if around.name in task.names and (is_quoted or not is_plain_word):
            names.add(around.name)
    return {name for name in names if task.asks_for(re.escape(name.lower()))}


def _words_of(segments: Iterable[Segment]) -> set[str]:
    lines: list[str] = []
    for segment in segments:
        file = segment.file
        lines += [file.path, segment.symbol.qualified if segment.symbol else ""]
        lines += lines_of(file.new.lines, segment.new) + lines_of(file.old.lines, segment.old)
    return telling_stems("\n".join(lines))


def _untracked(
    repo: Repo, change: Change, going: list[Segment], scripts: set[ChangedFile]
) -> dict[ChangedFile, str]:
    """Those that stay. A file that was only moved still has its copy in git."""
    paths = set(nul_separated(repo.git("ls-files", "-z", "--others", "--exclude-standard")))
    files = {s.file for s in going if s.file.path in paths and s.file.status != "renamed"} - scripts
    reasons = {file: _NOT_CODE for file in files if not _is_code(file)}
    loose = files - reasons.keys()
    if change.base.task_title:  # the change starts at the task, so all this was written under it
        return reasons
    while tied := _tied(loose, [s for s in going if s.file not in loose and s.file not in reasons]):
        loose -= tied
    return reasons | dict.fromkeys(loose, _UNTIED)


def _is_code(file: ChangedFile) -> bool:
    is_notebook = bool(file.language.source_view)  # it holds results and notes as well
    return language_of(file.path) is not None and not is_notebook


def _tied(loose: set[ChangedFile], going: list[Segment]) -> set[ChangedFile]:
    """Those that code which goes uses, or that use what it defines."""
    if not loose:
        return set()
    defined = {s.symbol.name for s in going if s.symbol and s.symbol.start in s.new}
    seen = [mentions_in(s.file.new, s.new) for s in going if s.new and s.file.new.parsed]
    modules = {name for references in seen for name in references.files}
    names = {name for references in seen for name in references.names}
    tied = set()
    for file in loose:
        own = {symbol.name for symbol in file.new.symbols if symbol.parent < 0}
        by_sight = not file.language.names_need_import
        is_used = module_name(file.path) in modules or (by_sight and own & names)
        uses = mentions_in(file.new, file.added_lines)
        if is_used or defined & ((uses.names if by_sight else uses.imported) - own):
            tied.add(file)
    return tied
