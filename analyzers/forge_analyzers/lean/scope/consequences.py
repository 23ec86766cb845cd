"""Small edits that no word leads to, but which the task or the rest of the change calls for."""

import re
from collections import Counter

from forge_analyzers.base.text import identifiers, name_parts
from forge_analyzers.lean.scope.ask import Ask
from forge_analyzers.lean.scope.traits import Traits
from forge_analyzers.lean.segments import lines_of

TELLING = 0.2  # the rarity from which a shared name ties two segments

_MAX_LINES = 8  # removed and added
_MAX_CHARACTERS = 400
_OWN_VERSION = (
    r"""(?i)(?:(?:export |pub |const |var |val )*"?_*(?:app_?)?version_*"? *[:=] *)?"""
    r"""["']?v?\d++\.\d[\w.+-]*["']?[,;]?"""
)
_FORMATS = {"schema", "db", "database", "cache", "format", "storage", "migration"}
_NUMBER = r"\d++(?:[._]\d++)*+"
_NOT_A_VALUE = r"(?m)^[ \t]*+\d++[.)] |#\d++"  # an item of a list, or an issue
_DISTINCTIVE = 3  # characters of a number
_QUOTED = r"""(?<!\w)(["'`])([^"'`]{1,200}+)\1"""
_MIN_QUOTED_WORDS = 3
_DIGEST = r"[\w+/=-]{32,}+"
_DIGEST_NAME = r"(?i)hash|sha\d|checksum|digest|integrity"


class Consequences:
    def __init__(self, ask: Ask, kept: list[Traits]) -> None:
        """`kept` has the segments that are within the task."""
        self._ask = ask
        self._edits_settings = any(traits.purpose == "config" for traits in kept)
        code = [traits for traits in kept if traits.purpose == "code" and traits.segment.symbol]
        self._places = {(traits.segment.file.path, traits.segment.symbol) for traits in code}
        self._new = {n for t in code if not t.segment.old for n in t.declared & t.fresh}
        self._redeclared = {
            name
            for name in (traits.host for traits in code if _redeclares_a_variable(traits))
            if len(name_parts(name)) > 1 or ask.vocabulary.of_name(name) >= TELLING
        }
        self._renumberings = {_renumbering(*_texts(traits)) for traits in code if _is_small(traits)}
        stated = _numbers(re.sub(_NOT_A_VALUE, "", ask.task.text))
        # People say seconds where code has milliseconds.
        self._stated = {*stated, *(number + "000" for number in stated)}
        quoted = (_plain_words(text) for _, text in re.findall(_QUOTED, ask.task.text))
        self._quoted = [text for text in quoted if len(text.split()) >= _MIN_QUOTED_WORDS]

    def __contains__(self, traits: Traits) -> bool:
        if self._wires_in(traits):
            return True
        if not _is_small(traits):
            return False
        old, new = _texts(traits)
        return (
            _raises_a_version(traits, old, new)
            or self._has_expected_numbers(traits, old, new)
            or self._has_stated_text(old, new)
            or self._renews_a_digest(old, new)
            or self._closes_a_kept_edit(traits)
            or not traits.names.isdisjoint(self._redeclared)
        )

    def _wires_in(self, traits: Traits) -> bool:
        """Code that was there already starts to use a definition that the task brings."""
        symbol = traits.segment.symbol
        is_old = symbol is not None and symbol.line not in traits.segment.file.added_lines
        return traits.purpose == "code" and is_old and not self._new.isdisjoint(traits.gained)

    def _has_expected_numbers(self, traits: Traits, old: str, new: str) -> bool:
        """The task states them, or the requested code makes the same exchange."""
        left, arrived = _renumbering(old, new)
        if any(len(n.rstrip("0")) >= _DISTINCTIVE for n in (left | arrived) & self._stated):
            return True
        if not (arrived and _differ_only_in(_NUMBER, old, new)):
            return False
        # A short number is in many a task by chance, so it needs the old one or a word beside it.
        is_meant = left <= self._stated or not traits.line_words.members.isdisjoint(self._ask.words)
        return (arrived <= self._stated and is_meant) or (left, arrived) in self._renumberings

    def _has_stated_text(self, old: str, new: str) -> bool:
        """The task quotes the label or message that goes, or the one that comes."""
        before, after = _plain_words(old), _plain_words(new)
        return any(
            text in (before, after) or (text in before) != (text in after) for text in self._quoted
        )

    def _renews_a_digest(self, old: str, new: str) -> bool:
        """A checksum of the dependencies follows their manifest, as a lock file does."""
        is_a_digest = re.search(_DIGEST_NAME, new) and _differ_only_in(_DIGEST, old, new)
        return bool(is_a_digest) and self._edits_settings

    def _closes_a_kept_edit(self, traits: Traits) -> bool:
        """Such as the `) : null}` of a condition that is rewritten further up."""
        segment, file = traits.segment, traits.segment.file
        tokens = [*file.before.tokens_on(segment.old), *file.after.tokens_on(segment.new)]
        closes = bool(tokens) and tokens[0].text in (")", "]", "}")
        says_nothing = all(token.kind in ("mark", "keyword") for token in tokens)
        return closes and says_nothing and (file.path, segment.symbol) in self._places


def _is_small(traits: Traits) -> bool:
    segment = traits.segment
    return bool(segment.old and segment.new) and segment.size <= _MAX_LINES


def _redeclares_a_variable(traits: Traits) -> bool:
    """A field or a constant gets another type or value, to which its users may have to adapt."""
    symbol = traits.segment.symbol
    if symbol is None or symbol.kind != "variable" or traits.host not in traits.declared:
        return False
    return bool(traits.edited) and any(
        old.qualified == symbol.qualified for old in traits.segment.file.old.symbols
    )


def _texts(traits: Traits) -> tuple[str, str]:
    segment, file = traits.segment, traits.segment.file
    sides = lines_of(file.old.lines, segment.old), lines_of(file.new.lines, segment.new)
    old, new = ("\n".join(line.strip()[:_MAX_CHARACTERS] for line in side) for side in sides)
    return old, new


def _plain_words(text: str) -> str:
    """With a space at each end, so that `in` matches whole words only."""
    return f" {' '.join(identifiers(text.lower()))} "


def _differ_only_in(pattern: str, old: str, new: str) -> bool:
    return old != new and re.sub(pattern, "", old) == re.sub(pattern, "", new)


def _raises_a_version(traits: Traits, old: str, new: str) -> bool:
    """The project's, or that of what it stores. No task says so. A tool's version is not meant."""
    name = set(name_parts(traits.host))
    if "version" in name and name & _FORMATS:
        return _differ_only_in(_NUMBER, old, new)
    is_a_dotfile = traits.segment.file.path.rpartition("/")[2].startswith(".")
    return not is_a_dotfile and all(re.fullmatch(_OWN_VERSION, text[:100]) for text in (old, new))


def _renumbering(old: str, new: str) -> tuple[frozenset[str], frozenset[str]]:
    """The numbers that go, and those that come."""
    before, after = Counter(_numbers(old)), Counter(_numbers(new))
    return frozenset(before - after), frozenset(after - before)


def _numbers(text: str) -> list[str]:
    return [number.replace("_", "") for number in re.findall(_NUMBER, text)]
