"""Which files of a change are left over, and why."""

import posixpath
import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from forge_analyzers.base.text import identifiers, listed
from forge_analyzers.code.paths import TEST_FOLDERS
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.leftovers.agent_files import changed_setup, is_setup, local_file
from forge_analyzers.lean.leftovers.captured import captured_output
from forge_analyzers.lean.leftovers.notes import account_of_work
from forge_analyzers.lean.leftovers.scripts import backup_copy, lies_among_tests, throwaway_script
from forge_analyzers.lean.leftovers.sorts import LOCAL, SCRIPT, Leftover, Sort
from forge_analyzers.lean.leftovers.unnamed import unnamed_files
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.repository import BaseTree
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.segments import lines_of
from forge_analyzers.task.task import Task, wants

_KEPT_FOLDER = r"(?:^|/)_*(?:fixtures?|testdata|test[_-]data|examples?|samples?|resources)_*/"
_FILE_NAME = r"[\w.-]+"

# Several rules ask, and the answer may take a search of the repository.
_found: WeakKeyDictionary[BaseTree, dict[str, Leftover]] = WeakKeyDictionary()


def leftovers(parsed: ParsedChange) -> dict[str, Leftover]:
    """By path."""
    if parsed.base not in _found:
        _found[parsed.base] = _find(parsed)
    return _found[parsed.base]


def hits_of(rule: str, parsed: ParsedChange) -> Iterator[Hit]:
    """One for each sort."""
    found, by_sort = leftovers(parsed), dict[Sort, list[str]]()
    for path, leftover in found.items():
        if leftover.sort.rule == rule:
            by_sort.setdefault(leftover.sort, []).append(path)
    for sort, (first, *others) in by_sort.items():
        segments = [s for path in (first, *others) for s in parsed.segments_by_path[path]]
        message = sort.message + (f", along with {listed(others)}" if others else "")
        yield Hit(
            first,
            segments[0].start,
            None,
            message,
            found[first].reason,
            sort.next_step,
            segments,
            certain=rule == "scratch-file",
        )


def _find(parsed: ParsedChange) -> dict[str, Leftover]:
    files = {file.path: file for file in parsed.files}
    judged = filter(_is_judged, parsed.files)
    suspects = {file.path: sort for file in judged if (sort := _classify(file, parsed, files))}
    wanted = _names_in_use(parsed, set(suspects)) if suspects else set()
    found = {
        path: leftover
        for path, leftover in suspects.items()
        # Code that reads `.env` is no reason to commit it.
        if not _is_wanted(path, set() if leftover.sort is LOCAL else wanted, parsed)
        and not _is_wished(leftover, parsed.task)
    }
    scripts = [files[path] for path, leftover in found.items() if leftover.sort is SCRIPT]
    for path in _samples(scripts, parsed) if scripts else ():
        if path not in suspects and not _is_wanted(path, wanted, parsed):
            found[path] = Leftover(SCRIPT, "only the script uses it")
    if parsed.task is None or parsed.task.points_elsewhere:
        return found
    settled = suspects.keys() | found.keys()
    rest = [file for file in parsed.files if file.path not in settled]
    work = [file for file in rest if not is_setup(file.path)]
    unnamed = unnamed_files(parsed, parsed.task, work, [*filter(_is_judged, work)])
    return found | _setup_beside(work, [*filter(_is_judged, rest)], parsed, parsed.task) | unnamed


def _is_judged(file: ChangedFile) -> bool:
    is_kept = file.kind == "generated" or re.search(_KEPT_FOLDER, file.path.lower())
    return file.status != "deleted" and not is_kept


def _classify(
    file: ChangedFile, parsed: ParsedChange, files: dict[str, ChangedFile]
) -> Leftover | None:
    among_tests = lies_among_tests(file.path)
    if not among_tests and (local := local_file(file)):
        return local
    set_aside = file.old_path and file.path.startswith(file.old_path)
    if file.status != "added" and not set_aside:
        return None if among_tests or file.old_path else captured_output(file)
    neighbours = parsed.base.neighbours
    if (copy := backup_copy(file, files, neighbours)) or among_tests:
        return copy
    return (
        captured_output(file)
        or account_of_work(file, neighbours)
        or throwaway_script(file, neighbours)
    )


def _is_wished(leftover: Leftover, task: Task | None) -> bool:
    return leftover.sort.wish is not None and wants(task, leftover.sort.wish)


def _setup_beside(
    work: list[ChangedFile], files: list[ChangedFile], parsed: ParsedChange, task: Task
) -> dict[str, Leftover]:
    """Beside documents alone it is likely the point, and a first commit brings everything."""
    is_first = all(file.status == "added" for file in parsed.files) and not parsed.base.neighbours
    if is_first or all(file.kind not in ("source", "test") for file in work):
        return {}
    return {
        file.path: leftover
        for file in files
        if (leftover := changed_setup(file))
        and not (_is_wished(leftover, task) or _mentions_its_tool(task, file.path))
    }


def _mentions_its_tool(task: Task, path: str) -> bool:
    """As "add the MCP server" does of `.mcp.json`."""
    tools = [part.split(".")[1] for part in path.lower().split("/") if part.startswith(".")]
    said = {name.lower() for name in task.names}
    return task.names_file(path) or not said.isdisjoint(set(tools) - {"github"})


def _names_in_use(parsed: ParsedChange, suspects: set[str]) -> set[str]:
    """File names that the rest of the change writes, and the modules that it imports."""
    names: set[str] = set()
    for segment in parsed.segments:
        file = segment.file
        if file.path in suspects or file.path.endswith("ignore"):
            continue
        if file.status == "added" and _is_outside_project(file.path, parsed):
            continue
        for number, line in zip(segment.new, lines_of(file.new.code, segment.new), strict=False):
            written = re.findall(_FILE_NAME, line)
            names.update(name for name in written if "." in name)
            if number in file.new.import_lines:
                names.update(written, identifiers(line))
    return names


def _is_wanted(path: str, wanted: set[str], parsed: ParsedChange) -> bool:
    name = posixpath.basename(path)
    if {name, posixpath.splitext(name)[0]} & wanted:
        return True
    task = parsed.task
    return task is not None and task.names_file(path) and task.asks_for(re.escape(name.lower()))


def _is_outside_project(path: str, parsed: ParsedChange) -> bool:
    """At the root, or in a top-level folder that the base does not have."""
    top = path.partition("/")[0]
    return (
        bool(parsed.base.neighbours)
        and top not in parsed.base.neighbours
        and top not in TEST_FOLDERS
    )


def _samples(scripts: list[ChangedFile], parsed: ParsedChange) -> list[str]:
    """New files outside the project's folders that a script names, and nothing else does."""
    named = {name for script in scripts for name in identifiers("\n".join(script.new.code))}
    named -= {
        name
        for file in parsed.files
        if file.status != "added" or not _is_outside_project(file.path, parsed)
        for hunk in file.hunks
        for name in identifiers("\n".join(hunk.added))
    }
    candidates = {
        file.path: file.path.partition("/")[0].partition(".")[0]
        for file in parsed.files
        if file.status == "added" and _is_outside_project(file.path, parsed)
    }
    asked = set(identifiers(" ".join(parsed.task.requests))) if parsed.task else set()
    return [path for path, top in candidates.items() if top in named and top not in asked]
