"""New classes, interfaces, types or functions that the task does not name or need.

Finds two things among the definitions that a change adds to source files:

- a layer with one user: a new base class or interface with a single implementation, together with
  that implementation and any factory or registry for it;
- a definition that nothing uses. In a fix, one that only its own new test uses is unused too.

## Why it hurts

Each layer is something that every later reader must learn, built for a second case that may never
come. Unused code has to be kept working all the same.

## Example

For "fix the rounding of prices", bad:

    class Rounder(ABC): ...
    class HalfUpRounder(Rounder): ...
    def make_rounder(): return HalfUpRounder()

    def price(x): return make_rounder().round(x)

Good:

    def price(x): return round(x, 2)

## When it stays quiet

- The task names the definition, in code or in words, or asks for a design ("extract an interface",
  "make it pluggable").
- It is public and the task asks for a feature, whose callers may be outside the repository.
- It is a helper that the change uses, or was only edited, moved or renamed.
- It is a member, an override, a test, or an entry point that is decorated, exported from the
  package or found by its name (`main`, `pytest_configure`).
"""

import re
from collections.abc import Iterator

from forge_analyzers.base.text import identifiers, listed, name_stems
from forge_analyzers.code.languages.roles import is_registered, is_test_module
from forge_analyzers.lean.parsed import Definition, ParsedChange
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.rules.scratch_file import scratch_paths
from forge_analyzers.lean.segments import Segment
from forge_analyzers.lean.uses import Uses
from forge_analyzers.task.task import Task
from forge_analyzers.task.wishes import ASKED_BY, Wish

NEEDS_TASK = True

# "Fix the mock backend" names what is broken; "fix it by adding a backend" asks for a design.
_TITLED_FIX = r"(?i)(?!.*\band (?:add|implement|expose)\b)(?:bug|hot)?fix"
_TITLED_TESTS = r"(?i)tests?(?:\([^()]*\))?:"  # such work may add a seam for the tests alone
_MEANS = r"(?:\n|\b(?:by|with|using|via|through|and)\b).{0,60}"
_LAYER_NAME = r"(?i)factory|registry|provider|builder|strategy|manager"
_FOUND_BY_NAME = r"(?i)(?:^|/)(?:examples?|samples?|bench\w*|migrations?|fuzz)/"
_MAX_LAYERED_FEATURE = 120  # lines; a feature of some size may have a design of its own


def check(parsed: ParsedChange) -> Iterator[Hit]:
    task = parsed.task
    assert task is not None
    new = _candidates(parsed, task)
    if not new:
        return
    uses = Uses(parsed, new)
    titled_fix = re.match(_TITLED_FIX, task.subject)
    feature = not titled_fix and task.wants(Wish.FEATURE)
    fix = not feature and not task.is_plan
    small = not feature or (parsed.stats.reviewable or 0) <= _MAX_LAYERED_FEATURE

    layers, bases = _layers(new, parsed, uses, feature) if small else ([], [])
    if layers and not task.asks_for((_MEANS if titled_fix else "") + ASKED_BY[Wish.DESIGN]):
        yield _hit(
            layers,
            f"{_names(layers)} add a layer that the task does not ask for",
            f"{_names(bases)} {'has' if len(bases) == 1 else 'each have'} one implementation",
            "write the one case directly; add the layer when a second one comes",
            parsed,
        )
    in_layers = {definition.symbol.name for definition in layers}
    optional = [
        definition
        for definition in new
        if definition.symbol.name not in in_layers and _needs_a_user(definition, task, fix, uses)
    ]
    tests_count = not fix or bool(re.match(_TITLED_TESTS, task.subject))
    suspects = uses.unreached(optional, tests_count=tests_count)
    # Code that was there before may look a public name up.
    optional = [d for d in suspects if _is_private(d) or not parsed.base.has_word(d.symbol.name)]
    optional = [d for d in optional if not (uses.in_tests[d.symbol.name] and _serves_tests(d))]
    if unused := uses.unreached(optional, tests_count=tests_count):
        tested = any(uses.in_tests[definition.symbol.name] for definition in unused)
        yield _hit(
            unused,
            f"{_names(unused)} {'is' if len(unused) == 1 else 'are'} new, and not asked for",
            f"{'only tests use' if tested else 'nothing in the repository uses'} "
            + ("it" if len(unused) == 1 else "them"),
            "remove, or add with the change that needs it",
            parsed,
        )


def _serves_tests(definition: Definition) -> bool:
    """As what is in `testutil/`, `httptest/` or `testHelpers.ts` does."""
    parts = definition.file.path.lower().split("/")
    return any(part.startswith("test") or part.endswith("test") for part in parts)


def _candidates(parsed: ParsedChange, task: Task) -> list[Definition]:
    new = [
        definition
        for definition in parsed.definitions
        if definition.status == "new"
        and definition.file.kind == "source"
        and definition.symbol.kind in ("function", "class", "interface", "type")
        and definition.symbol.name not in task.names
        and _stands_alone(definition)
    ]
    scratch = scratch_paths(parsed) if new else set()
    return [definition for definition in new if definition.file.path not in scratch]


def _stands_alone(definition: Definition) -> bool:
    """Not a member, nor in a module of tests."""
    around = definition.file.new.enclosing(definition.symbol)[1:]
    language = definition.file.language
    return all(s.kind == "module" and not is_test_module(language, s) for s in around)


def _layers(
    new: list[Definition], parsed: ParsedChange, uses: Uses, feature: bool
) -> tuple[list[Definition], list[Definition]]:
    """Everything in a layer, and the bases among that. A test's fake is a second implementation."""
    heirs: dict[str, set[str]] = {}
    for file in parsed.files:
        for symbol in file.new.symbols:
            for name in {*symbol.bases} - {symbol.name}:  # as in `Logger(logging.Logger)`
                heirs.setdefault(name, set()).add(symbol.name)
    by_name = {definition.symbol.name: definition for definition in new}
    heirs |= _implementations_by_methods(new, parsed)
    members: set[str] = set()
    bases = []
    for name, base in by_name.items():
        heir, *more = heirs.get(name) or [""]
        if more or heir not in by_name or _is_plain_data(base):
            continue
        makers = {
            user
            for user in uses.users_of(heir) - {heir, name}
            if re.search(_LAYER_NAME, user)
            or re.match(r"(?i)_?(?:make|create|get|build|new)", user)
        }
        if makers or not feature:
            members |= {name, heir, *makers}
            bases.append(base)
    return [definition for definition in new if definition.symbol.name in members], bases


def _implementations_by_methods(new: list[Definition], parsed: ParsedChange) -> dict[str, set[str]]:
    """Where a type implements an interface by having its methods."""
    owners: dict[str, set[str]] = {}
    for file in parsed.files:
        for symbol in file.new.symbols if file.language.definitions.implements_by_methods else ():
            if symbol.kind == "method" and symbol.parent < 0:
                owners.setdefault(symbol.name, set()).add(symbol.qualified.partition(".")[0])
    found = {}
    for definition in new:
        if (
            definition.file.language.definitions.implements_by_methods
            and definition.symbol.kind == "interface"
        ):
            methods = _method_names(definition)
            if having := [owners.get(method, set()) for method in methods]:
                found[definition.symbol.name] = set.intersection(*having)
    return found


def _method_names(definition: Definition) -> list[str]:
    source, holder = definition.file.new, definition.symbol
    inside = (symbol for symbol in source.symbols if symbol.line in holder.lines)
    return [symbol.name for symbol in inside if symbol.kind == "method"]


def _is_plain_data(base: Definition) -> bool:
    """Errors form families, and some interfaces extend each other only to describe shapes."""
    if base.symbol.name.endswith(("Error", "Exception", "Warning")):
        return True
    describes_data = (
        base.file.language.definitions.interfaces_describe_data and base.symbol.kind != "class"
    )
    return describes_data and not _method_names(base)


def _needs_a_user(definition: Definition, task: Task, fix: bool, uses: Uses) -> bool:
    """Whether it has no reason to exist unless the change uses it."""
    file, symbol, language = definition.file, definition.symbol, definition.file.language
    if symbol.name in language.definitions.entry_points or re.search(_FOUND_BY_NAME, file.path):
        return False
    if file.path in language.definitions.declaration_files or not symbol.name.isidentifier():
        return False
    if is_registered(language, symbol) or "default" in symbol.heading:
        return False
    foreign_bases = set(symbol.bases) - uses.names
    if any(base not in language.definitions.inert_bases for base in foreign_bases):
        return False
    if uses.follows_convention(definition) or uses.frameworks.loads_name(file.path, symbol.name):
        return False
    stems = name_stems(symbol.name)
    said = sum(stem in task.words for stem in stems)
    if said == len(stems):
        return False
    if fix or _is_private(definition):
        return True
    # A feature may bring public names, but one that shares no word with it and sits in an old
    # file beside what was asked for is an extra.
    return not said and file.status == "modified" and _names_its_api(task, uses)


def _names_its_api(task: Task, uses: Uses) -> bool:
    return "\n" not in task.text and not task.names.isdisjoint(uses.defined_anew)


def _is_private(definition: Definition) -> bool:
    """A script that imports nothing may be a classic one, whose definitions are all global."""
    file = definition.file
    is_module = not file.language.definitions.scripts_share_names or bool(file.new.imports)
    return is_module and file.language.definitions.is_private(definition.symbol)


def _names(definitions: list[Definition]) -> str:
    return listed([*dict.fromkeys(definition.symbol.name for definition in definitions)])


def _hit(
    found: list[Definition], message: str, evidence: str, step: str, parsed: ParsedChange
) -> Hit:
    first = found[0]
    where = (first.file.path, first.symbol.line, first.symbol.qualified)
    return Hit(*where, message, evidence, step, _segments(found, parsed))


def _segments(found: list[Definition], parsed: ParsedChange) -> list[Segment]:
    """The definitions, their members, and the imports that nothing else in the file uses."""
    names = {definition.symbol.name for definition in found}
    segments: list[Segment] = []
    for path, file in {definition.file.path: definition.file for definition in found}.items():
        theirs = {
            segment.number: segment
            for segment in parsed.segments_by_path[path]
            if segment.new
            and any(
                symbol.kind != "method" and symbol.name in names
                for symbol in file.new.enclosing(segment.symbol)
            )
        }
        inside = {line for segment in theirs.values() for line in segment.new}
        used: dict[bool, set[str]] = {True: set(), False: set()}
        for number, line in enumerate(file.new.code, 1):
            if number not in file.new.import_lines:
                used[number in inside].update(identifiers(line))
        bound_at: dict[int, set[str]] = {}
        for entry in file.new.imports:
            bound_at.setdefault(entry.start, set()).add(entry.alias)
        for segment in parsed.segments_by_path[path]:
            bound = {name for line in segment.new for name in bound_at.get(line, ())}
            if bound and not segment.old and bound <= used[True] - used[False]:
                theirs[segment.number] = segment
        segments += theirs.values()
    return segments
