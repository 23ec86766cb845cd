"""Asked, needed or beyond for every segment, with its reason, and the files of each request."""

from typing import NamedTuple

from forge_analyzers.base.names import folder_of
from forge_analyzers.base.text import listed
from forge_analyzers.code.paths import REVIEWABLE
from forge_analyzers.lean.report import Request, Scope
from forge_analyzers.lean.scope.links import LINKED, LinkGraph, link_graph
from forge_analyzers.lean.scope.strays import (
    brought_by,
    find_strays,
    is_mismatch,
    is_wanted_kind,
    others,
    plainly_requested,
)
from forge_analyzers.lean.scope.traits import Traits
from forge_analyzers.lean.scope.words import TELLING
from forge_analyzers.lean.segments import Segment, Stray
from forge_analyzers.task.task import Task

_ASKED_SHARE_OF_BEST = 0.8
_FAINT_MATCH = 0.15  # less than this is a common word, shared by chance
_SHARE_OF_BEST = 0.6
_SUPPORTING = ("test", "docs", "changelog", "import", "layout")
_NOT_SET_APART = "nothing sets it apart from the rest of the change"


class Label(NamedTuple):
    scope: Scope
    why: str


class Scoping(NamedTuple):
    labels: dict[int, Label]  # by segment number; as if nothing strayed
    strays: list[Stray]
    mismatch: bool
    requests: list[Request]


def label_segments(task: Task, segments: list[Segment], claimed: dict[int, str]) -> Scoping:
    """`claimed` has the segments that a rule already put beyond the task, and why."""
    labels = {number: Label("beyond", why) for number, why in claimed.items()}
    open_segments = [segment for segment in segments if segment.number not in labels]
    readable = [segment for segment in open_segments if segment.file.kind in REVIEWABLE]
    derived = [segment for segment in open_segments if segment.file.kind not in REVIEWABLE]
    for segment in derived:
        why = f"a {segment.file.kind} file, which follows the rest"
        labels[segment.number] = Label("needed", why)
    if not readable:
        return Scoping(labels, [], False, [Request(text, []) for text in task.requests])

    graph = link_graph(task, readable)
    groups, mismatch = find_strays(graph), is_mismatch(graph)
    kept = others(graph, groups)
    labels |= _within_task(graph, kept, mismatch)
    strays = [_stray(graph, group, kept, derived) for group in groups]
    for segment in (segment for stray in strays for segment in stray.segments):
        labels[segment.number] = Label("needed", _NOT_SET_APART)
    return Scoping(labels, strays, mismatch, _served_requests(graph, [] if mismatch else kept))


def _within_task(graph: LinkGraph, kept: list[int], mismatch: bool) -> dict[int, Label]:
    task, all_traits = graph.ask.task, graph.traits
    principal = [n for n in kept if all_traits[n].purpose not in _SUPPORTING] or kept
    principal += [n for n in kept if is_wanted_kind(task, all_traits[n])]
    bar = _ASKED_SHARE_OF_BEST * max(graph.relevance[n] for n in principal)
    places = {_place(all_traits[n]) for n in principal if graph.relevance[n] >= bar}
    asked = set() if mismatch else {n for n in principal if _place(all_traits[n]) in places}

    nearest: dict[int, tuple[float, int]] = {}
    for (first, second), link in graph.links.items():
        for one, other in ((first, second), (second, first)):
            if other in asked and link > LINKED:
                nearest[one] = max(nearest.get(one, (0.0, other)), (link, other))
    labels = {}
    for index in kept:
        traits = all_traits[index]
        if index in asked:
            label = Label("asked", _why_asked(graph, traits))
        elif index in nearest:
            label = Label("needed", _why_needed(graph, traits, all_traits[nearest[index][1]]))
        else:
            label = Label("needed", _NOT_SET_APART)
        labels[traits.segment.number] = label
    return labels


def _place(traits: Traits) -> tuple[str, object]:
    return traits.path, traits.segment.symbol or traits.segment.number


def _why_asked(graph: LinkGraph, traits: Traits) -> str:
    if traits.host in graph.ask.task.names:
        return f"the task names {traits.host}"
    words = _task_words(graph, [traits])
    return f"it has the task's {_quoted(words)}" if words else "it is nearest to the task"


def _why_needed(graph: LinkGraph, traits: Traits, anchor: Traits) -> str:
    """A reason cites a name that both have, so that a reader can check it."""
    target, rarity = name_of(anchor.segment), graph.ask.vocabulary.of_name
    if anchor.host in traits.names and anchor.host != traits.host:
        verbs = {"test": "tests", "docs": "mentions", "changelog": "mentions"}
        return f"it {verbs.get(traits.purpose, 'uses')} {target}"
    if used := (traits.declared | {traits.host}) & anchor.names:
        return f"{target} uses {min(used)}"
    rarest = max(sorted(traits.edited & anchor.edited), key=rarity, default="")
    if rarity(rarest) >= TELLING:
        return f"it shares {rarest} with {target}"
    return _NOT_SET_APART


def _stray(graph: LinkGraph, group: list[int], kept: list[int], derived: list[Segment]) -> Stray:
    all_traits = [graph.traits[n] for n in group]
    all_traits.sort(key=lambda traits: (traits.purpose != "code", -traits.size))
    nearest = max(kept, key=lambda n: (graph.traits[n].purpose == "code", graph.relevance[n]))
    centre = graph.traits[nearest]
    here = _task_words(graph, all_traits)
    missing = [word for word in _task_words(graph, [centre]) if word not in here]
    if not here:
        words = "it has none of the task's words"
    elif missing:
        words = f"it lacks the task's {_quoted(missing)}"
    else:
        words = "it matches the task less than the rest does"
    why = f"{words}, and little ties it to the change in {name_of(centre.segment)}"
    locks = _locks_of(all_traits, [graph.traits[n] for n in kept], derived)
    return Stray([traits.segment for traits in all_traits] + locks, why)


def _locks_of(own: list[Traits], kept: list[Traits], derived: list[Segment]) -> list[Segment]:
    """A lock file strays when the only manifests beside it that changed do."""
    strayed = {folder_of(traits.path) for traits in own if traits.purpose == "config"}
    strayed -= {folder_of(traits.path) for traits in kept if traits.purpose == "config"}
    return [s for s in derived if s.file.kind == "lock" and folder_of(s.file.path) in strayed]


def _task_words(graph: LinkGraph, all_traits: list[Traits]) -> list[str]:
    """The task's words that the segments have, as the task spells them, weightiest first."""
    ask = graph.ask
    found = ask.words.keys() & {word for traits in all_traits for word in traits.own_words}
    in_order = sorted(found, key=lambda word: (-ask.words[word], word))
    return [*dict.fromkeys(ask.spelling[word] for word in in_order)]


def _quoted(words: list[str]) -> str:
    return listed([f'"{word}"' for word in words[:3]])


def name_of(segment: Segment) -> str:
    return segment.symbol.qualified if segment.symbol else segment.file.path


def _served_requests(graph: LinkGraph, kept: list[int]) -> list[Request]:
    """The files that serve each request. A lone request is served by all that are kept."""
    texts = graph.ask.task.requests
    serving = (
        [set(kept)] if len(texts) == 1 else _with_supporters(graph, _matching(graph, kept), kept)
    )
    return [
        Request(text, sorted({graph.traits[index].path for index in members}))
        for text, members in zip(texts, serving, strict=True)
    ]


def _matching(graph: LinkGraph, kept: list[int]) -> list[set[int]]:
    """For each request, its best matches among the segments that suit no other request far more."""
    all_scores = graph.matches.requests
    best_for = {n: max((scores.get(n, 0.0) for scores in all_scores), default=0.0) for n in kept}
    serving = plainly_requested(graph)
    for text, scores, members in zip(graph.ask.task.requests, all_scores, serving, strict=True):
        suited = [n for n in kept if scores.get(n, 0.0) > _SHARE_OF_BEST * best_for[n]]
        bar = max(_FAINT_MATCH, _SHARE_OF_BEST * max((scores[n] for n in suited), default=0.0))
        members.intersection_update(kept)
        members.update(n for n in suited if scores[n] >= bar)
        # A request such as "add tests" shares no word with what serves it.
        request, served = Task(text), graph.purposes_of(members)
        unserved = (n for n in kept if graph.traits[n].purpose not in served)
        members.update(n for n in unserved if is_wanted_kind(request, graph.traits[n]))
    return serving


def _with_supporters(graph: LinkGraph, serving: list[set[int]], kept: list[int]) -> list[set[int]]:
    """A segment that matches no request goes with the one that it is most strongly linked to."""
    waiting = set(kept).difference(*serving)
    brought, traits = {n: brought_by(graph, graph.traits[n]) for n in waiting}, graph.traits
    strong = [
        (a, b)
        for (a, b), link in graph.links.items()
        if link > LINKED
        or not traits[a].gained.isdisjoint(brought.get(b, ()))
        or not traits[b].gained.isdisjoint(brought.get(a, ()))
    ]
    for pair in sorted(strong, key=graph.links.__getitem__, reverse=True):
        for one, other in (pair, pair[::-1]):
            served = [members for members in serving if other in members] if one in waiting else []
            for members in served:
                members.add(one)
                waiting.discard(one)
    return serving
