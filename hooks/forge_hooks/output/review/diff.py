"""The page's list of files, and its diff by scope."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from forge_analyzers.actions.review.excerpts import Excerpt, Line
from forge_analyzers.base.text import count
from forge_analyzers.lean.report import Footprint, Scope
from forge_hooks.output.footprint import lines_by_file
from forge_hooks.output.review.tags import Html, join, prose, tag

_MAX_FILES = 25
_MAX_CHARACTERS = 250_000  # of markup
_MEANINGS: dict[Scope, str] = {
    "beyond": "Not accounted for by the task",
    "asked": "What the task asks for",
    "needed": "In support of what was asked",
}
_LINES = {"+": "ins", "-": "del", " ": "div"}


def files(footprint: Footprint) -> Html:
    scopes = lines_by_file(footprint)
    ranks = {path: rank for rank, path in enumerate(scopes)}
    paths = sorted(footprint.stats.paths, key=lambda file: ranks.get(file.path, len(ranks)))
    most = max((lines.total() for lines in scopes.values()), default=1)
    rows = []
    for file in paths[:_MAX_FILES]:
        size = join(tag("ins", f"+{file.added or 0:,}"), " ", tag("del", f"-{file.removed or 0:,}"))
        rows.append(
            tag(
                "li",
                _path(file.path),
                tag("span.kind", "ignored" if file.ignored else file.kind),
                _bar(scopes.get(file.path, Counter()), most),
                tag("span.size", None if file.added is None else size),
            )
        )
    if rest := paths[_MAX_FILES:]:
        rows.append(tag("li.more", f"and {count(len(rest), 'more file')}"))
    total = sum(scopes.values(), Counter[Scope]())
    legend = [tag("span", _mark(s), f" {count(total[s], 'line')}") for s in _MEANINGS if total[s]]
    return join(tag("p.legend", *legend) if legend else None, tag("ul.card.files", *rows))


def diff(excerpts: Iterator[Excerpt]) -> Html:
    shown: list[tuple[Excerpt, Html]] = []
    room, cut = _MAX_CHARACTERS, None
    for excerpt in excerpts:
        body = join(*map(_line, excerpt.lines))
        room -= (
            len(body.encode("ascii", "xmlcharrefreplace"))
            + len(excerpt.path)
            + len(excerpt.why or "")
            + 300
        )
        if room < 0 and shown:
            rest = f"from {excerpt.path} on" + (
                f", among the {excerpt.scope}" if excerpt.scope else ""
            )
            cut = tag("p.note", f"The diff is too long for one page. Hunks are left out {rest}.")
            break
        shown.append((excerpt, body))
    parts = []
    for scope, group in groupby(shown, lambda pair: pair[0].scope):
        heading = tag("h3", _mark(scope), tag("span", _MEANINGS[scope])) if scope else None
        cards = (_file([*hunks]) for _, hunks in groupby(group, lambda pair: pair[0].path))
        parts.append(tag(f"div.scope.{scope or 'unlabelled'}", heading, *cards))
    return join(*parts, cut)


def _file(hunks: list[tuple[Excerpt, Html]]) -> Html:
    first = hunks[0][0]
    status = None if first.status == "modified" else tag("span.kind", first.status)
    head = tag("summary", _path(first.path), status, _mark(first.scope) if first.scope else None)
    return tag("details.card.file", head, *_hunks(hunks), open="")


def _hunks(hunks: Iterable[tuple[Excerpt, Html]]) -> Iterator[Html]:
    """A reason is given once for the hunks in a row that share it."""
    why, reached = None, None
    for excerpt, body in hunks:
        numbers = [line.new for line in excerpt.lines if line.new]
        follows = reached is not None and numbers[:1] == [reached + 1]
        if not follows or excerpt.why != why:
            name = tag("b", excerpt.symbol) if excerpt.symbol else None
            reason = tag("span", prose(excerpt.why)) if excerpt.why and excerpt.why != why else None
            yield tag("p.why", name, reason)
        yield tag("div.code", body)
        why, reached = excerpt.why, max(numbers, default=None)


def _line(line: Line) -> Html:
    if line.sign == "…":
        return tag("p", line.text)
    numbers = (tag("i", str(number or "")) for number in (line.old, line.new))
    return Html(tag(_LINES[line.sign], *numbers, tag("code", line.text.expandtabs(4))) + "\n")


def _bar(lines: Counter[Scope], most: int) -> Html:
    scopes = [scope for scope in _MEANINGS if lines[scope]]
    parts = (tag(f"i.{scope}", style=f"width:{lines[scope] / most:.1%}") for scope in scopes)
    label = ", ".join(f"{lines[scope]:,} {scope}" for scope in scopes)
    return tag("span.bar", *parts, role="img", title=label) if scopes else tag("span.bar")


def _mark(scope: Scope) -> Html:
    return tag(f"span.mark.{scope}", scope)


def _path(path: str) -> Html:
    folder, slash, name = path.rpartition("/")
    return tag("span.path", folder + slash, tag("b", name))
