"""An assertion that is removed or loosened, in a test that stays."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from forge_analyzers.base.text import clip, name_parts
from forge_analyzers.code.syntax.constructs import Code, Constructs, names_in, starting_on
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.segments import lines_of
from forge_analyzers.lean.weakenings.context import Surroundings, TestFile, Weakening, words_in
from forge_analyzers.lean.weakenings.strength import Strength, strength_of

# What people put where an assertion was.
_STAND_INS = {"pass", "_", "print", "console", "log", "Log", "Logf", "warn", "warnings"}
_FAILURES = {"err", "error", "throw", "throws", "raises", "rejects"}


class _Check(NamedTuple):
    code: Code
    line: int
    text: str
    strength: Strength

    @property
    def words(self) -> set[str]:
        return words_in(self.code)


def weakened_checks(tests: TestFile, surroundings: Surroundings) -> Iterator[Weakening]:
    """At most one for each test."""
    file = tests.file
    for old, new in tests.edited() if file.removed_lines else ():
        before, after = _checks(file.old, file.before, old), _checks(file.new, file.after, new)
        gone = [
            c for c in _only_in(before, after) if c.words.isdisjoint(surroundings.retired_words)
        ]
        came = _only_in(after, before)
        if pair := _loosened(gone, came):
            if _is_reversed(*pair) and surroundings.changes_behaviour:
                continue
            evidence = f"{clip(pair[0].text, 70)} became {clip(pair[1].text, 70)}"
            yield Weakening("loosened", file.path, pair[1].line, new.qualified, evidence)
        elif not came and not _is_rewritten(tests, old, new):
            dropped = [check for check in gone if not check.words <= surroundings.added_words]
            if dropped and _has_fewer_turns(tests, old, new, before, after):
                dropped = [c for c in dropped if not _is_about_edited_code(c, surroundings)]
            # A vague check adds nothing to the others, so it matters only as the last.
            for check in [c for c in dropped if c.strength > Strength.VAGUE or not after][:1]:
                line, evidence = tests.now_at(check.line), clip(check.text, 120)
                yield Weakening("removed", file.path, line, new.qualified, evidence)


def _checks(source: Source, constructs: Constructs, test: Symbol) -> list[_Check]:
    return [
        _Check(
            code,
            line,
            " ".join(part.strip() for part in lines_of(source.code, range(line, end + 1))),
            strength_of(code, source.language),
        )
        for code, line, end in starting_on(constructs.assertions, test.lines)
    ]


def _only_in(these: list[_Check], those: list[_Check]) -> list[_Check]:
    known = {_without_commas(check.code) for check in those}
    return [check for check in these if _without_commas(check.code) not in known]


def _without_commas(code: Code) -> Code:
    return tuple(text for text in code if text != ",")


def _is_reversed(old: _Check, new: _Check) -> bool:
    """It expects a failure where it expected a value, which is another result and no wider one."""
    names = set(names_in(new.code)) - set(old.code)
    came = {part for name in names for part in name_parts(name)}
    is_denied = not {"not", "no", "nil", "none", "null"}.isdisjoint(came)
    is_denied |= not {"!=", "!==", "or", "||"}.isdisjoint(new.code) or ("(", "!") in pairwise(
        new.code
    )
    return not came.isdisjoint(_FAILURES) and not is_denied and new.strength > Strength.VAGUE


def _has_fewer_turns(
    tests: TestFile, old: Symbol, new: Symbol, before: list[_Check], after: list[_Check]
) -> bool:
    """A step that it repeats, such as a key press, is taken less often, and so is its check."""
    was, now = _steps(tests.file.before, old), _steps(tests.file.after, new)
    return (
        bool(after) and was.keys() == now.keys() and (was - now).total() >= len(before) - len(after)
    )


def _steps(constructs: Constructs, test: Symbol) -> Counter[str]:
    checks = starting_on(constructs.assertions, test.lines)
    lines = set(test.lines) - {n for check in checks for n in range(check.line, check.end + 1)}
    calls = {call.line: call for call in reversed(starting_on(constructs.calls, lines))}
    return Counter(call.spellings[-1] for call in calls.values() if call.line != test.line)


def _is_about_edited_code(check: _Check, surroundings: Surroundings) -> bool:
    names = {word for word in check.words if len(name_parts(word)) > 1}
    return not names.isdisjoint(surroundings.edited_words)


def _is_rewritten(tests: TestFile, old: Symbol, new: Symbol) -> bool:
    """New words in the test mean that a helper, a table or a loop may have taken a check over."""
    before, after = tests.file.old.code_of(old), tests.file.new.code_of(new)
    return bool(words_in([after]) - words_in([before]) - _STAND_INS)


def _loosened(gone: list[_Check], came: list[_Check]) -> tuple[_Check, _Check] | None:
    """A check that went and the weaker one that stands for it, unless a strong one makes up."""
    if not (gone and came):
        return None
    weakest = min(came, key=lambda check: check.strength)
    if weakest.strength == Strength.ALWAYS < min(check.strength for check in gone):
        return gone[0], weakest
    if len(gone) == len(came) == 1 and gone[0].strength == Strength.PARTIAL:
        return (gone[0], weakest) if weakest.strength == Strength.VAGUE else None
    strong_gone = [check for check in gone if check.strength > Strength.PARTIAL]
    weak_came = [check for check in came if check.strength <= Strength.PARTIAL]
    fewer_strong = len(came) - len(weak_came) < len(strong_gone)
    more_weak = len(weak_came) > len(gone) - len(strong_gone)
    if not (fewer_strong and more_weak):
        return None
    lost = strong_gone[0]
    is_restyled = not lost.words.isdisjoint(("True", "true"))  # `== True` was dropped
    if is_restyled or lost.strength < Strength.EXACT:
        return None
    return lost, max(weak_came, key=lambda check: len(check.words & lost.words))
