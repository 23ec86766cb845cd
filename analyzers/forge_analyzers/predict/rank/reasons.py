"""A trail put into words that a person can check against the code."""

from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.predict.graph.edges import Graph
from forge_analyzers.predict.graph.links import LOADING, MODULE, Link, Node
from forge_analyzers.predict.graph.reach import Hop, Trail

_MAX_HOPS = 6


class Reasons:
    def __init__(self, graph: Graph, trail: Trail) -> None:
        self._graph, self.trail = graph, trail
        self._told: dict[tuple[Link, Node | None, str], str] = {}

    def of(self, node: Node, is_the_test: bool) -> str:
        """As in "calls parse, which you changed (a.py:3)". A test itself goes unnamed."""
        hop = self.trail[node]
        if hop.link is Link.EDITED:
            subject = "it" if is_the_test else self._label(node)
            return _with_place(f"{_words(hop)} {subject}", hop)
        key = (hop.link, hop.source, hop.detail)
        if key not in self._told:
            self._told[key] = self._tell(node)
        if is_the_test:
            return self._told[key]
        subject = "its file" if node[1] == LOADING else self._label(node)
        return f"{subject} {self._told[key]}"

    def _label(self, node: Node) -> str:
        path, at = node
        if at in (LOADING, MODULE):
            return path
        unit = self._graph.unit(node)
        if unit is None:
            return str(at).lstrip(".")
        noun = (language_of(path) or UNKNOWN).fixture_noun
        return f"the {noun} {unit.name}" if unit.role == "fixture" else unit.qualified

    def _tell(self, node: Node) -> str:
        clauses: list[str] = []
        hop, named = self.trail[node], self._label(node)
        while hop.source:
            label = self._label(hop.source)
            if label != named or not clauses:
                clauses.append(f"{_words(hop)} {label}")
            hop, named = self.trail[hop.source], label
        if len(clauses) > _MAX_HOPS:
            skipped = len(clauses) - _MAX_HOPS + 1
            clauses[_MAX_HOPS - 2 :] = [f"leads in {skipped + 1} steps to {named}"]
        return ", which ".join([*clauses, _with_place(_words(hop), hop)])


def _words(hop: Hop) -> str:
    return hop.link.value.format(hop.detail)


def _with_place(text: str, hop: Hop) -> str:
    return f"{text} ({hop.place})" if hop.place else text
