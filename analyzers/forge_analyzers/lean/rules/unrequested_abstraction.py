"""A new definition that nothing uses, or a new layer that serves a single case.

A layer is a base type with one implementation that is ever chosen, or a class with one method and
one user. The second case may never come. For "fix the rounding of prices":

    class Rounder(ABC): ...               <- round(x, 2) would do
    class HalfUp(Rounder): ...
    def make_rounder(): return HalfUp()

Any mention counts as a use, even in a test, a string or a document. A definition is left alone if
the task names it, a framework finds it, or it is public and all that the change does. A layer is
left alone if the task asks for a design, or in a change of over 120 lines.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import identifiers, listed
from forge_analyzers.code.languages.roles import is_test_module
from forge_analyzers.code.syntax.constructs import is_literal
from forge_analyzers.lean.facts.leftovers import leftovers
from forge_analyzers.lean.parsed import (
    Definition,
    ParsedChange,
    is_found_by_name,
    is_product,
    within,
)
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.segments import Segment
from forge_analyzers.task.task import Task

_MAX_LAYERED_CHANGE = 120  # lines; a feature of some size may have a design of its own
_MAX_MAKER_LINES = 6
_OTHER_CODE = ""  # as a user: anything that is not one of the new definitions

_Users = dict[str, set[str]]


def check(parsed: ParsedChange) -> Iterator[Hit]:
    task = parsed.task
    assert task is not None
    new = [each for each in parsed.definitions if _is_new_and_top_level(each)]
    new = [each for each in new if each.file.path not in leftovers(parsed)]
    if not new:
        return
    users = _users(parsed, new)
    if layer := _layers(parsed, task, new, users):
        yield _hit(
            parsed,
            layer,
            f"{_names(layer)} {'add' if layer[1:] else 'adds'} a layer for a single case",
            f"{layer[0].symbol.name} has one implementation in use, or one method and one user",
            "write the one case directly; add the layer when a second one comes",
        )
    in_layer = {each.symbol.name for each in layer}
    if unused := _unused(parsed, task, [d for d in new if d.symbol.name not in in_layer], users):
        is_one = len({each.symbol.name for each in unused}) == 1
        yield _hit(
            parsed,
            unused,
            f"{_names(unused)} {'is' if is_one else 'are'} new and unused",
            f"nothing else in the repository mentions {'it' if is_one else 'them'}",
            "remove it, or add what uses it" if is_one else "remove them, or add what uses them",
        )


def _is_new_and_top_level(definition: Definition) -> bool:
    file, symbol = definition.file, definition.symbol
    if definition.status != "new" or file.kind != "source" or not is_product(file.path):
        return False
    around = file.new.enclosing(symbol)[1:]
    is_free = all(s.kind == "module" and not is_test_module(file.language, s) for s in around)
    return is_free and symbol.kind in ("function", "class", "interface", "type")


def _users(parsed: ParsedChange, new: list[Definition]) -> _Users:
    """For each new name, the new definitions that mention it, and whether other code does."""
    users: _Users = {each.symbol.name: set() for each in new}
    holders = {(d.file.path, line): d.symbol.name for d in new for line in d.symbol.lines}
    for file in parsed.files:
        for number, line in enumerate(file.new.code, 1):
            for name in users.keys() & identifiers(line):
                # Some languages write a type's methods outside it.
                symbol = file.new.symbol_at(number)
                if not (symbol and symbol.qualified.partition(".")[0] == name):
                    users[name].add(holders.get((file.path, number), _OTHER_CODE))
    return users


def _layers(
    parsed: ParsedChange, task: Task, new: list[Definition], users: _Users
) -> list[Definition]:
    """The types that serve a single case, their implementations, and what makes those."""
    is_small = (parsed.stats.reviewable or 0) <= _MAX_LAYERED_CHANGE
    if not is_small or task.points_elsewhere or task.mentions("layer"):
        return []
    by_name = {each.symbol.name: each for each in new}
    heirs = parsed.heirs  # a test's fake is a second implementation
    used_once = {added.name for added in parsed.additions if added.kind == "layer"}
    members: set[str] = set()
    for name, each in by_name.items():
        if task.spells(name) or name.endswith(("Error", "Exception")):
            continue
        methods = _methods(each)
        found = heirs.get(name) or _types_with(methods, each, parsed)
        is_data = each.file.language.definitions.interfaces_describe_data and not methods
        is_base_of_one = len(found) == 1 and found <= by_name.keys() and not is_data
        # Such a class is a function with more steps. A new file may need one to hold its code.
        is_plain = each.symbol.kind == "class" and not (found or each.symbol.annotations)
        is_wrapper = is_plain and len(methods) == 1 and each.file.status == "modified"
        if is_base_of_one or (is_wrapper and name in used_once):
            makers = users[min(found, default=name)] & by_name.keys()
            members |= {m for m in makers if len(by_name[m].symbol.lines) <= _MAX_MAKER_LINES}
            members |= {name, *found}
        elif len(found) > 1 and found <= by_name.keys():
            makers = {user for heir in found for user in users[heir]} - found
            if len(makers) == 1 and _always_chooses_alike(min(makers), parsed):
                members |= {name, *found, *makers}
    return [each for each in new if each.symbol.name in members]


def _always_chooses_alike(maker: str, parsed: ParsedChange) -> bool:
    """Whether the product's one use of it is a call that gives it a constant."""
    files = [file for file in parsed.files if file.kind == "source"]
    given = [call.arguments for file in files for call in file.after.calls if call.name == maker]
    lines = (f.new.code[n - 1] for f in files for n in f.added_lines - f.new.import_lines)
    uses = identifiers("\n".join(lines)).count(maker) - 1
    is_constant = len(given) == 1 and all(is_literal(code[-1]) for code in given[0] if code)
    return uses == 1 and is_constant and all(len(code) == 1 or code[1] == "=" for code in given[0])


def _methods(definition: Definition) -> set[str]:
    file = definition.file
    members = within(file.new.symbols, definition.symbol.lines)
    names = {member.name for member in members if member.kind == "method"}
    return {name for name in names if name not in file.language.definitions.constructors}


def _types_with(methods: set[str], base: Definition, parsed: ParsedChange) -> set[str]:
    """In a language where a type implements an interface just by having its methods."""
    goes_by_methods = base.file.language.definitions.implements_by_methods
    if not goes_by_methods or base.symbol.kind != "interface":
        return set()
    owned: dict[str, set[str]] = {}
    for symbol in (symbol for file in parsed.files for symbol in file.new.symbols):
        if symbol.kind == "method" and symbol.parent < 0:
            owned.setdefault(symbol.qualified.partition(".")[0], set()).add(symbol.name)
    return {owner for owner, own in owned.items() if methods and methods <= own}


def _unused(
    parsed: ParsedChange, task: Task, new: list[Definition], users: _Users
) -> list[Definition]:
    suspects = _unreached([each for each in new if not task.spells(each.symbol.name)], users)
    suspects = _unreached([each for each in suspects if _needs_a_user(parsed, each, users)], users)
    # A public name may be the very thing that was asked for, for callers that are yet to come.
    own = {segment.number for segment in _segments(suspects, parsed)}
    has_other_work = any(s.file.kind == "source" and s.number not in own for s in parsed.segments)
    is_public_unasked = has_other_work and not task.points_elsewhere
    suspects = [
        each
        for each in suspects
        if _is_private(each) or (is_public_unasked and not parsed.base.has_word(each.symbol.name))
    ]
    return _unreached(suspects, users)


def _needs_a_user(parsed: ParsedChange, definition: Definition, users: _Users) -> bool:
    file, symbol = definition.file, definition.symbol
    # Whatever defines a base from elsewhere may look for the types that extend it.
    inert = file.language.definitions.inert_bases
    is_plain = all(base in users or base in inert for base in symbol.bases)
    return is_plain and symbol.name.isidentifier() and not is_found_by_name(parsed, file, symbol)


def _unreached(suspects: list[Definition], users: _Users) -> list[Definition]:
    """The suspects that nothing uses, apart from each other."""
    dead = {each.symbol.name for each in suspects}
    needs: dict[str, list[str]] = {}
    for name in dead:
        for user in users[name]:
            needs.setdefault(user, []).append(name)
    alive = [name for name in dead if not users[name] <= dead]
    while alive:
        name = alive.pop()
        dead.discard(name)
        alive += needs.pop(name, ())
    return [each for each in suspects if each.symbol.name in dead]


def _is_private(definition: Definition) -> bool:
    """A script that imports nothing may be a classic one, whose definitions are all global."""
    file = definition.file
    is_module = not file.language.definitions.scripts_share_names or bool(file.new.imports)
    return is_module and file.language.definitions.is_private(definition.symbol)


def _names(definitions: list[Definition]) -> str:
    return listed([*dict.fromkeys(definition.symbol.name for definition in definitions)])


def _hit(
    parsed: ParsedChange, found: list[Definition], message: str, evidence: str, step: str
) -> Hit:
    file, symbol = found[0].file, found[0].symbol
    segments = _segments(found, parsed)
    return Hit(file.path, symbol.line, symbol.qualified, message, evidence, step, segments)


def _segments(found: list[Definition], parsed: ParsedChange) -> list[Segment]:
    """The definitions, their members, and the imports that nothing else in the file uses."""
    names = {definition.symbol.name for definition in found}
    segments: list[Segment] = []
    for file in dict.fromkeys(definition.file for definition in found):
        added = [segment for segment in parsed.segments_by_path[file.path] if segment.new]
        hosts = ((segment, file.new.enclosing(segment.symbol)) for segment in added)
        theirs = [s for s, own in hosts if any(h.kind != "method" and h.name in names for h in own)]
        apart = {line for segment in theirs for line in segment.new} | file.new.import_lines
        rest = (line for number, line in enumerate(file.new.code, 1) if number not in apart)
        used = set(identifiers("\n".join(rest)))
        needed = {e.start for e in file.new.imports if not e.alias or e.alias in used}
        idle = {entry.start for entry in file.new.imports} - needed
        free = (segment for segment in added if not segment.old and needed.isdisjoint(segment.new))
        segments += theirs + [segment for segment in free if not idle.isdisjoint(segment.new)]
    return segments
