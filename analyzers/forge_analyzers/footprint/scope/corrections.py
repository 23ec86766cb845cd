"""What holds whatever the fitted models say.

They were fitted on people's commits, which seldom have the two extras that are typical of agents:
prose reworded in passing, and tests dropped while a file was rewritten.
"""

import re

from forge_analyzers.footprint.assertions import is_test
from forge_analyzers.footprint.scope.groups import Graph
from forge_analyzers.footprint.scope.profile import Profile
from forge_analyzers.footprint.units import lines_of

# Such a task is many small unrelated edits by nature.
_HOUSEKEEPING = (
    r"\b(?:linting|linters|(?:es|golangci-)lint|lint (?:errors|warnings|fixes|issues)|^formatting"
    r"|(?:minor|general|code|various|misc\w*) (?:clean-?ups?|fixes|changes|improvements)"
    r"|follow-up changes|micro-optimi[sz]ations)\b(?!.* (?:in|of) \w)"
)
_MIN_REWORDINGS = 2  # one mended typo is a courtesy
_TELLING = 0.15  # the rarity from which a shared name ties two units


def corrected(graph: Graph, strays: list[list[int]]) -> list[list[int]]:
    if re.search(_HOUSEKEEPING, graph.ask.task.subject.lower()):
        return []
    kept = [graph.profiles[n] for n in _others(graph, strays)]
    strays = [group for group in strays if not _is_needed(graph, group, kept)]
    rest = _others(graph, strays)
    prose = {n for n in rest if _rewords(graph.profiles[n])}
    code = [p for n in rest if (p := graph.profiles[n]).role == "code" and n not in prose]
    intent = graph.ask.intent
    wide = (intent["sweep"] or intent["remove"]) and not intent["fix"]
    if not code or wide or intent["prose"] or intent["types"]:
        return strays
    tests = [n for n in rest if _is_whole_test(graph.profiles[n])]
    replaced = any(graph.profiles[n].unit.new for n in tests)
    hosts = {profile.host for profile in code}
    dropped = [n for n in tests if not replaced and hosts.isdisjoint(graph.profiles[n].names)]
    reworded, dropped = _apart(graph, sorted(prose), code), _apart(graph, dropped, code)
    return strays + [reworded] * (len(reworded) >= _MIN_REWORDINGS) + [dropped] * bool(dropped)


def _others(graph: Graph, groups: list[list[int]]) -> list[int]:
    members = {member for group in groups for member in group}
    return [n for n in range(len(graph.profiles)) if n not in members]


def _is_needed(graph: Graph, group: list[int], kept: list[Profile]) -> bool:
    """The code that stays would not work without it."""
    own = [graph.profiles[n] for n in group]
    new = {
        name
        for profile in own
        if profile.role == "code" and profile.unit.symbol and not profile.unit.old
        for name in profile.declared & profile.fresh
    }
    return any(new & profile.gained for profile in kept if profile.role == "code")


def _apart(graph: Graph, members: list[int], code: list[Profile]) -> list[int]:
    """Those in definitions that neither the task nor the changed code has a word for."""
    ask = graph.ask
    places = {(profile.unit.file.path, profile.host) for profile in code}
    edited = frozenset().union(*(profile.edited | {profile.host} for profile in code))
    return [
        n
        for n in members
        if (p := graph.profiles[n]).host
        and (p.unit.file.path, p.host) not in places
        and p.host not in ask.task.names
        and ask.vocabulary.rarest(p.edited & edited) < _TELLING
        and p.edit_words.members.isdisjoint(ask.subject.keys())
    ]


def _is_whole_test(profile: Profile) -> bool:
    unit, symbol = profile.unit, profile.unit.symbol
    if profile.role != "test" or symbol is None or (unit.old and unit.new):
        return False
    return symbol.line in (unit.new or unit.old) and is_test(unit.side, symbol, True)


def _rewords(profile: Profile) -> bool:
    unit = profile.unit
    if not (unit.old and unit.new) or profile.role not in ("comment", "code"):
        return False
    sides = (lines_of(unit.file.old.bare, unit.old), lines_of(unit.file.new.bare, unit.new))
    old, new = ("".join("".join(lines).split()) for lines in sides)
    is_message = any(len(line.split()) > 4 for line in lines_of(unit.file.new.code, unit.new))
    return profile.role == "comment" or (old == new and is_message)
