"""The groups of segments that are beyond the task: few links to the rest, and a clear margin."""

from collections.abc import Iterator

from forge_analyzers.base.names import stem_of
from forge_analyzers.code.languages.manifests import is_manifest
from forge_analyzers.code.syntax.outline import CALLABLE
from forge_analyzers.lean.scope.groups import (
    Group,
    GroupPart,
    group_by_links,
    mismatch_features,
    sides_of,
    stray_features,
)
from forge_analyzers.lean.scope.links import LINKED, LinkGraph, Scores, chance, fitted
from forge_analyzers.lean.scope.traits import Traits
from forge_analyzers.lean.scope.words import TELLING, Ask, Query
from forge_analyzers.task.task import Task

# How sure the model has to be before it speaks. A casual prompt leaves more unsaid than a commit
# message does, and some of the many words of an agent's context always miss a needed edit.
_SURE = 0.55
_SURE_WHEN_SPOKEN = 0.65
_SURE_WITH_CONTEXT = 0.8
_LIKELY = 0.5  # enough for a further group, once one is sure
_SURE_OF_MISMATCH = 0.7

_SMALLEST_SHARE = 0.01  # of the change; a large feature has loose ends to which no word leads
_WORD_MARGIN = 0.2  # about what one ordinary word of the task is worth
_RELEVANCE_MARGIN = 0.1
_CLEAR_MATCH = 0.6  # about one rare word in a short edit
_NEAR_A_FRAME = 3  # lines


def find_strays(graph: LinkGraph) -> list[list[int]]:
    """Disjoint groups of indexes, the surest first."""
    named = _in_named_functions(graph, graph.ask.context)
    asked_for = set(_traced(graph)).union(named, *plainly_requested(graph))
    groups = group_by_links(len(graph.traits), graph.links)
    strays = _likely_strays(graph, [g for g in groups if asked_for.isdisjoint(g.members)])
    strays += _unlinked_files(graph, others(graph, strays), asked_for)
    kept = [graph.traits[index] for index in others(graph, strays)]
    strays = [group for group in strays if not _is_needed(graph, group, kept)]
    return _joined(graph, strays) if kept else []


def is_mismatch(graph: LinkGraph) -> bool:
    """Whether nothing in the change seems to be what the task speaks of."""
    return chance(fitted().mismatch, mismatch_features(graph)) > _SURE_OF_MISMATCH


def others(graph: LinkGraph, groups: list[list[int]]) -> list[int]:
    members = {member for group in groups for member in group}
    return [index for index in range(len(graph.traits)) if index not in members]


def is_wanted_kind(task: Task, traits: Traits) -> bool:
    """Whether it writes a test, a document or a changelog for a task that asks for such."""
    is_deleted = traits.segment.file.status == "deleted"
    if traits.purpose not in ("test", "docs", "changelog") or not task.mentions(traits.purpose):
        return False
    return not is_deleted or task.mentions("removal")


def plainly_requested(graph: LinkGraph) -> list[set[int]]:
    """For each request, the segments that it asks for so plainly that no model may doubt them."""
    found = []
    for request, scores in zip(graph.ask.requests, graph.matches.requests, strict=True):
        best = max(scores.values(), default=0.0)
        members = {index for index, score in scores.items() if score == best >= _CLEAR_MATCH}
        members.update(_in_named_functions(graph, request))
        found.append(members | _best_of_named_places(graph, request, scores))
    return found


def _in_named_functions(graph: LinkGraph, request: Query) -> Iterator[int]:
    for index, traits in enumerate(graph.traits):
        symbol = traits.segment.symbol
        if traits.host in request.code_names and symbol and symbol.kind in CALLABLE:
            yield index


def _best_of_named_places(graph: LinkGraph, request: Query, scores: Scores) -> set[int]:
    """To name a file or a type is to ask for some edit in it, but not for every one."""
    best: dict[str, tuple[float, float, int]] = {}
    for index, traits in enumerate(graph.traits):
        segment = traits.segment
        around = segment.side.enclosing(segment.symbol) if traits.purpose == "code" else []
        places = [symbol.name for symbol in around if symbol.name in request.code_names]
        if request.names_file(traits.path):
            places.append(traits.path)
        standing = (scores.get(index, 0.0), graph.relevance[index], index)
        for place in places:
            best[place] = max(best.get(place, standing), standing)
    return {index for _, _, index in best.values()}


def _traced(graph: LinkGraph) -> Iterator[int]:
    """The segments at which a pasted trace points."""
    for name, line in graph.ask.task.frames:
        for index, traits in enumerate(graph.traits):
            old = traits.segment.old
            is_near = old.start - _NEAR_A_FRAME <= line < old.stop + _NEAR_A_FRAME
            if is_near and f"/{traits.path}".endswith(f"/{name}"):
                yield index


def _likely_strays(graph: LinkGraph, groups: list[Group]) -> list[list[int]]:
    chances = {group.members: _stray_chance(graph, group) for group in groups}
    if max(chances.values(), default=0.0) <= _certainty_to_speak(graph.ask):
        return []
    chosen: list[frozenset[int]] = []
    for members in sorted(chances, key=chances.__getitem__, reverse=True):
        # Groups nest, so a new one is inside a chosen one, around some, or apart from all.
        apart = [other for other in chosen if other.isdisjoint(members)]
        is_new = not any(members <= other for other in chosen)
        leaves_some = sum(map(len, apart)) + len(members) < len(graph.traits)
        if chances[members] > _LIKELY and is_new and leaves_some:
            chosen = [*apart, members]
    return [sorted(members) for members in chosen]


def _stray_chance(graph: LinkGraph, group: Group) -> float:
    own, rest = sides_of(graph, group)
    if own.lines.total() < _SMALLEST_SHARE * rest.lines.total() or not _has_margin(own, rest):
        return 0.0
    return chance(fitted().stray, stray_features(graph, group, own, rest))


def _has_margin(own: GroupPart, rest: GroupPart) -> bool:
    """Where the rest fits the task no better than the group does, neither can be singled out."""
    inside, outside = own.match + own.context_match, rest.match + rest.context_match
    return outside - inside >= _WORD_MARGIN or rest.mean - own.mean >= _RELEVANCE_MARGIN


def _certainty_to_speak(ask: Ask) -> float:
    if ask.task.context:
        return _SURE_WITH_CONTEXT
    return _SURE_WHEN_SPOKEN if ask.is_spoken else _SURE


def _unlinked_files(graph: LinkGraph, rest: list[int], asked_for: set[int]) -> list[list[int]]:
    """The deleted documents, and the files that a plan leaves out, that nothing is linked to.

    The models were fitted on commits, which seldom have either.
    """
    task = graph.ask.task
    by_path: dict[str, list[int]] = {}
    for index in rest:
        by_path.setdefault(graph.traits[index].path, []).append(index)
    unnamed = [members for path, members in by_path.items() if not task.names_file(path)]
    left_out = [members for members in unnamed if _belongs_in_a_plan(graph, members)]
    lists_its_files = task.is_plan and len(left_out) <= len(by_path) - len(unnamed)
    doubted = [members for members in unnamed if _is_lost_page(graph, members[0])]
    doubted += left_out if lists_its_files else []
    inside = {index for members in doubted for index in members}
    linked = set(asked_for)
    for pair, link in graph.links.items() if doubted else ():
        if link > LINKED and not inside.issuperset(pair):
            linked.update(pair)
    return [members for members in doubted if linked.isdisjoint(members)]


def _belongs_in_a_plan(graph: LinkGraph, members: list[int]) -> bool:
    """A plan seldom lists what a tool needs beside the code, such as a manifest or a dotfile."""
    file = graph.traits[members[0]].segment.file
    if file.kind == "source":
        return "code" in graph.purposes_of(members)
    is_for_a_tool = "/." in f"/{file.path}" or is_manifest(file.path)
    return file.kind == "config" and file.status == "added" and not is_for_a_tool


def _is_lost_page(graph: LinkGraph, index: int) -> bool:
    traits = graph.traits[index]
    is_deleted = traits.purpose == "docs" and traits.segment.file.status == "deleted"
    return is_deleted and graph.matches.task.get(index, 0.0) < _WORD_MARGIN


def _is_needed(graph: LinkGraph, group: list[int], kept: list[Traits]) -> bool:
    """Whether the task asks for its kind, or the code that stays uses what it brings in."""
    own = [graph.traits[index] for index in group]
    if all(is_wanted_kind(graph.ask.task, traits) for traits in own):
        return True
    code = [traits for traits in own if traits.purpose == "code"]
    if code and _follows_a_signature(code, [t for t in kept if t.purpose == "code"]):
        return True
    brought = {name for traits in own for name in brought_by(graph, traits)}
    return any(traits.purpose == "code" and brought & traits.gained for traits in kept)


def brought_by(graph: LinkGraph, traits: Traits) -> frozenset[str]:
    """The new names by which other code may use a segment."""
    segment, rarity = traits.segment, graph.ask.vocabulary.of_name
    if traits.purpose not in ("code", "config"):
        return frozenset()
    if segment.side.parsed:
        return traits.declared & traits.fresh if segment.symbol and not segment.old else frozenset()
    # Styles, templates and translations have no definitions: only new names, and their file's.
    names = traits.fresh & traits.gained | {stem_of(traits.path)}
    return frozenset(name for name in names if rarity(name) >= TELLING)


def _follows_a_signature(own: list[Traits], kept: list[Traits]) -> bool:
    """Whether each edit is in a function or at a call whose other end the kept code edits."""
    called = frozenset().union(*(traits.names - traits.declared for traits in kept))
    answering, altered = _altered_signatures(own) & called, _altered_signatures(kept)
    return all(
        traits.host in answering or (traits.segment.old and altered & traits.names)
        for traits in own
    )


def _altered_signatures(code: list[Traits]) -> set[str]:
    edits = (traits for traits in code if traits.segment.old and traits.segment.new)
    return {traits.host for traits in edits if traits.host in traits.declared}


def _joined(graph: LinkGraph, strays: list[list[int]]) -> list[list[int]]:
    """Groups that are linked have one cause, and so become one finding."""
    group_of = {index: group for group in strays for index in group}
    for (first, second), link in graph.links.items() if len(strays) > 1 else ():
        one, other = group_of.get(first), group_of.get(second)
        if link > LINKED and one and other and one is not other:
            one += other
            group_of |= dict.fromkeys(other, one)
            other.clear()
    return [group for group in strays if group]
