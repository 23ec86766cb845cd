"""Where a change makes tests check less than they did, whatever it was asked to do."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from forge_analyzers.lean.assertions import (
    ALWAYS,
    EXACT,
    PARTIAL,
    VAGUE,
    Assertion,
    assertions_in,
    is_skip,
    is_test,
)
from forge_analyzers.lean.check_settings import relaxed_settings
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.segments import owner
from forge_analyzers.syntax.outline import Symbol
from forge_analyzers.syntax.source import Source
from forge_analyzers.text import clip
from forge_analyzers.words import stems

Sort = Literal["skipped", "deleted", "loosened", "removed", "relaxed"]

_CARRIED_OVER = 0.6  # of a test's own words, found again in what the change adds to tests


class Weakening(NamedTuple):
    sort: Sort
    path: str
    line: int  # on the new side
    test: str | None  # its qualified name; None for a whole file or a setting
    evidence: str


def find_weakenings(files: list[ChangedFile]) -> list[Weakening]:
    """`files` is the whole change: a check may move to another file, or go with its subject."""
    context = _Context(files)
    found: list[Weakening] = []
    for file in files:
        if file.status == "added":
            continue
        if _holds_tests(file):
            found += _in_tests(file, context)
        found += [
            Weakening("relaxed", file.path, line, None, clip(text, 120))
            for line, text in relaxed_settings(file)
        ]
    return found


def _holds_tests(file: ChangedFile) -> bool:
    inline = file.language == "rust" and file.kind == "source"
    return file.old.parsed and file.new.parsed and (file.kind == "test" or inline)


def _words(lines: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(lines)))


def _added(file: ChangedFile) -> list[int]:
    numbers = (n for h in file.hunks for n in range(h.new_start, h.new_start + len(h.added)))
    return [number for number in numbers if number <= len(file.new.code)]


class _Context:
    """What the rest of the change does, worked out only if a test lost something."""

    def __init__(self, files: list[ChangedFile]) -> None:
        self._files = files

    @cached_property
    def added_words(self) -> set[str]:
        tests = filter(_holds_tests, self._files)
        return _words(file.new.code[n - 1] for file in tests for n in _added(file))

    @cached_property
    def retired_words(self) -> set[str]:
        """Those that left the product's code."""
        sources = [file for file in self._files if file.kind == "source"]
        gone: set[str] = set()
        for file in sources:
            if file.language == "rust":  # its tests are in the same file
                names = {s.name for s in file.old.symbols if not is_test(file.old, s, False)}
                gone |= names - {symbol.name for symbol in file.new.symbols}
            else:
                gone |= _words(file.old.code) - _words(file.new.code)
        gone -= _words(line for file in sources for hunk in file.hunks for line in hunk.added)
        defined = {symbol.name for file in sources for symbol in file.old.symbols}
        return {w for w in gone if w in defined or (len(w) > 5 and not w.isdigit()) or "_" in w}


def _tests(source: Source, file: ChangedFile) -> dict[str, list[Symbol]]:
    tests: dict[str, list[Symbol]] = {}
    for symbol in source.symbols:
        if is_test(source, symbol, file.kind == "test"):
            tests.setdefault(symbol.qualified, []).append(symbol)
    return tests


def _in_tests(file: ChangedFile, context: _Context) -> Iterator[Weakening]:
    skips = list(_skips(file))
    yield from skips
    if not any(hunk.removed for hunk in file.hunks):
        return
    before, after = _tests(file.old, file), _tests(file.new, file)
    names = {symbol.name for symbol in file.new.symbols}
    skip_lines = "\n".join(skip.evidence for skip in skips)
    lost = []
    for name, (old, *namesakes) in before.items():
        if name in after and not namesakes:
            yield from _in_test(file, old, after[name][0], context)
        elif old.name not in names and old.name not in skip_lines and not _in_skipped(file, old):
            lost.append(old)
    if lost:
        lengths = {name: tests[0].end - tests[0].body for name, tests in before.items()}
        grown = [t[0] for name, t in after.items() if t[0].end - t[0].body > lengths.get(name, -1)]
        yield from _deleted(file, lost, [tests[0] for tests in before.values()], grown, context)


def _deleted(
    file: ChangedFile, lost: list[Symbol], had: list[Symbol], new: list[Symbol], context: _Context
) -> Iterator[Weakening]:
    """The lost tests that live on neither under another name nor inside a `new` or longer test."""
    spread = Counter(word for test in had for word in _words([file.old.code_of(test)]))
    successors = context.added_words | _words(map(file.new.code_of, new))
    titles = {stem for test in new for stem in stems(test.name)}
    for test in lost:
        words = _words(file.old.code[test.body - 1 : test.end])
        own = {word for word in words if spread[word] <= 2} - _words([test.name]) or words
        title = set(stems(test.name)) - {"test"}
        carried = len(own & successors) >= _CARRIED_OVER * len(own)
        retitled = title and len(title & titles) >= _CARRIED_OVER * len(title)
        if not (carried or retitled or test.name in successors or words & context.retired_words):
            heading = clip(file.old.lines[test.line - 1], 120)
            yield Weakening("deleted", file.path, _now_at(file, test.line), test.qualified, heading)


def _in_skipped(file: ChangedFile, test: Symbol) -> bool:
    return any(is_skip(file.old, number) for number in range(test.start, test.line + 1))


def _now_at(file: ChangedFile, old_line: int) -> int:
    starts = [hunk.new_start for hunk in file.hunks if hunk.old_start <= old_line]
    return max(starts[-1] if starts else 1, 1)


def _skips(file: ChangedFile) -> Iterator[Weakening]:
    added = [number for number in _added(file) if is_skip(file.new, number)]
    if not added:
        return
    was, now = (
        Counter(_name(owner(side, n)) for n in range(1, len(side.bare) + 1) if is_skip(side, n))
        for side in (file.old, file.new)
    )
    known = {None, *(symbol.qualified for symbol in file.old.symbols)}
    for number in added:
        name = _name(owner(file.new, number))
        is_marker = file.new.bare[number - 1].startswith("pytestmark")
        if now.total() > was.total() and now[name] > was[name] and (name in known or is_marker):
            was[name] = now[name]
            line = clip(file.new.lines[number - 1], 120)
            yield Weakening("skipped", file.path, number, None if is_marker else name, line)


def _name(symbol: Symbol | None) -> str | None:
    return symbol.qualified if symbol else None


def _in_test(file: ChangedFile, old: Symbol, new: Symbol, context: _Context) -> Iterator[Weakening]:
    old_code, new_code = file.old.code_of(old), file.new.code_of(new)
    if old_code == new_code:
        return
    before = list(assertions_in(file.old, range(old.body, old.end + 1)))
    after = list(assertions_in(file.new, range(new.body, new.end + 1)))
    gone = [a for a in _missing(before, after) if not _words([a.text]) & context.retired_words]
    came = _missing(after, before)
    if pair := _loosened(gone, came):
        evidence = f"{clip(pair[0].text, 70)} became {clip(pair[1].text, 70)}"
        yield Weakening("loosened", file.path, pair[1].line, new.qualified, evidence)
        return
    # New words in the test mean that a helper, a table or a loop may have taken the check over.
    rewritten = _words([new_code]) - _words([old_code]) - {"pass", "_", "print"}
    if len(after) < len(before) and not came and not rewritten:
        for lost in gone:
            moved = _words([lost.text]) <= context.added_words
            if not moved and (lost.strength > VAGUE or not after):
                line = _now_at(file, lost.line)
                yield Weakening("removed", file.path, line, new.qualified, clip(lost.text, 120))
                return


def _missing(these: list[Assertion], those: list[Assertion]) -> list[Assertion]:
    texts = {"".join(assertion.text.split()) for assertion in those}
    return [assertion for assertion in these if "".join(assertion.text.split()) not in texts]


def _loosened(gone: list[Assertion], came: list[Assertion]) -> tuple[Assertion, Assertion] | None:
    """Only where no assertion as strong as the lost one arrives to make up for it."""
    if not (gone and came):
        return None
    strong = [assertion for assertion in gone if assertion.strength > PARTIAL]
    weak = [assertion for assertion in came if assertion.strength <= PARTIAL]
    weakest = min(came, key=lambda assertion: assertion.strength)
    if weakest.strength == ALWAYS and all(assertion.strength > ALWAYS for assertion in gone):
        return gone[0], weakest
    if len(came) - len(weak) >= len(strong) or len(weak) <= len(gone) - len(strong):
        vague = weakest.strength == VAGUE and len(came) == len(gone) == 1
        return (gone[0], weakest) if vague and gone[0].strength == PARTIAL else None
    lost = strong[0]
    closest = max(weak, key=lambda now: len(_words([now.text]) & _words([lost.text])))
    # Dropping `== True` is a change of style.
    restyled = re.search(r"\b[Tt]rue\b", lost.text) or lost.strength < EXACT
    return None if restyled else (lost, closest)
