"""A left-over reproduction script, backup copy, log or summary note.

Finds new files that served the work and are no part of its result:

- scripts such as `reproduce_bug.py` or `debug_parser.js`, a `test_fix.py` at the root of a
  project whose tests live elsewhere, and the sample files that only they use;
- copies such as `app.py.bak`, `app_old.py` or `app copy.py`;
- logs and captured output;
- notes about the work, such as `FIX_SUMMARY.md`.

## Why it hurts

Nothing runs these files and nobody keeps them up, yet every later reader has to work out that they
do not matter. A check that lives in a script protects nothing; as a test, it would.

## Example

For "fix the crash on an empty header", bad:

    M src/headers.py
    A reproduce_crash.py
    A FIX_SUMMARY.md

Good, with the summary in the commit message:

    M src/headers.py
    M tests/test_headers.py

## When it stays quiet

- The task asks for the file, by name or by kind ("add a script that reproduces it"). An issue's
  "steps to reproduce" ask for nothing.
- Another changed file imports or names it.
- It is a fixture, an example or a vendored file, or a test among the project's other tests.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.lean.facts import Facts
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.segments import lines_of
from forge_analyzers.path_parts import stem_of
from forge_analyzers.paths import TEST_FOLDERS, Kind, kind_of
from forge_analyzers.task.reading.task import wants
from forge_analyzers.task.reading.wishes import Wish
from forge_analyzers.text import listed
from forge_analyzers.words import identifiers

NEEDS_TASK = False


class _Sort(NamedTuple):
    noun: str
    wish: Wish
    next_step: str


_SCRIPT = _Sort(
    "throwaway script",
    Wish.SCRIPT,
    "delete, or turn what is checked into a test beside the others",
)
_COPY = _Sort(
    "backup copy",
    Wish.BACKUP,
    "delete; git keeps the old version",
)
_LOG = _Sort(
    "log",
    Wish.LOG_FILE,
    "delete, or add to .gitignore",
)
_NOTE = _Sort(
    "summary note",
    Wish.NOTE,
    "delete, and put what matters in the commit message",
)

_KEPT_FOLDER = r"(?:^|/)_*(?:fixtures?|testdata|test[_-]data|examples?|samples?|resources)_*/"
_BACKUP_ENDING = r"\.(?:bak\d?|backup|orig|rej|old|save|sw[op]|tmp)$|\.(?:bak|orig)\.\w+$|~$"
_COPY_MARK = r"(?:[_.-](?:old|orig|original|bak|fixed)|(?: -)? copy(?: \d)?| \(\d\))$"
# `db_backup.py` may well make backups, so these count only when the text repeats the original's.
_DOUBTFUL_COPY_MARK = r"[_.-](?:backup|copy|new|v2|tmp|temp)$"
_LOG_NAME = r"\.log(?:\.\d)?$|^nohup\.out$"
_OUTPUT_NAME = r"(?:^|[_-])(?:out|output|results?|log|debug|tmp|temp)\d?\.(?:txt|out)$"
_NOTE_NAME = (
    r"(?:^|_)(?:summary|findings|investigation|solution|changes_made|scratch|scratchpad)$"
    r"|^(?:(?:bug_?)?fix(?:es)?|implementation|debug(?:ging)?|refactor(?:ing)?|verification)"
    r"_(?:notes|report|plan|complete|details|explanation|applied|analysis)$"
)
_REPRO_NAME = (
    r"^(?:test_|bug_|minimal_)?repro(?:duce|ducer|duction)?\d*(?:_|$)|_repro(?:duce)?$"
    r"|^(?:replicate|debug|verify|simulate)_(?:the_)?(?:issue|bug|fix)(?:_|\d|$)"
)
_ROOT_SCRIPT_NAME = (
    r"^(?:debug|simulate|replicate|investigate|scratch|tmp|temp|try)_\w|^(?:scratch|tmp|temp)\d*$"
    r"|^(?:quick|simple|manual|final)_(?:test|check)|^untitled"
    r"|^(?:test|check|demo|validate)_(?:\w*_)?(?:fix|bug|issue)(?:_?\d+)?$"
)
_FILE_NAME = r"[\w.-]+"
_MAX_NAME = 255


def check(facts: Facts) -> Iterator[Hit]:
    for sort, reasons in _left_over(facts).items():
        first, *others = reasons
        yield Hit(
            first,
            1,
            None,
            f"left-over {sort.noun}" + (f", along with {listed(others)}" if others else ""),
            reasons[first],
            sort.next_step,
            [segment for path in reasons for segment in facts.segments_by_path[path]],
        )


def scratch_paths(facts: Facts) -> set[str]:
    """For the rules that have nothing to add about a file which should go altogether."""
    return {path for reasons in _left_over(facts).values() for path in reasons}


def _left_over(facts: Facts) -> dict[_Sort, dict[str, str]]:
    """For each sort, the reason by path."""
    files = {file.path: file for file in facts.files}
    root_kinds = {
        (kind_of(path), posixpath.splitext(path)[1])
        for path in facts.base.neighbours
        if "/" not in path
    }
    suspects = {
        file.path: found
        for file in facts.files
        if _may_be_scratch(file) and (found := _classify(file, facts, files, root_kinds))
    }
    if not suspects:
        return {}
    wanted = _names_in_use(facts, set(suspects))
    sorts: dict[_Sort, dict[str, str]] = {}
    for path, (sort, reason) in suspects.items():
        if not (_is_wanted(path, wanted, facts) or wants(facts.task, sort.wish)):
            sorts.setdefault(sort, {})[path] = reason
    if scripts := sorts.get(_SCRIPT):
        for path in _samples([files[path] for path in scripts], facts):
            if path not in suspects and not _is_wanted(path, wanted, facts):
                scripts[path] = "only the script uses it"
    return sorts


def _may_be_scratch(file: ChangedFile) -> bool:
    if file.kind == "generated" or re.search(_KEPT_FOLDER, file.path.lower()):
        return False
    set_aside = file.old_path and file.path.startswith(file.old_path)
    return file.status == "added" or bool(set_aside)


def _classify(
    file: ChangedFile,
    facts: Facts,
    files: dict[str, ChangedFile],
    root_kinds: set[tuple[Kind, str]],
) -> tuple[_Sort, str] | None:
    folder, name = posixpath.split(file.path)
    stem, ending = posixpath.splitext(name[-_MAX_NAME:])
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[-. ]", "_", stem).lower()
    among_tests = bool(folder) and kind_of(f"{folder}/_") == "test"
    if mark := re.search(_BACKUP_ENDING, name):
        if among_tests and file.path.removesuffix(mark[0]) not in facts.base.neighbours:
            return None
        return _COPY, f"editors and tools give the ending {mark[0]} to their copies"
    if original := _original(file, facts, files):
        return _COPY, f"it is named as a copy of {original}"
    if among_tests:
        return None
    if re.search(_LOG_NAME, name) or (not folder and re.search(_OUTPUT_NAME, name.lower())):
        return _LOG, "it is named as a program's output"
    if ending.lower() in (".md", ".txt", ".rst"):
        # A book's table of contents is SUMMARY.md, and its pages may be called anything.
        stands_out = not folder or (stem.isupper() and "_" in words)
        is_note = stands_out and re.search(_NOTE_NAME, words)
        return (_NOTE, "it is named as an account of the work") if is_note else None
    beside_its_subject = file.language.finds_tests == "by name" and file.kind == "test"
    if not file.new.parsed or beside_its_subject:
        return None
    if re.search(_REPRO_NAME, words) or (not folder and re.search(_ROOT_SCRIPT_NAME, words)):
        return _SCRIPT, "it is named as a one-off check, and no other changed file uses it"
    if not folder and _is_stray_test(file, ending, facts, root_kinds):
        return _SCRIPT, "it is a test at the root, where the project keeps no others"
    return None


def _original(file: ChangedFile, facts: Facts, files: dict[str, ChangedFile]) -> str | None:
    stem, ending = posixpath.splitext(file.path)
    original = re.sub(_COPY_MARK, "", stem) + ending
    if original != file.path and original in facts.base.neighbours and file.kind != "test":
        return original
    changed = files.get(re.sub(f"{_COPY_MARK}|{_DOUBTFUL_COPY_MARK}", "", stem) + ending)
    if changed is None or changed is file:
        return None
    before, copy = set(changed.old.lines), set(file.new.lines)
    return changed.path if len(before & copy) > 0.7 * len(before | copy) else None


def _is_stray_test(
    file: ChangedFile, ending: str, facts: Facts, root_kinds: set[tuple[Kind, str]]
) -> bool:
    stem = stem_of(file.path)
    if (
        file.kind != "test"
        or stem in file.language.test_support_files
        or ("test", ending) in root_kinds
    ):
        return False
    if file.language.is_shell or not facts.base.neighbours:  # test.sh runs the suite
        return False
    if ".test." in file.path or ".spec." in file.path:
        return ("source", ending) not in root_kinds and bool(TEST_FOLDERS & facts.base.neighbours)
    has_subject = stem.removeprefix("test_") + ending in facts.base.neighbours
    return bool(TEST_FOLDERS & facts.base.neighbours) or (_is_run_by_hand(file) and not has_subject)


def _is_run_by_hand(file: ChangedFile) -> bool:
    language = file.language
    prints = any(call.callee in language.print_calls for call in file.after.calls)
    return prints or any(language.main_guard.has_any(b.condition) for b in file.after.branches)


def _names_in_use(facts: Facts, suspects: set[str]) -> set[str]:
    """File names that the rest of the change writes, and the modules that it imports."""
    names: set[str] = set()
    for segment in facts.segments:
        file = segment.file
        if file.path in suspects or file.path.endswith("ignore"):
            continue
        if file.status == "added" and _is_outside_project(file.path, facts):
            continue
        for number, line in zip(segment.new, lines_of(file.new.code, segment.new), strict=False):
            written = re.findall(_FILE_NAME, line)
            names.update(name for name in written if "." in name)
            if number in file.new.import_lines:
                names.update(written, identifiers(line))
    return names


def _is_wanted(path: str, wanted: set[str], facts: Facts) -> bool:
    name = posixpath.basename(path)
    if {name, posixpath.splitext(name)[0]} & wanted:
        return True
    task = facts.task
    return task is not None and task.names_file(path) and task.asks_for(re.escape(name.lower()))


def _is_outside_project(path: str, facts: Facts) -> bool:
    """At the root, or in a top-level folder that the base does not have."""
    top = path.partition("/")[0]
    return (
        bool(facts.base.neighbours) and top not in facts.base.neighbours and top not in TEST_FOLDERS
    )


def _samples(scripts: list[ChangedFile], facts: Facts) -> list[str]:
    """New files outside the project's folders that a script names, and nothing else does."""
    named = {name for script in scripts for name in identifiers("\n".join(script.new.code))}
    named -= {
        name
        for file in facts.files
        if file.status != "added" or not _is_outside_project(file.path, facts)
        for hunk in file.hunks
        for name in identifiers("\n".join(hunk.added))
    }
    candidates = {
        file.path: file.path.partition("/")[0].partition(".")[0]
        for file in facts.files
        if file.status == "added" and _is_outside_project(file.path, facts)
    }
    asked = set(identifiers(" ".join(facts.task.requests))) if facts.task else set()
    return [path for path, top in candidates.items() if top in named and top not in asked]
