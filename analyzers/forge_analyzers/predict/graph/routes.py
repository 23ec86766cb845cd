"""Which test requests which route. This only orders tests, as all that send one are selected."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.base.state import cache_folder
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import is_test_support
from forge_analyzers.code.syntax.constructs import names_in, strings_in
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.predict.graph.edges import CALL, Graph, Hop, Trail
from forge_analyzers.predict.graph.edits import Edit

_FAINTEST = 0.02  # of a tie that is worth parsing a file for
_MAX_FILES = 8


class Route(NamedTuple):
    written: list[str]  # its pattern, and any name by which a test can ask for its URL
    names: list[str]  # those in its declaration, among them its view's
    lines: range = range(0)  # of a call that declares it, and may hold its view


def requesters(graph: Graph, edits: list[Edit], ties: Trail) -> Trail:
    """The test code that sends a request, and spells a route whose view the edit reaches."""
    index = graph.index
    near = [n for n in ties if ties[n].strength >= _FAINTEST and not is_test_support(n[0])]
    near.sort(key=lambda node: ties[node].strength)
    # A method also stands for its class, as the framework calls it.
    views = {name: n for n in near if (unit := graph.unit(n)) for name in (unit.owner, unit.name)}
    files = {
        path: None
        for path, at in reversed(near)
        if path in index.blobs
        and (index.frameworks.declares_routes(path) or graph.loaded.serves(path, at))
    }
    found: Trail = {}
    for path, text in index.texts(list(files)[:_MAX_FILES]).items():
        for route in _routes(graph, path, text):
            leads = [views[name] for name in route.names if name in views]
            leads += [e.node for e in edits if e.node[0] == path and e.line in route.lines]
            view = max(leads, key=lambda node: ties[node].strength, default=None)
            if view is None:
                continue
            strength = ties[view].strength * CALL
            for written in route.written:
                for user in set(index.spelling(_fixed_parts(written))) & {*graph.loaded.senders}:
                    if user not in found or found[user].strength < strength:
                        found[user] = Hop(strength, f"may request {written}, served by", view)
    return dict(sorted(found.items()))


def _routes(graph: Graph, path: str, text: str) -> Iterator[Route]:
    frameworks = graph.index.frameworks
    if url := frameworks.route_of(path):
        yield Route([url], [unit.name for unit in graph.index.units(path)[1:]])
    try:
        source = Source(text, language_of(path), cache_folder(graph.index.repo.common_dir))
    except Unparsed:
        return
    for symbol in source.symbols:
        for mark in symbol.annotations:
            if frameworks.spells(path, "endpoint_marks", mark.spellings):
                strings = re.findall(r"""["'`](.*?)["'`]""", mark.arguments)
                yield Route(strings[:1], [symbol.name])
    for call in source.constructs.calls:
        if call.arguments and frameworks.spells(path, "endpoint_calls", [call.callee]):
            pattern, *rest = call.arguments
            named = [word for code in rest if code[:2] == ("name", "=") for word in code]
            names = [name for code in rest for name in names_in(code)]
            yield Route(strings_in([*pattern, *named]), names, range(call.line, call.end + 1))


def _fixed_parts(pattern: str) -> str:
    """`GET /items/{id}/tags` gives `items tags`."""
    parts = pattern.rpartition(" ")[2].strip("^$").split("/")
    return " ".join(part for part in parts if re.fullmatch(r"[\w-]+", part))
