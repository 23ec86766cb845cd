"""Scripts that checked the work once, and copies that were made along the way."""

import posixpath
import re

from forge_analyzers.base.names import folder_of, stem_of
from forge_analyzers.code.paths import TEST_FOLDERS, kind_of
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.leftovers.sorts import COPY, SCRIPT, Leftover, ending_of, name_words

_BACKUP_ENDING = r"\.(?:bak\d?|backup|orig|rej|old|save|sw[op]|tmp)$|\.(?:bak|orig)\.\w+$|~$"
_COPY_MARK = r"(?:[_.-](?:old|orig|original|bak|fixed)|(?: -)? copy(?: \d)?| \(\d\))$"
# `db_backup.py` may well make backups, so these count only when the text repeats the original's.
_DOUBTFUL_COPY_MARK = r"[_.-](?:backup|copy|new|v2|tmp|temp)$"
_REPRO_NAME = (
    r"^(?:test_|bug_|minimal_)?repro(?:duce|ducer|duction)?\d*(?:_|$)|_repro(?:duce)?$"
    r"|^(?:replicate|debug|verify|simulate)_(?:the_)?(?:issue|bug|fix)(?:_|\d|$)"
)
_ROOT_SCRIPT_NAME = (
    r"^(?:debug|simulate|replicate|investigate|scratch|tmp|temp|try)_\w|^(?:scratch|tmp|temp)\d*$"
    r"|^(?:quick|simple|manual|final)_(?:test|check)|^untitled"
    r"|^(?:test|check|demo|validate)_(?:\w*_)?(?:fix|bug|issue)(?:_?\d+)?$"
)


def lies_among_tests(path: str) -> bool:
    return "/" in path and kind_of(f"{folder_of(path)}_") == "test"


def backup_copy(
    file: ChangedFile, files: dict[str, ChangedFile], neighbours: frozenset[str]
) -> Leftover | None:
    if mark := re.search(_BACKUP_ENDING, posixpath.basename(file.path)):
        if lies_among_tests(file.path) and file.path.removesuffix(mark[0]) not in neighbours:
            return None
        return Leftover(COPY, f"editors and tools give the ending {mark[0]} to their copies")
    original = _original(file, files, neighbours)
    return Leftover(COPY, f"it is named as a copy of {original}") if original else None


def throwaway_script(file: ChangedFile, neighbours: frozenset[str]) -> Leftover | None:
    beside_its_subject = file.language.tests.finds_tests == "by name" and file.kind == "test"
    if not file.new.parsed or beside_its_subject or lies_among_tests(file.path):
        return None
    words, at_root = name_words(file.path), "/" not in file.path
    if re.search(_REPRO_NAME, words) or (at_root and re.search(_ROOT_SCRIPT_NAME, words)):
        return Leftover(SCRIPT, "it is named as a one-off check, and no other changed file uses it")
    if at_root and _is_stray_test(file, neighbours):
        return Leftover(SCRIPT, "it is a test at the root, where the project keeps no others")
    return None


def _original(
    file: ChangedFile, files: dict[str, ChangedFile], neighbours: frozenset[str]
) -> str | None:
    stem, ending = posixpath.splitext(file.path)
    original = re.sub(_COPY_MARK, "", stem) + ending
    if original != file.path and original in neighbours and file.kind != "test":
        return original
    changed = files.get(re.sub(f"{_COPY_MARK}|{_DOUBTFUL_COPY_MARK}", "", stem) + ending)
    if changed is None or changed is file:
        return None
    before, copy = set(changed.old.lines), set(file.new.lines)
    return changed.path if len(before & copy) > 0.7 * len(before | copy) else None


def _is_stray_test(file: ChangedFile, neighbours: frozenset[str]) -> bool:
    if file.kind != "test":
        return False
    stem, ending = stem_of(file.path), ending_of(file.path)
    root_kinds = {kind_of(p) for p in neighbours if "/" not in p and ending_of(p) == ending}
    if stem in file.language.tests.test_support_files or "test" in root_kinds:
        return False
    if file.language.is_shell or not neighbours:  # test.sh runs the suite
        return False
    if ".test." in file.path or ".spec." in file.path:
        return "source" not in root_kinds and bool(TEST_FOLDERS & neighbours)
    has_subject = file.path.removeprefix("test_") in neighbours
    return bool(TEST_FOLDERS & neighbours) or (_is_run_by_hand(file) and not has_subject)


def _is_run_by_hand(file: ChangedFile) -> bool:
    language = file.language
    prints = any(call.callee in language.idioms.print_calls for call in file.after.calls)
    return prints or any(
        language.idioms.main_guard.has_any(b.condition) for b in file.after.branches
    )
