"""Links that need no model: a style, template or translation and its user, a file and its tests."""

from collections.abc import Iterator

from forge_analyzers.code.paths import subject_of
from forge_analyzers.code.syntax.outline import CALLABLE, Symbol
from forge_analyzers.lean.scope.assets import Asset, file_handles, mentions_in
from forge_analyzers.lean.scope.clusters import Links
from forge_analyzers.lean.scope.traits import Traits
from forge_analyzers.lean.scope.vocabulary import Vocabulary
from forge_analyzers.lean.segments import lines_of

# The segment that serves and the one that it serves, with the name that joins them.
Bonds = dict[tuple[int, int], str]

_STRENGTH = 0.95
_MAX_USERS = 6  # of one handle, so that time stays linear
_MAX_PARTS = 30  # of one template, likewise
_TELLING = 0.3  # the rarity from which a plain word is taken for the handle that it spells


def bonds_among(all_traits: list[Traits], vocabulary: Vocabulary) -> Bonds:
    uses = _uses_of_assets(all_traits, vocabulary)
    return dict([*_filled_templates(all_traits), *uses, *_moved_tests(all_traits)])


def with_bonds(links: Links, bonds: Bonds) -> Links:
    pairs = ((min(pair), max(pair)) for pair in bonds)
    return links | {pair: max(links.get(pair, 0.0), _STRENGTH) for pair in pairs}


def _uses_of_assets(
    all_traits: list[Traits], vocabulary: Vocabulary
) -> Iterator[tuple[tuple[int, int], str]]:
    offered = {
        index: traits.handles | file_handles(traits.segment.file.path)
        for index, traits in enumerate(all_traits)
        if traits.asset
    }
    wanted = frozenset().union(*offered.values())
    users: dict[str, list[int]] = {}
    for index, traits in enumerate(all_traits) if wanted else ():
        segment = traits.segment
        if traits.purpose in ("docs", "changelog"):
            continue
        old = mentions_in(lines_of(segment.file.old.lines, segment.old)) & wanted
        new = mentions_in(lines_of(segment.file.new.lines, segment.new)) & wanted
        for handle in old | new:
            is_edited = (handle in old) != (handle in new)
            if not handle.isalpha() or (is_edited and vocabulary.of_name(handle) >= _TELLING):
                users.setdefault(handle, []).append(index)
    for index, handles in offered.items():
        for handle in sorted(handles):
            for user in users.get(handle, [])[:_MAX_USERS]:
                if user != index:
                    yield (index, user), handle


def _filled_templates(all_traits: list[Traits]) -> Iterator[tuple[tuple[int, int], str]]:
    """A function that renders a template gains or loses a name, and so does the template."""
    templates: dict[str, list[int]] = {}
    for index, traits in enumerate(all_traits):
        if traits.asset is Asset.TEMPLATE:
            templates.setdefault(traits.segment.file.path.rpartition("/")[2], []).append(index)
    rendered: dict[tuple[str, Symbol], list[str]] = {}
    for index, traits in enumerate(all_traits) if templates else ():
        segment, function = traits.segment, traits.segment.symbol
        if traits.purpose != "code" or function is None or function.kind not in CALLABLE:
            continue
        place = (segment.file.path, function)
        if place not in rendered:
            mentions = mentions_in(lines_of(segment.side.code, function.lines))
            rendered[place] = sorted(mentions & templates.keys())
        for name in rendered[place]:
            for template in templates[name][:_MAX_PARTS]:
                if all_traits[template].edited & traits.edited & traits.fresh:
                    yield (template, index), name


def _moved_tests(all_traits: list[Traits]) -> Iterator[tuple[tuple[int, int], str]]:
    """The tests of a file that is added, renamed or deleted."""
    moved = {
        subject_of(file.path): index
        for index, traits in enumerate(all_traits)
        if (file := traits.segment.file).kind == "source" and file.status != "modified"
    }
    for index, traits in enumerate(all_traits) if moved else ():
        file = traits.segment.file
        if file.kind == "test" and (subject := subject_of(file.path)) in moved:
            yield (index, moved[subject]), all_traits[moved[subject]].segment.file.path
