"""A new file that nothing has a use for."""

import posixpath
import re
from functools import cached_property

from forge_analyzers.base.names import Names, folder_of, folders_above, stem_of
from forge_analyzers.base.text import stems
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.languages.manifests import is_manifest
from forge_analyzers.code.languages.roles import role_of
from forge_analyzers.code.paths import kind_of, module_name
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.leftovers.notes import PROSE_ENDINGS, USUAL_DOCUMENTS
from forge_analyzers.lean.leftovers.sorts import UNNAMED, Leftover, ending_of, name_words
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.task.task import Task
from forge_analyzers.task.wishes import Wish

# Any other ending may be that of some tool's settings, which the tool finds by itself.
_DATA = Names(
    "csv tsv jsonl ndjson sql db sqlite sqlite3 pkl xlsx har patch diff zip tgz gz pdf html css"
    " png jpg jpeg gif webp mp4 mov"
)
_DATA_NAME = (
    r"(?:^|_)(?:out|output|results?|responses?|dump|data|debug|tmp|temp|test|sample|report)\d*$"
)
_FOUND_BY_TOOLS = Names("docs doc *.xcassets *.xcodeproj *.lproj res bench* fuzz .*")
_SAYS_NOTHING = {"src", "lib", "app", "test", "run", "fix", "add", "new", "the", "to", "for", "in"}
_MAX_NEW_FILES = 20  # more are a scaffold or an import, which brings parts for later
_MAX_SUSPECTS = 6  # each costs a search of the repository
_SIBLINGS_TRIED = 3


def unnamed_files(
    parsed: ParsedChange, task: Task, work: list[ChangedFile], judged: list[ChangedFile]
) -> dict[str, Leftover]:
    """Those of `judged` that stand beside the rest of `work`."""
    suspects = [file for file in judged if _needs_a_user(file, task)]
    suspects = [file for file in suspects if not parsed.frameworks.loads_file(file.path)]
    is_scaffold = sum(file.status == "added" for file in work) > _MAX_NEW_FILES
    if not suspects or is_scaffold or not parsed.base.neighbours:
        return {}
    suspects = [file for file in suspects if not _is_in_a_requested_folder(file, task, parsed)]
    change = _Change(task, work)
    suspects = [file for file in suspects if not change.names(file)]
    rest = [file for file in work if file not in suspects]
    suspects = [file for file in suspects if change.is_less_asked(file, rest)]
    if len(suspects) > _MAX_SUSPECTS:
        return {}
    reasons = {file.path: _why_unused(file, parsed) for file in suspects}
    return {path: Leftover(UNNAMED, reason) for path, reason in reasons.items() if reason}


def _needs_a_user(file: ChangedFile, task: Task) -> bool:
    path, ending = file.path, ending_of(file.path)
    if (
        file.status != "added"
        or file.kind in ("test", "lock")
        or not (file.hunks or file.kind == "binary")
    ):
        return False
    if _FOUND_BY_TOOLS.has_any(path.split("/")) or kind_of(f"{folder_of(path)}_") == "test":
        return False
    if is_manifest(path) or task.names_file(path):
        return False
    if ending in PROSE_ENDINGS:
        is_usual = name_words(path) in USUAL_DOCUMENTS or file.kind != "docs"
        return not (is_usual or task.wants(Wish.DOCS) or task.wants(Wish.NOTE))
    if not task.words.keys().isdisjoint(set(stems(path.rpartition(".")[0])) - _SAYS_NOTHING):
        return False
    if language_of(path):
        return file.kind == "source" and not _is_found_by_itself(file, task)
    return ending in _DATA or (ending == "json" and "/" not in path)


def _is_in_a_requested_folder(file: ChangedFile, task: Task, parsed: ParsedChange) -> bool:
    """The task names it, and it is new. To name `src/` asks for no file in particular."""
    folder = folder_of(file.path)
    return folder.lower() in task.paths and folder[:-1] not in parsed.base.neighbours


def _is_found_by_itself(file: ChangedFile, task: Task) -> bool:
    language, symbols = file.language, file.new.symbols
    if (
        not file.new.parsed
        or file.path in language.definitions.declaration_files
        or file.holds_tests
    ):
        return True
    if task.wants(Wish.SCRIPT) or any(
        symbol.name in task.names for symbol in symbols if len(symbol.name) > 4
    ):
        return True
    if language.modules.names_need_import or language.is_shell:
        return False
    # The build takes in every such file, so what it registers or extends takes effect.
    return not symbols or any(
        symbol.name in language.definitions.entry_points
        or symbol.kind == "extension"
        or role_of(language, symbol, None)
        for symbol in symbols
        if symbol.parent < 0
    )


class _Change:
    def __init__(self, task: Task, files: list[ChangedFile]) -> None:
        self._task, self._files = task, files

    def names(self, file: ChangedFile) -> bool:
        """By its name or its folder's, however those are cased, or by what it defines."""
        names = {module_name(file.path).partition(".")[0]}
        if not (file.language.modules.names_need_import or file.language.is_shell):
            names |= {symbol.name for symbol in file.new.symbols if symbol.parent < 0}
        wanted = {_plain(name) for name in names}
        if (folder := folder_of(file.path)) and not language_of(file.path):
            wanted.add(_plain(posixpath.basename(folder[:-1])))
        return any(wanted & words for path, words in self._words.items() if path != file.path)

    def is_less_asked(self, file: ChangedFile, rest: list[ChangedFile]) -> bool:
        """Where the task matches nothing better, the file may be what it asks for."""
        best = max(map(self._shared_words, rest), default=0)
        repeats_the_task = ending_of(file.path) in PROSE_ENDINGS
        return best > 0 if repeats_the_task else best > self._shared_words(file)

    def _shared_words(self, file: ChangedFile) -> int:
        lines = [file.path, *(line for hunk in file.hunks for line in hunk.added + hunk.removed)]
        return len(self._task.words.keys() & set(stems("\n".join(lines))))

    @cached_property
    def _words(self) -> dict[str, set[str]]:
        return {
            file.path: set(map(_plain, set(re.findall(r"[\w-]+", "\n".join(file.new.lines)))))
            for file in self._files
            if not file.path.endswith("ignore")
        }


def _why_unused(file: ChangedFile, parsed: ParsedChange) -> str | None:
    path, base = file.path, parsed.base
    users = _users(path, parsed)
    if "/" not in path and not language_of(path) and users:
        code = [user for user in users if language_of(user) and kind_of(user) == "source"]
        is_data = ending_of(path) in ("json", "db", "sqlite", "sqlite3", "csv", "jsonl")
        if code and is_data:
            return f"{code[0]} names it, but has run without it, so a run may have written it"
    if users or _may_be_settings(file):
        return None
    folder = folder_of(path)
    if folder and folder[:-1] not in base.neighbours:
        homes = [above for above in folders_above(path)[1:-1] if above[:-1] in base.neighbours]
        if homes or _matching(_quoted(folder.partition("/")[0]), parsed):
            return None  # what holds or names its new folder may well read all that is in it
    if _folder_has_such_files(file, parsed):
        return None
    return "neither the task nor any other file names it, and no framework finds it"


def _may_be_settings(file: ChangedFile) -> bool:
    """Any tool may have a JSON file at the root, but it holds an object and has the tool's name."""
    if ending_of(file.path) != "json":
        return False
    is_list = "".join(file.new.lines[:3]).lstrip().startswith("[")
    return not (is_list or re.search(_DATA_NAME, name_words(file.path)))


def _folder_has_such_files(file: ChangedFile, parsed: ParsedChange) -> bool:
    """Where others of its sort are found without being named, it will be too."""
    folder, ending = folder_of(file.path), ending_of(file.path)
    beside = [path for path in parsed.base.neighbours if folder_of(path) == folder]
    if not folder:  # the root holds all sorts, so there it takes a likeness of names
        kin = f"_{name_words(file.path).rpartition('_')[2]}"
        return any(ending_of(p) == ending and name_words(p).endswith(kin) for p in beside)
    if not language_of(file.path):
        is_asset = file.kind == "binary" and not any(map(language_of, beside))
        return is_asset or any(ending_of(path) == ending for path in beside)
    siblings = sorted(
        path
        for path in beside
        if language_of(path) and kind_of(path) == "source" and module_name(path) == stem_of(path)
    )
    siblings = [path for path in siblings if not parsed.frameworks.loads_file(path)]
    if not file.language.modules.names_need_import and not file.language.is_shell:
        return bool(siblings)  # its definitions are `unrequested-abstraction`'s to judge
    return any(not _users(path, parsed) for path in siblings[:_SIBLINGS_TRIED])


def _users(path: str, parsed: ParsedChange) -> list[str]:
    """The base's files that write its name, or its stem as an import or a setting would."""
    stem = _literal(stem_of(path))
    pattern = _literal(posixpath.basename(path))
    if language_of(path):
        pattern += (
            f"""|[/.'"]{stem}['": ]|(import|from|mod) {stem}([ ;,.]|$)|import .* {stem}(,|$)"""
        )
    return [user for user in _matching(pattern, parsed) if user != path]


def _matching(pattern: str, parsed: ParsedChange) -> list[str]:
    paths = dict.fromkeys(path for path, _ in parsed.base.lines_matching(pattern, [""]))
    return [path for path in paths if not path.endswith("ignore")]


def _quoted(folder: str) -> str:
    return f"""['"/ ]{_literal(folder)}['"/]"""


def _literal(text: str) -> str:
    """A pattern for the text that Perl and POSIX read alike. A rare mark matches any."""
    return re.sub(r"[^\w.-]", "\0", text).replace(".", "[.]").replace("\0", ".")


def _plain(name: str) -> str:
    return name.replace("_", "").replace("-", "").lower()
