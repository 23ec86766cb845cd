"""Which test requests which route. This only orders tests: `loaded.py` selects them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.base.state import cache_folder
from forge_analyzers.base.text import identifiers, stems
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import is_test_support
from forge_analyzers.code.syntax.constructs import names_in, strings_in
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.predict.graph.edges import CALL, MENTION, Graph, Hop, Link, Node, Trail
from forge_analyzers.predict.graph.edits import Edit
from forge_analyzers.predict.index.store import ROUTE_NAME, URL, unit_at

# What is left of a tie, by how a URL fits a route, which may be mounted under a prefix.
WHOLE = 0.9
UNDER_ITS_PREFIX = 0.8  # the route's file, or its path, has the word before the match
UNDER_ANY_PREFIX = 0.3
BELOW = 0.4  # the URL goes on, as it does below a mount or a resource

_FAINTEST = 0.02  # of a tie that is worth parsing a file for
_MAX_FILES = 8
_PARAMETER = re.compile(r"[{<:*\[(\\]")


class Route(NamedTuple):
    pattern: str
    name: str = ""  # by which a test can ask for its URL
    lines: range = range(0)  # of the call that declares it
    mentions: frozenset[str] = frozenset()  # the names in that call, among them its view's
    unit: int | None = None  # the view, where an annotation declares the route


def requesters(graph: Graph, edits: list[Edit], ties: Trail) -> Trail:
    """The code that requests a route whose view the edit reaches."""
    index = graph.index
    near = {node: hop for node, hop in ties.items() if hop.strength >= _FAINTEST}
    files = _route_files(graph, near)
    if not files:
        return {}
    views = _by_name(graph, near)
    urls = [(term, term.removeprefix(URL)) for term in index.terms(URL)]
    found: Trail = {}
    for path, text in index.texts(list(files)).items():
        words = set(stems(f"{path} {text}"))
        for route in _routes(graph, path, text):
            leads = [views[name] for name in route.mentions if name in views]
            leads += [(e.weight, e.node) for e in edits if _is_within(e, path, route.lines)]
            if route.unit is not None and (view := (path, route.unit)) in near:
                leads.append((near[view].strength, view))
            if route.unit is None and not route.lines:
                leads.append((near[files[path]].strength, files[path]))
            if not leads:
                continue
            strength, source = max(leads, key=lambda lead: (lead[0], str(lead[1])))
            wanted = _parts(route.pattern)
            longest = max(wanted, key=len, default="").strip("*")
            fits = [(term, url, _fit(wanted, url, words)) for term, url in urls if longest in url]
            fits.append((ROUTE_NAME + route.name, f"the route {route.name}", WHOLE))
            for term, asked, fit in fits:
                for user, units in index.mentions(term).items() if fit else ():
                    for node in ((user, at) for at in units if not graph.loaded.serves(user, at)):
                        if node not in found or found[node].strength < strength * fit:
                            found[node] = Hop(strength * fit, Link.REQUESTS, source, asked)
    return found


def _route_files(graph: Graph, near: Trail) -> dict[str, Node]:
    """Each with its most strongly tied node."""
    best: dict[str, Node] = {}
    for node in sorted(near, key=lambda node: -near[node].strength):
        path, at = node
        if path in best or path not in graph.index.blobs or graph.index.is_test(path):
            continue
        # A large repository has no time left for the routes that its tests set up for themselves.
        if graph.generosity == 1 and is_test_support(path):
            continue
        if graph.index.frameworks.declares_routes(path) or (
            isinstance(at, int) and graph.loaded.serves(path, at)
        ):
            best[path] = node
    return dict(list(best.items())[:_MAX_FILES])


def _by_name(graph: Graph, near: Trail) -> dict[str, tuple[float, Node]]:
    """A method also stands for its class, as the framework calls it."""
    found: dict[str, tuple[float, Node]] = {}
    for node, hop in near.items():
        if not graph.index.is_test(node[0]) and (unit := graph.unit(node)):
            share = 1.0 if unit.kind != "method" else MENTION
            for name, strength in ((unit.name, share), (unit.owner, CALL)):
                if name and strength * hop.strength > found.get(name, (0, node))[0]:
                    found[name] = (strength * hop.strength, node)
    return found


def _is_within(edit: Edit, path: str, lines: range) -> bool:
    return edit.node[0] == path and edit.line in lines


def _routes(graph: Graph, path: str, text: str) -> Iterator[Route]:
    frameworks = graph.index.frameworks
    if url := frameworks.route_of(path):
        yield Route(url)
    try:
        source = Source(text, language_of(path), cache_folder(graph.index.repo.common_dir))
    except Unparsed:
        return
    units, marked = graph.index.units(path), set()
    for symbol in source.symbols:
        for mark in symbol.annotations:
            if frameworks.spells(path, "endpoint_marks", mark.spellings):
                marked.add(mark.line)
                pattern = re.match(r"""(?:\w+=)?\{?r?["'`](.*?)["'`]""", mark.arguments)
                at = unit_at(units, symbol.line)
                yield Route(pattern[1] if pattern else "", symbol.name, unit=at)
    calls = [
        call
        for call in source.constructs.calls
        if frameworks.spells(path, "endpoint_calls", [call.callee])
    ]
    calls_on = Counter(call.line for call in calls)
    for call in calls:
        if call.line not in marked and call.arguments:
            names = (strings_in(code) for code in call.arguments if code[:2] == ("name", "="))
            lines = range(call.line, call.end + 1)
            code = identifiers("\n".join(source.bare[call.line - 1 : call.end]))
            if calls_on[call.line] > 1:  # the line also names the other routes' views
                code = [name for argument in call.arguments for name in names_in(argument)]
            mentions = set(code) - {call.name, *names_in(c[0] for c in call.arguments if "=" in c)}
            for written in strings_in(call.arguments[0])[:1]:
                name = "".join(next(names, ()))
                yield Route(written.rpartition(" ")[2], name, lines, frozenset(mentions))


def _parts(pattern: str) -> list[str]:
    """With `*` for a parameter."""
    parts = [part for part in pattern.strip("^$?").split("/") if part]
    return ["*" if _PARAMETER.search(part) else part for part in parts]


def _fit(wanted: list[str], url: str, words: set[str]) -> float:
    """`words` are the stems of the route's file and path."""
    asked = [part for part in url.split("/") if part]
    is_telling = any(part != "*" for part in wanted)
    best = 0.0
    for start in range(len(asked) - len(wanted) + 1):
        pairs = list(zip(wanted, asked[start:], strict=False))
        if any(want not in ("*", ask) for want, ask in pairs):
            continue
        goes_on = start + len(wanted) < len(asked)
        if not start:
            # `<id>/` alone would take every URL of one word.
            fit = WHOLE if is_telling or not wanted else UNDER_ANY_PREFIX
        elif words.issuperset(stems(asked[start - 1]) or [""]):
            fit = UNDER_ITS_PREFIX
        else:
            fit = UNDER_ANY_PREFIX if is_telling else 0.0
        if is_telling or not goes_on:
            best = max(best, fit * BELOW if goes_on else fit)
    return best
