"""A class or an interface that stands around a single use."""

from collections.abc import Iterator

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import identifiers
from forge_analyzers.code.languages.roles import is_registered
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.lean.additions.added import Added, Standing
from forge_analyzers.lean.additions.survey import Survey, with_comments_above
from forge_analyzers.lean.parsed import Definition

_LAYER_NAMES = Names(
    "*Factory *Registry *Provider *Builder *Strategy *Manager *Service *Pipeline *Resolver *Wrapper"
    " *Helper *Adapter *Policy *Processor *Handler *Engine *Calculator *Formatter *Validator"
)
# These are how their platforms pass callbacks and data, and no choice of design.
_IDIOMS = Names(
    "*Delegate *DataSource *Listener *Callback *Observer *Props *State *Error *Exception"
)
_MAX_LINES = 40  # a longer class does some work of its own


def find(survey: Survey) -> Iterator[Added]:
    types = [
        definition
        for definition in survey.new_definitions
        if definition.symbol.kind in ("class", "interface") and definition.file.kind == "source"
        if definition.symbol.name not in _IDIOMS and not _is_handed_over(survey, definition)
    ]
    taken: set[str] = set()
    for definition in sorted(types, key=lambda each: each.symbol.kind != "interface"):
        file, symbol = definition.file, definition.symbol
        if symbol.name in taken:
            continue
        heirs = [
            s for other in survey.parsed.files for s in other.new.symbols if symbol.name in s.bases
        ]
        if not _is_layer(survey, definition, heirs):
            continue
        parts = [symbol, *(s for s in file.new.symbols if s in heirs or _makes(definition, s))]
        parts = [part for part in parts if part.line in file.added_lines]
        taken.update(part.name for part in parts)
        lines = frozenset().union(*(with_comments_above(file, part.lines) for part in parts))
        is_plainly_one = symbol.kind == "interface" or symbol.name in _LAYER_NAMES
        standing = Standing.RARE if is_plainly_one and not survey.is_large else Standing.UNASKED
        yield Added("layer", symbol.name, file, symbol.line, lines, standing, [symbol.name], True)


def _is_handed_over(survey: Survey, definition: Definition) -> bool:
    file, symbol = definition.file, definition.symbol
    has_foreign_base = any(
        base not in file.language.definitions.inert_bases for base in symbol.bases
    )
    is_loaded = survey.parsed.frameworks.loads_name(file.path, symbol.name)
    return has_foreign_base or is_loaded or is_registered(file.language, symbol)


def _is_layer(survey: Survey, definition: Definition, heirs: list[Symbol]) -> bool:
    """A test's fake is a second implementation, and a test that uses it a second use."""
    file, symbol = definition.file, definition.symbol
    members = [s for s in file.new.symbols if s.qualified.startswith(f"{symbol.qualified}.")]
    methods = [
        m
        for m in members
        if m.kind == "method" and m.name not in file.language.definitions.constructors
    ]
    if symbol.kind == "interface":
        is_only_a_shape = file.language.definitions.interfaces_describe_data and not methods
        return len(heirs) <= 1 and bool(members) and not is_only_a_shape
    if heirs or not methods or len(symbol.lines) > _MAX_LINES:
        return False
    own = {line for part in (symbol, *members) for line in part.lines}
    own |= {n for s in file.new.symbols if s.name == symbol.name for n in s.lines}
    uses = survey.uses_outside(symbol.name, file, own)
    is_beside_its_user = file.status != "added"
    return uses == 1 if is_beside_its_user else uses <= 2 and symbol.name in _LAYER_NAMES


def _makes(layer: Definition, symbol: Symbol) -> bool:
    """A function of a few lines that does no more than hand one out."""
    is_short = symbol.kind == "function" and len(symbol.lines) <= 4
    return is_short and layer.symbol.name in identifiers(layer.file.new.code_of(symbol))
