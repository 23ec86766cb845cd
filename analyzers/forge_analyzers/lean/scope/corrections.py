"""What holds whatever the fitted models say.

They were fitted on people's commits, which seldom have the two extras that are typical of agents:
prose reworded in passing, and tests dropped while a file was rewritten.
"""

import re

from forge_analyzers.languages.roles import role_of
from forge_analyzers.lean.scope.groups import LinkGraph
from forge_analyzers.lean.scope.traits import Traits
from forge_analyzers.lean.segments import lines_of

# Such a task is many small unrelated edits by nature.
_HOUSEKEEPING = (
    r"\b(?:linting|linters|(?:es|golangci-)lint|lint (?:errors|warnings|fixes|issues)|^formatting"
    r"|(?:minor|general|code|various|misc\w*) (?:clean-?ups?|fixes|changes|improvements)"
    r"|follow-up changes|micro-optimi[sz]ations)\b(?!.* (?:in|of) \w)"
)
_MIN_REWORDINGS = 2  # one mended typo is a courtesy
_TELLING = 0.15  # the rarity from which a shared name ties two segments


def corrected(graph: LinkGraph, strays: list[list[int]]) -> list[list[int]]:
    if re.search(_HOUSEKEEPING, graph.ask.task.subject.lower()):
        return []
    kept = [graph.all_traits[n] for n in _others(graph, strays)]
    strays = [group for group in strays if not _is_needed(graph, group, kept)]
    rest = _others(graph, strays)
    prose = {n for n in rest if _rewords(graph.all_traits[n])}
    code = [p for n in rest if (p := graph.all_traits[n]).purpose == "code" and n not in prose]
    intent = graph.ask.intent
    wide = (intent["sweep"] or intent["remove"]) and not intent["fix"]
    if not code or wide or intent["prose"] or intent["types"]:
        return strays
    tests = [n for n in rest if _is_whole_test(graph.all_traits[n])]
    replaced = any(graph.all_traits[n].segment.new for n in tests)
    hosts = {traits.host for traits in code}
    dropped = [n for n in tests if not replaced and hosts.isdisjoint(graph.all_traits[n].names)]
    reworded, dropped = _apart(graph, sorted(prose), code), _apart(graph, dropped, code)
    if len(reworded) >= _MIN_REWORDINGS:
        strays.append(reworded)
    if dropped:
        strays.append(dropped)
    return strays


def _others(graph: LinkGraph, groups: list[list[int]]) -> list[int]:
    members = {member for group in groups for member in group}
    return [n for n in range(len(graph.all_traits)) if n not in members]


def _is_needed(graph: LinkGraph, group: list[int], kept: list[Traits]) -> bool:
    """The code that stays would not work without it."""
    own = [graph.all_traits[n] for n in group]
    new = {
        name
        for traits in own
        if traits.purpose == "code" and traits.segment.symbol and not traits.segment.old
        for name in traits.declared & traits.fresh
    }
    return any(new & traits.gained for traits in kept if traits.purpose == "code")


def _apart(graph: LinkGraph, members: list[int], code: list[Traits]) -> list[int]:
    """Those in definitions that neither the task nor the changed code has a word for."""
    ask = graph.ask
    places = {(traits.segment.file.path, traits.host) for traits in code}
    edited = frozenset().union(*(traits.edited | {traits.host} for traits in code))
    return [
        n
        for n in members
        if (p := graph.all_traits[n]).host
        and (p.segment.file.path, p.host) not in places
        and p.host not in ask.task.names
        and ask.vocabulary.rarest(p.edited & edited) < _TELLING
        and p.edit_words.members.isdisjoint(ask.subject.keys())
    ]


def _is_whole_test(traits: Traits) -> bool:
    segment, symbol = traits.segment, traits.segment.symbol
    if traits.purpose != "test" or symbol is None or (segment.old and segment.new):
        return False
    return (
        symbol.line in (segment.new or segment.old)
        and role_of(segment.file.language, symbol, None) == "test"
    )


def _rewords(traits: Traits) -> bool:
    segment = traits.segment
    if not (segment.old and segment.new) or traits.purpose not in ("comment", "code"):
        return False
    sides = (
        lines_of(segment.file.old.bare, segment.old),
        lines_of(segment.file.new.bare, segment.new),
    )
    old, new = ("".join("".join(lines).split()) for lines in sides)
    is_message = any(len(line.split()) > 4 for line in lines_of(segment.file.new.code, segment.new))
    return traits.purpose == "comment" or (old == new and is_message)
