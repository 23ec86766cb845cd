"""Asked, needed or beyond for every unit, each with its reason in words."""

import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from forge_analyzers.footprint.report import Scope
from forge_analyzers.footprint.scope.assess import assess
from forge_analyzers.footprint.scope.groups import Graph
from forge_analyzers.footprint.scope.profile import Profile
from forge_analyzers.footprint.task import Task
from forge_analyzers.footprint.units import Stray, Unit, lines_of
from forge_analyzers.footprint.wording import asks
from forge_analyzers.kinds import REVIEWABLE
from forge_analyzers.text import listed
from forge_analyzers.words import identifiers

_ASKED_SHARE_OF_BEST = 0.8
_SUPPORT_WANTED = {
    "test": r"\b(?:tests?|specs?|coverage)\b",
    "docs": r"\b(?:doc|readme)",
    "changelog": r"\b(?:change ?log|release notes)",
}
_SUPPORTING = ("test", "docs", "changelog", "import", "layout")


class Label(NamedTuple):
    scope: Scope
    why: str


class Scoping(NamedTuple):
    labels: dict[int, Label]  # by unit number; as if nothing strayed
    strays: list[Stray]
    mismatch: bool


def label_units(task: Task, units: list[Unit], claimed: dict[int, str]) -> Scoping:
    """`claimed` has the units that a rule already put beyond the task, and why."""
    labels = {number: Label("beyond", why) for number, why in claimed.items()}
    labels |= _supporters_of_claimed(units, claimed)
    open_units = [unit for unit in units if unit.number not in labels]
    readable = [unit for unit in open_units if unit.file.kind in REVIEWABLE]
    derived = [unit for unit in open_units if unit.file.kind not in REVIEWABLE]
    for unit in derived:
        labels[unit.number] = Label("needed", f"a {unit.file.kind} file, which follows the rest")
    if not readable:
        return Scoping(labels, [], mismatch=False)

    graph, groups, mismatch = assess(task, readable)
    strayed = {member for group in groups for member in group}
    kept = [index for index in range(len(readable)) if index not in strayed]
    labels |= _within_task(graph, kept, mismatch)
    strays = [_stray(graph, group, kept, derived) for group in groups]
    for unit in (unit for stray in strays for unit in stray.units):
        labels[unit.number] = Label("needed", "")
    return Scoping(labels, strays, mismatch)


def _supporters_of_claimed(units: list[Unit], claimed: dict[int, str]) -> dict[int, Label]:
    """A new test of an unasked definition goes where that definition goes."""
    unasked = {
        unit.symbol.name
        for unit in units
        if unit.number in claimed and unit.file.kind == "source" and unit.file.status != "added"
        if unit.symbol and unit.symbol.parent < 0 and unit.symbol.line in unit.new and not unit.old
    }
    labels = {}
    for unit in units if unasked else ():
        if unit.file.kind in ("test", "docs") and unit.number not in claimed and not unit.old:
            text = "\n".join(lines_of(unit.file.new.code, unit.new))
            is_import = unit.end in unit.file.new.import_lines
            if not is_import and (names := unasked.intersection(identifiers(text))):
                labels[unit.number] = Label("beyond", f"supports {min(names)}, which is beyond")
    return labels


def _within_task(graph: Graph, kept: list[int], mismatch: bool) -> dict[int, Label]:
    task, profiles = graph.ask.task, graph.profiles
    wanted = {role for role, pattern in _SUPPORT_WANTED.items() if asks(task, pattern)}
    principal = [n for n in kept if profiles[n].role not in _SUPPORTING] or kept
    principal += [n for n in kept if profiles[n].role in wanted]
    bar = _ASKED_SHARE_OF_BEST * max(graph.relevance[n] for n in principal)
    places = {_place(profiles[n]) for n in principal if graph.relevance[n] >= bar}
    asked = set() if mismatch else {n for n in principal if _place(profiles[n]) in places}

    nearest: dict[int, tuple[float, int]] = {}
    for (first, second), link in graph.links.items():
        for one, other in ((first, second), (second, first)):
            if other in asked:
                nearest[one] = max(nearest.get(one, (0.0, other)), (link, other))
    labels = {}
    for index in kept:
        profile = profiles[index]
        if index in asked:
            label = Label("asked", _why_asked(graph, profile))
        elif index in nearest:
            label = Label("needed", _why_needed(graph, profile, profiles[nearest[index][1]]))
        else:
            label = Label("needed", "nothing sets it apart from the rest of the change")
        labels[profile.unit.number] = label
    return labels


def _place(profile: Profile) -> tuple[str, object]:
    return profile.unit.file.path, profile.unit.symbol or profile.unit.number


def _why_asked(graph: Graph, profile: Profile) -> str:
    if profile.host in graph.ask.task.names:
        return f"the task names {profile.host}"
    words = _task_words(graph, [profile])
    return f"it has the task's {_quoted(words)}" if words else "it is nearest to the task"


def _why_needed(graph: Graph, profile: Profile, anchor: Profile) -> str:
    target = name_of(anchor.unit)
    if profile.role in ("test", "docs", "changelog"):
        return f"it {'tests' if profile.role == 'test' else 'documents'} {target}"
    if anchor.host in profile.names:
        return f"it uses {target}"
    if used := (profile.declared | {profile.host}) & anchor.names:
        return f"{target} uses {min(used)}"
    shared = sorted(profile.edited & anchor.edited)
    if rarest := max(shared, key=graph.ask.vocabulary.of_name, default=None):
        return f"it shares {rarest} with {target}"
    return f"it goes with {target}"


def _stray(graph: Graph, group: list[int], kept: list[int], derived: list[Unit]) -> Stray:
    profiles = sorted((graph.profiles[n] for n in group), key=lambda p: (p.role != "code", -p.size))
    centre = graph.profiles[
        max(kept, key=lambda n: (graph.profiles[n].role == "code", graph.relevance[n]))
    ]
    here = _task_words(graph, profiles)
    missing = [word for word in _task_words(graph, [centre]) if word not in here]
    if not here:
        words = "it has none of the task's words"
    elif missing:
        words = f"it lacks the task's {_quoted(missing)}"
    else:
        words = "it matches the task less than the rest does"
    why = f"{words}, and little ties it to the change in {name_of(centre.unit)}"
    return Stray([p.unit for p in profiles] + _locks_of(profiles, graph, kept, derived), why)


def _locks_of(
    profiles: list[Profile], graph: Graph, kept: list[int], derived: list[Unit]
) -> list[Unit]:
    """A lock file strays when the only manifests beside it that changed do."""

    def folders(some: Iterable[Profile]) -> set[str]:
        return {posixpath.dirname(p.unit.file.path) for p in some if p.role == "config"}

    strayed = folders(profiles) - folders(graph.profiles[n] for n in kept)
    return [
        u for u in derived if u.file.kind == "lock" and posixpath.dirname(u.file.path) in strayed
    ]


def _task_words(graph: Graph, profiles: list[Profile]) -> list[str]:
    """Those of the task's words that the units have, as the task spells them, weightiest first."""
    ask = graph.ask
    found = {
        word
        for profile in profiles
        for field in (profile.line_words, profile.symbol_words, profile.path_words)
        for word in ask.words.keys() & field.members
    }
    return [
        *dict.fromkeys(ask.spelling[w] for w in sorted(found, key=lambda w: (-ask.words[w], w)))
    ]


def _quoted(words: list[str]) -> str:
    return listed([f'"{word}"' for word in words[:3]])


def name_of(unit: Unit) -> str:
    return unit.symbol.qualified if unit.symbol else unit.file.path
