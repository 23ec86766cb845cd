"""A breakpoint, debug print or `.only` added to code that had none.

Finds added lines that:

- stop in a debugger or dump a value (`breakpoint()`, `debugger`, `binding.pry`, `dbg!`, `dd()`);
- focus a test, so that the others do not run (`it.only`, `fdescribe`);
- print with a marker such as `DEBUG`, `>>>` or `here`;
- print to standard output from a source file that printed nothing before.

## Why it hurts

A breakpoint hangs whoever reaches it. A focused test turns the rest of the suite off while the
build stays green. A stray print corrupts a program's output, and can leak what it shows.

## Example

Bad:

    def total(items):
        print("DEBUG", items)
        return sum(item.price for item in items)

Good:

    def total(items):
        return sum(item.price for item in items)

## When it stays quiet

- The task asks for it ("print the total", "add debug output"). An issue that merely shows a
  `print` asks for nothing.
- The line was only moved, or is in a comment or a string.
- An unmarked print is in a test, script, example, command line or new file, goes to standard
  error, or is switched by a flag such as `verbose`.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import pairwise

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import listed
from forge_analyzers.code.syntax.constructs import Branch, Call, names_in, starting_on, strings_in
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.rules.scratch_file import scratch_paths
from forge_analyzers.lean.speaking import is_a_program
from forge_analyzers.task.task import wants
from forge_analyzers.task.wishes import Wish

NEEDS_TASK = False


# What people type into a string so as to find it in the output.
_MARKER = (
    r"(?:\\n)?(?:\[?(?:DEBUG|DBG|XXX+|HERE)\b|\[?(?i:debug|dbg)[:\]]|>>>|!!!|."
    r"|(?i:(?:got |in |reached )?here)[ !\d]{0,4}(?:\\n)?$)"
)
_SWITCH = r"(?i)debug|verbose|quiet|trace|dry_?run"
_PRINTER = r"(?i)main|print|show|display|dump|report|usage|help|log|debug|warn"


class _Leftover(Enum):
    DEBUGGER = "debugging call"
    FOCUS = "focused test"
    PRINT = "debug print"


def check(parsed: ParsedChange) -> Iterator[Hit]:
    moved = {line.strip() for file in parsed.files for hunk in file.hunks for line in hunk.removed}
    scratch = scratch_paths(parsed)
    for file in parsed.files:
        if file.kind not in ("source", "test") or file.path in scratch:
            continue
        lines = {line for line in file.added_lines if file.new.lines[line - 1].strip() not in moved}
        found: dict[int, _Leftover] = {}
        for call, sort in _leftovers(file, starting_on(file.after.calls, lines), parsed):
            if not _is_switched(file, call):
                found.setdefault(call.line, sort)
        if found:
            yield _hit(file, found)


def _leftovers(
    file: ChangedFile, calls: list[Call], parsed: ParsedChange
) -> Iterator[tuple[Call, _Leftover]]:
    """Worst first."""
    language = file.language
    speaking = (language.idioms.debuggers, language.tests.focus_marks, language.idioms.print_calls)
    if not any(_among(calls, names) for names in speaking):
        return
    wants_debugging = wants(parsed.task, Wish.DEBUGGING)
    # A shell script that starts with `set -x` means it.
    if not wants_debugging and not (language.is_shell and file.status == "added"):
        yield from (
            (call, _Leftover.DEBUGGER) for call in _first_of(file, calls, language.idioms.debuggers)
        )
    if file.holds_tests and not wants(parsed.task, Wish.FOCUSED_TEST):
        titled = [call for call in calls if _has_title(call)]
        yield from (
            (call, _Leftover.FOCUS) for call in _first_of(file, titled, language.tests.focus_marks)
        )
    prints = _among(calls, language.idioms.print_calls)
    if prints and not wants_debugging:
        silent = _is_silent(file) and not wants(parsed.task, Wish.OUTPUT)
        for call in prints:
            if _is_marked(call) or (silent and not _is_deliberate(file, call)):
                yield call, _Leftover.PRINT


def _among(calls: Iterable[Call], names: Names) -> list[Call]:
    return [call for call in calls if names.has_any(call.spellings)]


def _first_of(file: ChangedFile, calls: list[Call], names: Names) -> list[Call]:
    """Those calls, unless the file had such a call before."""
    found = _among(calls, names)
    return [] if found and _had(file, names) else found


def _had(file: ChangedFile, names: Names) -> bool:
    return bool(_among(file.old.constructs.calls, names))


def _has_title(call: Call) -> bool:
    """`fit("adds", ...)` focuses a test, and `fit(data)` fits a model."""
    first = call.arguments[0][0] if call.arguments and call.arguments[0] else "a"
    return "." in call.callee or first[0] == '"' or first[0].isupper()


def _is_marked(call: Call) -> bool:
    code = [text for argument in call.arguments for text in argument]
    shows_its_source = ("=", "}") in pairwise(code)  # f"{total=}"
    return shows_its_source or any(re.match(_MARKER, text) for text in strings_in(code))


def _is_switched(file: ChangedFile, call: Call) -> bool:
    conditions = [text for branch in _around(file, call) for text in branch.condition]
    own_line = [token.text for token in file.after.tokens_on(range(call.line, call.line + 1))]
    conditions += [text for text, after in pairwise(own_line) if after in ("&&", "and")]
    return any(re.search(_SWITCH, name) for name in names_in(conditions))


def _around(file: ChangedFile, call: Call) -> list[Branch]:
    return [branch for branch in file.after.branches if branch.line <= call.line <= branch.body_end]


def _is_silent(file: ChangedFile) -> bool:
    """Whether this is library code, which has had nothing to say so far."""
    if file.kind != "source" or file.status == "added" or file.language.is_shell:
        return False
    return not is_a_program(file) and not _had(file, file.language.idioms.print_calls)


def _is_deliberate(file: ChangedFile, call: Call) -> bool:
    language, symbol = file.language, file.new.owner_at(call.line)
    if symbol and re.search(_PRINTER, symbol.name):
        return True
    as_program = any(language.idioms.main_guard.has_any(b.condition) for b in _around(file, call))
    return as_program or language.idioms.aside_print_calls.has_any(call.spellings)


def _hit(file: ChangedFile, found: dict[int, _Leftover]) -> Hit:
    first, *others = found
    symbol = file.new.owner_at(first)
    message = f"{found[first].value} left in"
    if others:
        message += (
            f", and more on {'lines' if others[1:] else 'line'} {listed([*map(str, others)])}"
        )
    return Hit(
        file.path,
        first,
        symbol.qualified if symbol else None,
        message,
        file.new.lines[first - 1].strip()[:120],
        "take the focus off, so that every test runs"
        if found[first] is _Leftover.FOCUS
        else "remove it, or use the project's logger",
    )
