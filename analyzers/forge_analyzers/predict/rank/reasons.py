"""A trail put into words that a person can check against the code."""

from forge_analyzers.predict.graph.edges import LOADING, MODULE, Graph, Node
from forge_analyzers.predict.graph.reach import Trail

_MAX_STEPS = 6


class Reasons:
    def __init__(self, graph: Graph, trail: Trail) -> None:
        self._graph, self._trail = graph, trail
        self._told: dict[tuple[str, Node | None], str] = {}

    def of(self, node: Node) -> str:
        """What the node does, as in "calls parse, which you changed (a.py:3)"."""
        _, verb, source = self._trail[node]
        if (verb, source) not in self._told:
            self._told[verb, source] = self._tell(node)
        return self._told[verb, source]

    def label(self, node: Node) -> str:
        path, at = node
        if at in (LOADING, MODULE):
            return path
        unit = self._graph.unit(node)
        if unit and unit.role == "fixture" and path.endswith(".py"):
            return f"the fixture {unit.name}"
        return unit.qualified if unit else str(at).lstrip(".")

    def _tell(self, node: Node) -> str:
        clauses: list[str] = []
        step, named = self._trail[node], self.label(node)
        while step.source:
            label = self.label(step.source)
            if label != named or not clauses:
                clauses.append(f"{step.verb} {label}")
            step, named = self._trail[step.source], label
        if len(clauses) > _MAX_STEPS:
            skipped = len(clauses) - _MAX_STEPS + 1
            clauses[_MAX_STEPS - 2 :] = [f"leads in {skipped + 1} steps to {named}"]
        return ", which ".join([*clauses, step.verb])
