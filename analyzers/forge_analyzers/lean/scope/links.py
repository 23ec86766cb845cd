"""Segment to segment: signs that two segments are parts of one change."""

import math
import posixpath
from itertools import combinations

from forge_analyzers.lean.scope.ask import Ask, covered
from forge_analyzers.lean.scope.traits import Traits
from forge_analyzers.lean.scope.vocabulary import Vocabulary
from forge_analyzers.lean.scope.weights import Features

_ALL_PAIRS_UP_TO = 30
_KEYS_PER_SEGMENT = 8
_NEIGHBOURS_PER_KEY = 2
_PROSE = ("docs", "changelog")


def candidate_pairs(vocabulary: Vocabulary, all_traits: list[Traits]) -> list[tuple[int, int]]:
    """Every pair of a small change. Of a large one a bounded number for each segment, so that time
    stays linear: its neighbours in the diff, and among the segments that share its rarest names."""
    if len(all_traits) <= _ALL_PAIRS_UP_TO:
        return list(combinations(range(len(all_traits)), 2))
    holders: dict[object, list[int]] = {}
    for index, traits in enumerate(all_traits):
        for key in (None, traits.subject, traits.gained, *traits.edited | {traits.host}):
            holders.setdefault(key, []).append(index)
    earlier: dict[object, list[int]] = {}
    pairs: set[tuple[int, int]] = set()
    for index, traits in enumerate(all_traits):
        shared = [name for name in traits.edited | {traits.host} if len(holders[name]) > 1]
        shared.sort(key=lambda name: (-vocabulary.of_name(name), name))
        for key in (None, traits.subject, traits.gained, *shared[:_KEYS_PER_SEGMENT]):
            seen = earlier.setdefault(key, [])
            others = [holders[key][0], *seen[-_NEIGHBOURS_PER_KEY:]]
            pairs.update((other, index) for other in others if other < index)
            seen.append(index)
    return sorted(pairs)


def link_features(ask: Ask, a: Traits, b: Traits) -> Features:
    rarest, cosine = ask.vocabulary.rarest, ask.vocabulary.cosine
    file, other = a.segment.file, b.segment.file
    same_file = file is other
    gap = max(a.segment.start - b.segment.end, b.segment.start - a.segment.end, 0)
    same_symbol = (
        same_file and a.segment.symbol is not None and a.segment.symbol == b.segment.symbol
    )
    purposes = (a.purpose, b.purpose)
    prose, tests = sum(purpose in _PROSE for purpose in purposes), purposes.count("test")
    edited = a.edited & b.edited
    gained, lost = _overlap(a.gained, b.gained), _overlap(a.lost, b.lost)
    line_words = cosine(a.line_words, b.line_words)
    siblings = not same_file and _overlap(a.subject, b.subject)
    said_by_both = a.line_words.members & b.line_words.members
    return {
        "same_file": same_file,
        "same_symbol": same_symbol,
        "near": same_file and 1 / (1 + gap / 15),
        "same_folder": not same_file
        and posixpath.dirname(file.path) == posixpath.dirname(other.path),
        "sibling_files": siblings,
        "test_of_file": tests == 1 and siblings,
        "path_words": not same_file and cosine(a.path_words, b.path_words),
        "rarest_edited": rarest(edited),
        "edited_in_both": math.log1p(sum(map(ask.vocabulary.of_name, edited))),
        "fresh_name": rarest(a.fresh & b.fresh),
        "rarest_on_lines": rarest(a.names & b.names),
        "edit_words": cosine(a.edit_words, b.edit_words),
        "line_words": line_words,
        "prose_words": prose and line_words,
        "around_words": not same_symbol and cosine(a.around_words, b.around_words),
        "edit_near_other": max(
            cosine(a.edit_words, b.around_words), cosine(b.edit_words, a.around_words)
        ),
        "symbol_words": max(
            cosine(a.symbol_words, b.line_words), cosine(b.symbol_words, a.line_words)
        ),
        "path_in_lines": max(
            cosine(a.path_words, b.line_words), cosine(b.path_words, a.line_words)
        ),
        "same_gain": gained,
        "same_loss": lost,
        "same_edit": (gained * lost) ** 0.5,
        "uses_declared": rarest(a.declared & b.names | b.declared & a.names) ** 0.5,
        "uses_new_definition": max(
            _new_definition_used(ask, a, b), _new_definition_used(ask, b, a)
        ),
        "calls": rarest({a.host} & b.names | {b.host} & a.names) ** 0.5,
        "caller": not same_symbol and rarest({a.host} & b.around | {b.host} & a.around) ** 0.5,
        "namesakes": not same_symbol and bool(a.host) and a.host == b.host,
        "moved": max(_overlap(a.gained, b.lost), _overlap(a.lost, b.gained)),
        "both_removals": not a.gained and not b.gained,
        "one_removal": bool(a.gained) != bool(b.gained),
        "both_additions": not a.lost and not b.lost,
        "task_words_in_both": covered(ask.words, said_by_both),
        "one_test": tests == 1,
        "both_tests": tests == 2,
        "tests_in_one_file": tests == 2 and same_file,
        "one_prose": prose == 1,
        "both_prose": prose == 2,
        "both_changelog": purposes == ("changelog", "changelog"),
        "both_imports": purposes == ("import", "import"),
        "near_in_prose": prose == 2 and same_file and 1 / (1 + gap / 15),
        "an_import": "import" in purposes,
        "a_comment": "comment" in purposes or "layout" in purposes,
        "a_config": "config" in purposes,
        "one_asset": bool(a.asset) != bool(b.asset),
        "both_assets": bool(a.asset and b.asset),
        "handle_nearby": rarest(a.handles & b.around | b.handles & a.around) ** 0.5,
        "new_file": "added" in (file.status, other.status),
        "in_one_new_file": same_file and file.status in ("added", "deleted"),
        "smaller_size": math.log1p(min(a.size, b.size)),
        "larger_size": math.log1p(max(a.size, b.size)),
    }


def link_relevance_features(first: float, second: float) -> Features:
    """Apart from the rest, as they alone depend on another model."""
    return {"lower_relevance": min(first, second), "relevance_gap": abs(first - second)}


def _new_definition_used(ask: Ask, definer: Traits, user: Traits) -> float:
    """Nearly proof: one brings in or takes out a definition, and the other a use of it."""
    return float(ask.vocabulary.rarest(definer.declared & definer.fresh & user.edited) ** 0.25)


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0
