"""A new breakpoint, focused test, or print that is marked as debugging.

A breakpoint (`breakpoint()`, `debugger`, `dbg!`) hangs whoever reaches it. A focused test
(`it.only`) turns the rest of the suite off while the build stays green. A marked print starts with
a word such as `DEBUG` or `here`, or shows its own source, as `f"{total=}"` does.

    def total(items):
        print("DEBUG", items)    <- remove it
        return sum(items)

Any other print is left alone. So is one behind a switch such as `verbose`, one that was only
moved, and one that the task asks for.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import listed
from forge_analyzers.code.syntax.constructs import Call, names_in, starting_on, strings_in
from forge_analyzers.lean.facts.leftovers import leftovers
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.rules import hit_at

# What people type into a string so as to find it in the output.
_MARKER = (
    r"(?:\\n)?\W{0,4}(?:(?:DEBUG|DBG|XXX+|HERE)\b|(?i:debug|dbg)[:\]]"
    r"|(?i:(?:got |in |reached )?here)[ !\d]{0,4}(?:\\n)?$)"
)
_SWITCH = r"(?i)debug|verbose|quiet|trace|dry_?run"


def check(parsed: ParsedChange) -> Iterator[Hit]:
    by_noun: dict[str, list[tuple[ChangedFile, int]]] = {}
    for file in parsed.files:
        if file.kind not in ("source", "test"):
            continue
        calls = starting_on(file.after.calls, parsed.written_lines(file))
        found = {call.line: noun for call, noun in _debugging(file, calls)}
        if found and file.path not in leftovers(parsed):
            for line in sorted(found.keys() - _switched_lines(file)):
                by_noun.setdefault(found[line], []).append((file, line))
    for noun, ((file, line), *others) in by_noun.items():
        is_focus = noun == "focused test"
        if not is_focus and parsed.task and parsed.task.mentions("debugging"):
            continue
        places = [f"{other.path}:{number}" for other, number in others]
        more = f", and more at {listed(places)}" if places else ""
        step = "take the focus off, so that every test runs" if is_focus else "remove it"
        yield hit_at(file, line, f"{noun} left in{more}", step)


def _debugging(file: ChangedFile, calls: list[Call]) -> Iterator[tuple[Call, str]]:
    language = file.language
    for call in _among(calls, language.idioms.print_calls):
        if _is_marked(call):
            yield call, "debug print"
    if file.holds_tests:
        for call in _among(calls, language.tests.focus_marks):
            if _has_title(call):
                yield call, "focused test"
    # A file that had such a call, or a new shell script that starts with `set -x`, means it.
    debuggers = language.idioms.debuggers
    stops = [] if language.is_shell and file.status == "added" else _among(calls, debuggers)
    if stops and not _among(file.old.constructs.calls, debuggers):
        yield from ((call, "debugging call") for call in stops)


def _among(calls: Iterable[Call], names: Names) -> list[Call]:
    return [call for call in calls if names.has_any(call.spellings)]


def _has_title(call: Call) -> bool:
    """`fit("adds", ...)` focuses a test, and `fit(data)` fits a model."""
    first = call.arguments[0][0] if call.arguments and call.arguments[0] else "a"
    return "." in call.callee or first[0] == '"' or first[0].isupper()


def _is_marked(call: Call) -> bool:
    code = [text for argument in call.arguments for text in argument]
    shows_its_source = ("=", "}") in pairwise(code)
    return shows_its_source or any(re.match(_MARKER, text) for text in strings_in(code)[:1])


def _switched_lines(file: ChangedFile) -> set[int]:
    """Those that run only when debugging is switched on, or that are how the program logs."""
    lines: set[int] = set()
    for branch in file.after.branches:
        if any(re.search(_SWITCH, name) for name in names_in(branch.condition)):
            lines.update(range(branch.line, branch.end + 1))
    for token, following in pairwise(file.after.tokens):
        if following.text in ("&&", "and") and re.search(_SWITCH, token.text):
            lines.add(token.line)
    for symbol in file.new.symbols:
        if re.search(r"(?i)debug|^_?log(?:ger)?$", symbol.name):
            lines.update(symbol.lines)
    return lines
