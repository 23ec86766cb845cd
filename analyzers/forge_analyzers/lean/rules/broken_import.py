"""A name or a file that was removed or renamed, and that another file still imports.

That file no longer loads, and often no test loads it. For "rename format_money":

    text.py   def format_money  ->  def format_cents
    till.py   from .text import format_money    <- not updated

A file that may have the name in another way, as by `import *`, is left alone.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import cast

from forge_analyzers.base.names import folder_of, stem_of
from forge_analyzers.base.text import clip, identifiers, listed
from forge_analyzers.code.languages import extensions_of, family_of
from forge_analyzers.code.languages.resolvers import Catalog, Target, resolver_for
from forge_analyzers.code.paths import is_fixture, module_name
from forge_analyzers.code.syntax.outline import CALLABLE, Import, Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit

_MAX_USERS = 100  # each has to be parsed


class _Tree:
    """The files as the change leaves them, with as much of a `Catalog` as resolving needs."""

    def __init__(self, parsed: ParsedChange, words: set[str], family: str) -> None:
        self._base, changed = parsed.base, {each.path for each in parsed.stats.paths}
        self.gone = [f.old_path or f.path for f in parsed.files if f.is_gone]
        self.inventory = dict.fromkeys(sorted({*parsed.base.paths, *changed} - {*self.gone}))
        self.families = {family: [path for path in self.inventory if family_of(path) == family]}
        self.sources = {f.path: f.new for f in parsed.files if f.path in self.inventory}
        pattern = f"(^|[^A-Za-z0-9_])({'|'.join(map(re.escape, words))})([^A-Za-z0-9_]|$)"
        lines = parsed.base.lines_matching(pattern, extensions_of(family))
        lines.sort(key=lambda found: "import" not in found[1])
        users = dict.fromkeys(path for path, _ in lines if path not in {*changed, *self.gone})
        self.sources |= parsed.base.sources([*users][:_MAX_USERS])

    def texts(self, paths: list[str]) -> dict[str, str]:
        changed = {p: "\n".join(self.sources[p].lines) for p in paths if p in self.sources}
        return dict.fromkeys(paths, "") | dict(self._base.texts(paths)) | changed

    def units(self, path: str) -> list[Symbol]:
        return self.sources[path].symbols

    def offers(self, target: Target) -> bool:
        if target.path not in self.sources:
            self.sources |= self._base.sources([target.path])
        return _may_have(self.sources.get(target.path, Source("")), target.name)


def check(parsed: ParsedChange) -> Iterator[Hit]:
    # A file that git is told to ignore may well be there still.
    untracks = any(f.path.endswith(".gitignore") and f.added_lines for f in parsed.files)
    lost: dict[str, dict[str, Source]] = {}
    words: dict[str, set[str]] = {}
    for file in parsed.files:
        path = file.old_path or file.path
        names = {name for name in file.lost_names if not _may_have(file.new, name)}
        if (family := family_of(path)) and (not untracks if file.is_gone else names):
            lost.setdefault(family, {})[path] = file.old
            by_file = {module_name(path)} if file.is_gone or "default" in names else set()
            words.setdefault(family, set()).update(names - {"default"}, by_file)
    for family, before in lost.items():
        found = [*_broken(_Tree(parsed, words[family], family), family, before)]
        if found:
            path, line, _, text = found[0]
            names_lost = listed([*dict.fromkeys(each[2] for each in found)])
            users = listed([*dict.fromkeys(each[0] for each in found)])
            message = f"{names_lost}: gone, and still imported by {users}"
            yield Hit(path, line, None, message, text, "update what imports it, or restore it")


def _broken(
    tree: _Tree, family: str, before: dict[str, Source]
) -> Iterator[tuple[str, int, str, str]]:
    """The path and line of each import, what it lacks, and its text."""
    catalog = cast(Catalog, tree)
    resolvers = [resolver_for(catalog, family, gone) for gone in (tree.gone, [])]
    users = {path: s for path, s in tree.sources.items() if s.language.family == family}

    def targets(path: str, entry: Import, is_now: bool) -> list[Target]:
        files = users if is_now else before
        if any(source.package for source in before.values()):
            packages = ((p, s.package) for p, s in files.items())
            return [Target(p, entry.name) for p, package in packages if package == entry.module]
        # As in `#include "a.h"` and `require_relative "a"`.
        beside = posixpath.normpath(folder_of(path) + entry.module)
        places = (beside, beside + posixpath.splitext(path)[1])
        found = resolvers[is_now].targets(path, entry)
        known = tree.inventory if is_now else before
        return found or [Target(p, "") for p in places if p in known and not entry.alias]

    for path, source in users.items():
        for entry in () if is_fixture(path) else source.imports:
            was = [target for target in targets(path, entry, False) if target.path in before]
            for name in _taken(source, entry, was):
                had = any(_may_have(before[t.path], t.name or name) for t in was)
                now = (Target(t.path, t.name or name) for t in targets(path, entry, True))
                if had and not any(map(tree.offers, now)):
                    lacks = name or entry.name.strip("*") or stem_of(was[0].path)
                    lacks = f"{entry.module}'s default" if lacks == "default" else lacks
                    yield path, entry.start, lacks, clip(source.lines[entry.start - 1], 120)


def _taken(source: Source, entry: Import, targets: list[Target]) -> list[str]:
    """What is looked up in a module that is imported whole. "" stands for the import itself."""
    if all(target.name for target in targets):
        return [""] if targets else []
    owner = f"{re.escape(entry.alias or entry.module.rpartition('/')[2])}|{re.escape(entry.module)}"
    names = re.findall(rf"(?<![\w.])(?:{owner})(?:\.|::)(\w+)", "\n".join(source.bare))
    # A bare word, as in `import redis`, may always have meant a library.
    return [*dict.fromkeys(names)] or ([] if entry.module == entry.alias else [""])


def _may_have(source: Source, name: str) -> bool:
    """Whether the name stands anywhere outside the bodies of its functions."""
    if name in ("", "*") or not source.parsed or source.unread:
        return True
    if any(entry.name == "*" and not source.symbol_at(entry.start) for entry in source.imports):
        return True
    if any(s.name in (name, "__getattr__") or name in s.heading for s in source.symbols):
        return True
    owners = ((source.owner_at(n), line) for n, line in enumerate(source.bare, 1) if name in line)
    return any(name in identifiers(line) for s, line in owners if not s or s.kind not in CALLABLE)
