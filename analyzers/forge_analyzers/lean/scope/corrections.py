"""What holds whatever the fitted models say."""

from forge_analyzers.code.languages.manifests import is_manifest
from forge_analyzers.code.languages.roles import role_of
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.scope.consequences import TELLING, Consequences
from forge_analyzers.lean.scope.groups import LinkGraph
from forge_analyzers.lean.scope.requested import is_wanted_kind
from forge_analyzers.lean.scope.traits import Traits
from forge_analyzers.lean.segments import lines_of

SMALLEST_SHARE = 0.01  # of the change; a group under that is not worth a finding

_MIN_REWORDINGS = 2  # one mended typo is a courtesy
_LEANS_ON = 0.6  # the link from which an unlisted file is a consequence of the plan


def corrected(graph: LinkGraph, strays: list[list[int]], asked_for: set[int]) -> list[list[int]]:
    """`asked_for` has the segments that a request plainly asks for."""
    strays = strays + _left_out_of_plan(graph, _others(graph, strays), asked_for)
    strays = _without_the_work(graph, strays)
    kept = {n: graph.all_traits[n] for n in _others(graph, strays)}
    serving = {server for server, user in graph.bonds if user in kept}
    consequences = Consequences(graph.ask, [*kept.values()])
    remainders = [
        _without(graph, consequences, [n for n in group if n not in serving]) for group in strays
    ]
    staying = [graph.all_traits[n] for n in _others(graph, remainders)]
    strays = [
        group
        for group in filter(None, remainders)
        if not _is_needed(graph, group, staying)
        and not all(is_wanted_kind(graph.ask.task, kind) for kind in graph.purposes_of(group))
    ]
    return strays + _in_passing(graph, _others(graph, strays), asked_for)


def _without_the_work(graph: LinkGraph, strays: list[list[int]]) -> list[list[int]]:
    """A test's title may repeat the task, while the fix that it tests has none of those words."""
    staying = graph.purposes_of(_others(graph, strays)) - {"import", "layout"}
    code = [group for group in strays if "code" in graph.purposes_of(group)]
    if staying != {"test"} or not code or is_wanted_kind(graph.ask.task, "test"):
        return strays
    work = max(code, key=lambda group: max(graph.relevance[n] for n in group))
    return [group for group in strays if group is not work]


def _without(graph: LinkGraph, consequences: Consequences, group: list[int]) -> list[int]:
    """Where the group's code is all needed, so are the imports and tests that came with it."""
    rest = [n for n in group if graph.all_traits[n] not in consequences]
    has_lost_its_code = "code" in graph.purposes_of(group) - graph.purposes_of(rest)
    return [] if has_lost_its_code else rest


def _left_out_of_plan(graph: LinkGraph, rest: list[int], asked_for: set[int]) -> list[list[int]]:
    """The source files and new settings files that a plan does not list, and on which the listed
    ones do not lean."""
    task = graph.ask.task
    by_file: dict[str, list[int]] = {}
    for n in rest if task.is_plan else ():
        file = graph.all_traits[n].segment.file
        if file.kind == "source" or (file.kind == "config" and _is_plain_data(file)):
            by_file.setdefault(file.path, []).append(n)
    unlisted = [members for path, members in by_file.items() if not task.names_file(path)]
    listed = {n for n in rest if task.names_file(graph.all_traits[n].segment.file.path)}
    if len(unlisted) > len({graph.all_traits[n].segment.file.path for n in listed}):
        return []  # the plan is no list of files
    tied = asked_for.union(
        *(
            pair
            for pair, link in graph.links.items()
            if link > _LEANS_ON and not listed.isdisjoint(pair)
        )
    )
    return [
        members
        for members in unlisted
        if tied.isdisjoint(members) and graph.purposes_of(members) & {"code", "config"}
    ]


def _is_plain_data(file: ChangedFile) -> bool:
    """A plan seldom lists what a tool needs beside the code, such as a manifest or a dotfile."""
    is_a_dotfile = file.path.rpartition("/")[2].startswith(".")
    is_for_a_tool = is_a_dotfile or is_manifest(file.path)
    return file.status == "added" and not is_for_a_tool


def _in_passing(graph: LinkGraph, rest: list[int], asked_for: set[int]) -> list[list[int]]:
    """The models were fitted on commits, which seldom have two extras that are typical of agents:
    prose reworded in passing, and tests dropped while a file was rewritten."""
    prose = {n for n in rest if _rewords(graph.all_traits[n])}
    code = [p for n in rest if (p := graph.all_traits[n]).purpose == "code" and n not in prose]
    intent = graph.ask.intent
    wide = (intent["sweep"] or intent["remove"]) and not intent["fix"]
    if not code or wide or intent["prose"] or intent["types"]:
        return []
    tests = [n for n in rest if _is_whole_test(graph.all_traits[n])]
    replaced = any(graph.all_traits[n].segment.new for n in tests)
    hosts = {traits.host for traits in code}
    dropped = [n for n in tests if not replaced and hosts.isdisjoint(graph.all_traits[n].names)]
    consequences = Consequences(graph.ask, code)
    unasked = [n for n in sorted(prose - asked_for) if graph.all_traits[n] not in consequences]
    reworded, dropped = _apart(graph, unasked, code), _apart(graph, dropped, code)
    lines = sum(graph.all_traits[n].size for n in reworded)
    is_a_trifle = lines < SMALLEST_SHARE * sum(traits.size for traits in graph.all_traits)
    groups = [reworded] if len(reworded) >= _MIN_REWORDINGS and not is_a_trifle else []
    return [*groups, dropped] if dropped else groups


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
    code = [traits for traits in kept if traits.purpose == "code"]
    return any(new & traits.gained for traits in code) or _takes_new_arguments(own, code)


def _takes_new_arguments(own: list[Traits], code: list[Traits]) -> bool:
    """It only edits functions whose signatures grow, and whose calls the kept code edits too."""
    hosts = {traits.host for traits in own}
    grown = {t.host for t in own if t.host in t.declared and t.gained and t.purpose == "code"}
    called = frozenset().union(*(traits.names for traits in code if traits.host not in hosts))
    edited_before = any(traits.segment.old for traits in own)
    return edited_before and bool(hosts & grown & called) and hosts <= grown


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
        and p.host not in edited
        and ask.vocabulary.rarest(p.edited & edited) < TELLING
        and _what_it_is_about(p).isdisjoint(ask.subject.keys())
    ]


def _what_it_is_about(traits: Traits) -> frozenset[str]:
    """A test's body has many words by chance, so its name speaks for it."""
    return (traits.symbol_words if traits.purpose == "test" else traits.edit_words).members


def _is_whole_test(traits: Traits) -> bool:
    segment, symbol = traits.segment, traits.segment.symbol
    if traits.purpose != "test" or symbol is None or (segment.old and segment.new):
        return False
    return (
        symbol.line in (segment.new or segment.old)
        and role_of(segment.file.language, symbol, None) == "test"
    )


def _reads_as_prose(line: str) -> bool:
    """A list of style classes, such as "flex gap-2 md:px-4", does not."""
    words = line.split()
    plain = sum(word.strip("\"'`.,:()").isalpha() for word in words)
    return len(words) > 4 and 2 * plain > len(words)


def _rewords(traits: Traits) -> bool:
    segment = traits.segment
    if not (segment.old and segment.new) or traits.purpose not in ("comment", "code"):
        return False
    sides = (
        lines_of(segment.file.old.bare, segment.old),
        lines_of(segment.file.new.bare, segment.new),
    )
    old, new = ("".join("".join(lines).split()) for lines in sides)
    is_message = any(map(_reads_as_prose, lines_of(segment.file.new.code, segment.new)))
    return traits.purpose == "comment" or (old == new and is_message)
