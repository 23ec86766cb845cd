"""The files of the whole repository, changed or not, that use what a trim would remove."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator

from forge_analyzers.actions.trim.mentions import mentions_in, module_words
from forge_analyzers.actions.trim.missing import Missing, Trimmed, missing_from
from forge_analyzers.base.text import start_of_file
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of, module_name
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.git.files import files_with
from forge_analyzers.git.repo import Repo, nul_separated
from forge_analyzers.lean.saved_reports import START_BYTES, is_saved_report

_MAX_BYTES = 16 * 1024 * 1024
_ONLY_LISTS_FILES = ("ignore", ".patch", ".diff", ".log")


class Users:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._searched: set[str] = set()
        self._sources: dict[str, Source] = {}
        # `git grep` cannot see into UTF-16, which it takes for binary.
        rows = nul_separated(repo.git("ls-files", "-zco", "--exclude-standard", "--eol"))
        binary = (row.partition("\t")[2] for row in rows if " w/-text" in row)
        self._texts = {p: self._read(p) for p in binary if "\0" not in self._read(p, 64)}

    def needed(self, files: list[Trimmed]) -> Iterator[tuple[int, str]]:
        """The segments that stay, and why."""
        lost = [m for file in files if file.taken for m in missing_from(file, "new") if not m.host]
        names = {missing.name for missing in lost} - self._searched
        self._searched |= names
        self._texts |= {path: self._read(path) for path in files_with(self.repo, names, "-aw")}
        trimmed = {file.file.path: file.source for file in files if file.taken}
        texts = self._texts | {path: "\n".join(left.lines) for path, left in trimmed.items()}
        for missing in lost:
            for path, text in texts.items():
                if missing.name not in text or _uses_nothing(path, text):
                    continue
                source = trimmed.get(path) or self._source(path)
                if uses(path, source, range(1, len(source.code) + 1), missing):
                    yield from ((s.number, f"{path} uses {missing.name}") for s in missing.segments)
                    break

    def _read(self, path: str, limit: int = _MAX_BYTES) -> str:
        return start_of_file(os.path.join(self.repo.root, path), limit)

    def _source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = source_of(path, self._texts[path])
        return self._sources[path]


def source_of(path: str, text: str) -> Source:
    try:
        return Source(text, language_of(path))
    except Unparsed:
        return Source(text)


def _uses_nothing(path: str, text: str) -> bool:
    is_report = not language_of(path) and is_saved_report(path, text[:START_BYTES])
    return is_report or "\0" in text or path.endswith(_ONLY_LISTS_FILES)


def uses(path: str, source: Source, numbers: Collection[int], lost: Missing) -> bool:
    """Whether those lines may mean what is lost.

    Code of the same family is read by its syntax; strings and other files by their words.
    """
    home, language, name = lost.home.file, language_of(path), lost.name
    is_kin = source.parsed and language is not None and language.family == home.language.family
    lines = [n for n in numbers if n <= len(source.code) and name in source.code[n - 1]]
    if not lines:
        return False
    seen, here = mentions_in(source, lines if is_kin else ()), path == home.path
    code = "\n".join(source.code[n - 1] for n in lines)
    outside_strings = "\n".join(source.bare[n - 1] for n in lines if is_kin)
    word = re.compile(rf"\b{re.escape(name)}\b")
    is_spelled = len(word.findall(code)) > len(word.findall(outside_strings))
    is_spelled = is_spelled and kind_of(path) != "docs"
    if lost.reach == "file":
        file_name = name + (posixpath.splitext(home.path)[1] if home.new.parsed else "")
        is_named = re.search(rf"(?<![\w.-]){re.escape(file_name)}(?![\w-]|\.\w)", code)
        is_module = name != file_name and (name in seen.files or is_spelled)
        return not here and (is_module or bool(is_named))
    if lost.reach == "member":
        return is_spelled or name in seen.names
    if here:
        return name in seen.free
    if lost.reach == "import":  # passed on, as by `__init__.py`
        modules = [module_words(entry.module) for entry in source.imports]
        return name in seen.imported and any(not m or module_name(home.path) in m for m in modules)
    has_namesake = any(symbol.name == name and symbol.parent < 0 for symbol in source.symbols)
    by_sight = not home.language.names_need_import and name in seen.names and not has_namesake
    if home.status == "added" and not lost.home.staying:  # any other user names the file too
        return by_sight
    return by_sight or name in seen.imported or (is_spelled and not has_namesake)
