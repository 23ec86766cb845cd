"""Asked, needed or beyond for every segment, each with its reason in words."""

import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from forge_analyzers.base.text import identifiers, listed
from forge_analyzers.code.paths import REVIEWABLE
from forge_analyzers.lean.report import Request, Scope
from forge_analyzers.lean.scope.assess import assess
from forge_analyzers.lean.scope.groups import LinkGraph
from forge_analyzers.lean.scope.requested import is_wanted_kind
from forge_analyzers.lean.scope.served import served_requests
from forge_analyzers.lean.scope.traits import Traits
from forge_analyzers.lean.segments import Segment, Stray, lines_of
from forge_analyzers.task.task import Task

_ASKED_SHARE_OF_BEST = 0.8
_SUPPORTING = ("test", "docs", "changelog", "import", "layout")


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
    labels |= _supporters_of_claimed(segments, claimed)
    open_segments = [segment for segment in segments if segment.number not in labels]
    readable = [segment for segment in open_segments if segment.file.kind in REVIEWABLE]
    derived = [segment for segment in open_segments if segment.file.kind not in REVIEWABLE]
    for segment in derived:
        labels[segment.number] = Label(
            "needed", f"a {segment.file.kind} file, which follows the rest"
        )
    if not readable:
        return Scoping(labels, [], False, [Request(text, []) for text in task.requests])

    graph, groups, mismatch = assess(task, readable)
    strayed = {member for group in groups for member in group}
    kept = [index for index in range(len(readable)) if index not in strayed]
    labels |= _within_task(graph, kept, mismatch)
    strays = [_stray(graph, group, kept, derived) for group in groups]
    for segment in (segment for stray in strays for segment in stray.segments):
        labels[segment.number] = Label("needed", "")
    return Scoping(labels, strays, mismatch, served_requests(graph, [] if mismatch else kept))


def _supporters_of_claimed(segments: list[Segment], claimed: dict[int, str]) -> dict[int, Label]:
    """A new test of an unasked definition goes where that definition goes."""
    unasked = {
        segment.symbol.name
        for segment in segments
        if segment.number in claimed
        and segment.file.kind == "source"
        and segment.file.status != "added"
        if segment.symbol
        and segment.symbol.parent < 0
        and segment.symbol.line in segment.new
        and not segment.old
    }
    labels = {}
    for segment in segments if unasked else ():
        if (
            segment.file.kind in ("test", "docs")
            and segment.number not in claimed
            and not segment.old
        ):
            text = "\n".join(lines_of(segment.file.new.code, segment.new))
            is_import = segment.end in segment.file.new.import_lines
            if not is_import and (names := unasked.intersection(identifiers(text))):
                labels[segment.number] = Label("beyond", f"supports {min(names)}, which is beyond")
    return labels


def _within_task(graph: LinkGraph, kept: list[int], mismatch: bool) -> dict[int, Label]:
    task, all_traits = graph.ask.task, graph.all_traits
    wanted = {purpose for purpose in graph.purposes_of(kept) if is_wanted_kind(task, purpose)}
    principal = [n for n in kept if all_traits[n].purpose not in _SUPPORTING] or kept
    principal += [n for n in kept if all_traits[n].purpose in wanted]
    bar = _ASKED_SHARE_OF_BEST * max(graph.relevance[n] for n in principal)
    places = {_place(all_traits[n]) for n in principal if graph.relevance[n] >= bar}
    asked = set() if mismatch else {n for n in principal if _place(all_traits[n]) in places}

    nearest: dict[int, tuple[float, int]] = {}
    for (first, second), link in graph.links.items():
        for one, other in ((first, second), (second, first)):
            if other in asked:
                nearest[one] = max(nearest.get(one, (0.0, other)), (link, other))
    labels = {}
    for index in kept:
        traits = all_traits[index]
        if index in asked:
            label = Label("asked", _why_asked(graph, traits))
        elif index in nearest:
            label = Label("needed", _why_needed(graph, traits, all_traits[nearest[index][1]]))
        else:
            label = Label("needed", "nothing sets it apart from the rest of the change")
        labels[traits.segment.number] = label
    return labels


def _place(traits: Traits) -> tuple[str, object]:
    return traits.segment.file.path, traits.segment.symbol or traits.segment.number


def _why_asked(graph: LinkGraph, traits: Traits) -> str:
    if traits.host in graph.ask.task.names:
        return f"the task names {traits.host}"
    words = _task_words(graph, [traits])
    return f"it has the task's {_quoted(words)}" if words else "it is nearest to the task"


def _why_needed(graph: LinkGraph, traits: Traits, anchor: Traits) -> str:
    target = name_of(anchor.segment)
    if traits.purpose in ("test", "docs", "changelog"):
        return f"it {'tests' if traits.purpose == 'test' else 'documents'} {target}"
    if anchor.host in traits.names:
        return f"it uses {target}"
    if used := (traits.declared | {traits.host}) & anchor.names:
        return f"{target} uses {min(used)}"
    shared = sorted(traits.edited & anchor.edited)
    if rarest := max(shared, key=graph.ask.vocabulary.of_name, default=None):
        return f"it shares {rarest} with {target}"
    return f"it goes with {target}"


def _stray(graph: LinkGraph, group: list[int], kept: list[int], derived: list[Segment]) -> Stray:
    all_traits = sorted(
        (graph.all_traits[n] for n in group), key=lambda p: (p.purpose != "code", -p.size)
    )
    centre = graph.all_traits[
        max(kept, key=lambda n: (graph.all_traits[n].purpose == "code", graph.relevance[n]))
    ]
    here = _task_words(graph, all_traits)
    missing = [word for word in _task_words(graph, [centre]) if word not in here]
    if not here:
        words = "it has none of the task's words"
    elif missing:
        words = f"it lacks the task's {_quoted(missing)}"
    else:
        words = "it matches the task less than the rest does"
    why = f"{words}, and little ties it to the change in {name_of(centre.segment)}"
    return Stray([p.segment for p in all_traits] + _locks_of(all_traits, graph, kept, derived), why)


def _locks_of(
    all_traits: list[Traits], graph: LinkGraph, kept: list[int], derived: list[Segment]
) -> list[Segment]:
    """A lock file strays when the only manifests beside it that changed do."""

    def folders(some: Iterable[Traits]) -> set[str]:
        return {posixpath.dirname(p.segment.file.path) for p in some if p.purpose == "config"}

    strayed = folders(all_traits) - folders(graph.all_traits[n] for n in kept)
    return [
        u for u in derived if u.file.kind == "lock" and posixpath.dirname(u.file.path) in strayed
    ]


def _task_words(graph: LinkGraph, all_traits: list[Traits]) -> list[str]:
    """The task's words that the segments have, as the task spells them, weightiest first."""
    ask = graph.ask
    found = {
        word
        for traits in all_traits
        for field in (traits.line_words, traits.symbol_words, traits.path_words)
        for word in ask.words.keys() & field.members
    }
    return [
        *dict.fromkeys(ask.spelling[w] for w in sorted(found, key=lambda w: (-ask.words[w], w)))
    ]


def _quoted(words: list[str]) -> str:
    return listed([f'"{word}"' for word in words[:3]])


def name_of(segment: Segment) -> str:
    return segment.symbol.qualified if segment.symbol else segment.file.path
