"""Segment to task: how much of what the task says is found in a segment."""

import math
from collections import Counter

from forge_analyzers.lean.scope.ask import Ask, covered
from forge_analyzers.lean.scope.matches import Matches
from forge_analyzers.lean.scope.traits import Traits
from forge_analyzers.lean.scope.weights import Features


def relevance_features(ask: Ask, all_traits: list[Traits], matches: Matches) -> list[Features]:
    """Each measure as it is, and relative to the segment that does best by it."""
    places = Counter(
        word for words in _by_definition(all_traits).values() for word in ask.words.keys() & words
    )
    telling = {word: ask.words[word] / times**0.5 for word, times in places.items()}
    rows = [_measures(ask, traits, telling) for traits in all_traits]
    for_requests = _shares_of_best(matches)
    for index, (row, traits) in enumerate(zip(rows, all_traits, strict=True)):
        row["match"] = math.log1p(matches.task.get(index, 0.0))
        row["request"] = for_requests.get(index, 0.0)
        row["context_match"] = math.log1p(matches.context.get(index, 0.0))
        row |= _context_measures(ask, traits)
    best = {name: max(row[name] for row in rows) for name in rows[0]}
    for row, traits in zip(rows, all_traits, strict=True):
        row |= {f"{name}_of_best": row[name] / (best[name] + 0.02) for name in best}
        row["best_match"] = best["match"]
        row["best_context_match"] = best["context_match"]
        row["has_context"] = bool(ask.task.context)
        row["spoken"] = ask.is_spoken
        row["task_length"] = math.log1p(len(ask.words))
        row["size"] = math.log1p(traits.size)
        row["prose"] = traits.purpose in ("docs", "changelog", "comment")
        row["test"] = traits.purpose == "test"
        row["import"] = traits.purpose == "import"
        growth = (len(traits.segment.new) - len(traits.segment.old)) / (traits.segment.size or 1)
        row["growth"] = growth
        row["growth_when_adding"] = ask.intent["add"] and growth
        row["growth_when_removing"] = ask.intent["remove"] and growth
        row["rewrite_when_sweeping"] = ask.intent["sweep"] and 1 - abs(growth)
        row["prose_when_asked"] = ask.intent["prose"] and row["prose"]
        row["signature_when_typing"] = ask.intent["types"] and bool(traits.declared)
        row["new_definition_when_fixing"] = ask.intent["fix"] and traits.host in traits.fresh
    return rows


def _measures(ask: Ask, traits: Traits, telling: dict[str, float]) -> Features:
    edit, line = traits.edit_words, traits.line_words.members
    symbol, path = traits.symbol_words.members, traits.path_words.members
    rare = ask.vocabulary
    own = line | symbol | path
    named = ask.whole.names & traits.edited
    host = rare.of_name(traits.host) ** 0.5 if traits.host in ask.whole.names else 0.0
    return {
        "edit": covered(ask.words, edit.members),
        "edit_density": rare.of_words(ask.words.keys() & edit.members) / edit.length**2,
        "lines": covered(ask.subject, line),
        "symbol": covered(ask.subject, symbol),
        "symbol_density": rare.of_words(ask.words.keys() & symbol) / traits.symbol_words.length**2,
        "path": covered(ask.subject, path),
        "own": covered(ask.subject, own) ** 0.5,
        "around": covered(ask.subject, own | traits.around_words.members),
        "telling": covered(telling, own),
        "rare_name": rare.rarest(named),
        "code_name": rare.rarest(ask.code_names & traits.names) ** 0.5,
        "host_named": host,
        "host_in_subject": host if traits.host in ask.subject_names else 0.0,
        "file_named": ask.whole.names_file(traits.segment.file.path),
    }


def _context_measures(ask: Ask, traits: Traits) -> Features:
    context, rare, edit = ask.context, ask.vocabulary, traits.edit_words
    return {
        "context_density": rare.of_words(context.worth.keys() & edit.members) / edit.length**2,
        "context_name": rare.rarest(context.code_names & traits.edited) ** 0.5,
        "context_host": rare.rarest(context.code_names & {traits.host}) ** 0.5,
        "context_path": rare.of_words(context.worth.keys() & traits.path_words.members)
        / traits.path_words.length**2,
        "context_file": context.names_file(traits.segment.file.path),
    }


def _shares_of_best(matches: Matches) -> dict[int, float]:
    """For each segment, how near it comes to the best match of the request that suits it most."""
    shares: dict[int, float] = {}
    for scores in matches.requests:
        best = max(scores.values(), default=0.0) + 0.5
        for index, score in scores.items():
            shares[index] = max(shares.get(index, 0.0), score / best)
    return shares


def _by_definition(all_traits: list[Traits]) -> dict[tuple[str, str], set[str]]:
    found: dict[tuple[str, str], set[str]] = {}
    for traits in all_traits:
        words = found.setdefault((traits.segment.file.path, traits.host), set())
        words |= traits.line_words.members | traits.symbol_words.members
        words |= traits.path_words.members
    return found
