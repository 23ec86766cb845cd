"""A file or a definition that the task says to change, and that is untouched.

For "cap the fine, and document it in README.md", a change to `fines.py` alone is half of the work.

A request is left alone if it has a condition, or later words may take it back. A definition counts
as changed if something that it uses did. Git hooks skip this, as more commits may follow.
"""

import re
from collections.abc import Iterator

from forge_analyzers.base.text import clip, identifiers
from forge_analyzers.code.languages import extensions_of
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.task.bounds import covers, edits_asked_for

_MAX_USERS = 30  # files; a name in more is not looked for


def check(parsed: ParsedChange) -> Iterator[Hit]:
    assert parsed.task is not None
    changed = [path for each in parsed.stats.paths for path in (each.path, each.old_path) if path]
    for name, sentence in edits_asked_for(parsed.task).items():
        if any(covers(name.lower(), path, "source") for path in changed):
            continue
        is_code = name.isidentifier() and name.lower() not in ("readme", "changelog")
        if place := _definition(name, parsed) if is_code else _file(name, parsed):
            message = f"the task asks for a change to {name}, which is untouched"
            evidence = f'the task says "{clip(sentence, 120)}"'
            yield Hit(*place, None, message, evidence, "make the change, or say why none is needed")


def _file(name: str, parsed: ParsedChange) -> tuple[str, int] | None:
    paths = (path for path in parsed.base.paths if covers(name.lower(), path, "source"))
    files = [path for path in paths if f"/{name.lower()}/" not in f"/{path.lower()}"]
    texts = parsed.base.texts(sorted(files, key=len)[:1])
    # A symlink's text is a path, and an edit through it changes that file.
    return next(((path, 1) for path, text in texts if "\n" in text or " " in text), None)


def _definition(name: str, parsed: ParsedChange) -> tuple[str, int] | None:
    """Where it stands, if there is just one, and the change has nothing to do with it."""
    hosts = {s.name for each in parsed.segments for s in each.side.enclosing(each.symbol)}
    lines = (line for f in parsed.files for h in f.hunks for line in (*h.removed, *h.added))
    if name in hosts or any(name in line for line in lines):
        return None
    endings = [end for file in parsed.files for end in extensions_of(file.language.family)]
    paths = sorted({path for path, _ in parsed.base.lines_matching(re.escape(name), endings)})
    sources = parsed.base.sources(paths if len(paths) <= _MAX_USERS else [])
    found = [(p, source, s) for p, source in sources for s in source.symbols if s.name == name]
    if len(found) != 1:
        return None
    path, source, symbol = found[0]
    return (path, symbol.line) if hosts.isdisjoint(identifiers(source.code_of(symbol))) else None
