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
from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.lean.facts import Facts
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.rules.scratch_file import scratch_paths
from forge_analyzers.lean.segments import owner
from forge_analyzers.task.reading.asks import asks
from forge_analyzers.text import listed

NEEDS_TASK = False


class _Idioms(NamedTuple):
    """Patterns for a line without its comments and the contents of its strings."""

    debugger: str
    prints: str
    focus: str = ""


_SCRIPTS = _Idioms(
    r"debugger\s*(?:[;}]|$)",
    r"console\.(?:log|debug|dir|trace|table)\(",
    r"(?:describe|context|suite|it|test)(?:\.\w+)?\.only[(.]|(?:fdescribe|fit)\(['\"`]",
)
_C_TRAP = r"(?:__builtin_debugtrap|__debugbreak|DebugBreak)\(|raise\(SIGTRAP"
_IDIOMS = {
    "python": _Idioms(
        r"breakpoint\(\)|(?:i?pdb|pudb|pytest|__import__\([^()]*\))\.set_trace\(|IPython\.embed\(",
        r"(?:print|(?:pprint\.)?pprint)\(",
    ),
    "javascript": _SCRIPTS,
    "typescript": _SCRIPTS,
    "go": _Idioms(
        r"runtime\.Breakpoint\(|spew\.Dump\(",
        r"(?:fmt\.Print(?:f|ln)?|println)\(",
        r"F(?:Describe|Context|It)\(\"",
    ),
    "rust": _Idioms(r"dbg!\(", r"e?print(?:ln)?!\("),
    "java": _Idioms(r"Thread\.dumpStack\(", r"System\.(?:out|err)\.print(?:f|ln)?\("),
    "kotlin": _Idioms(r"Thread\.dumpStack\(", r"(?:System\.(?:out|err)\.)?print(?:ln)?\("),
    "c": _Idioms(_C_TRAP, r"(?:printf|puts)\(|fprintf\(stderr"),
    "cpp": _Idioms(_C_TRAP, r"(?:printf|puts)\(|fprintf\(stderr|(?:cout|cerr) ?<<"),
    "csharp": _Idioms(
        r"(?:System\.Diagnostics\.)?Debugger\.(?:Break|Launch)\(",
        r"(?:System\.)?Console\.Write(?:Line)?\(",
    ),
    "ruby": _Idioms(
        r"binding\.(?:pry|irb|break)\b|(?:byebug|debugger)(?:$| if )",
        r"(?:puts|pp|p)(?:\(| [\w@:\"'])",
        r"(?:fdescribe|fcontext|fit) ['\"A-Z]|focus: true do",
    ),
    "php": _Idioms(r"(?:xdebug_break|var_dump|dd)\(", r"(?:print_r|dump)\((?![^;]*true\))"),
    "swift": _Idioms(r"raise\(SIG(?:TRAP|STOP)", r"(?:print|debugPrint|dump)\("),
    "bash": _Idioms(r"set -x$", r"(?:echo|printf) "),
}
_NOT_A_MEMBER = r"(?<![\w.$#@])(?<!->)"
_MARKER = (
    r"[\"'`](?:\\n)?(?:\[?(?:DEBUG|DBG|XXX+|HERE)\b|\[?(?i:debug|dbg)[:\]]|>>>|!!!|@@@"
    r"|(?i:(?:got |in |reached )?here)[ !\d]{0,4}(?:\\n)?[\"'`])|\bf[\"'].{0,80}\w=\}"
)
_STANDARD_ERROR = r"stderr|\bcerr\b|\beprint|System\.err|\bfile=|\bto: "
_SWITCH = r"(?i)^(?>.*?\b(?:if|unless|ifdef)\b).*(?:debug|verbose|quiet|trace|dry_?run)"
_TALKS = (
    r"(?i)(?:^|[/_.-])(?:main|cli|cmd|bin|commands?|scripts?|tools?|examples?|samples?|demos?"
    r"|bench\w*|perf|build|tasks|console|program|log|logger|logging|debug)(?:[/_.-]|$)"
)
_PRINTER = r"(?i)main|print|show|display|dump|report|usage|help|log|debug|warn"
_ASKS_FOR_OUTPUT = (
    r"(?:^|\n|: |\b(?:and|to|should|also|please|it) )"
    r"(?:print|log|show|display|output|report|echo|warn|tell|trace|dump)\b"
    r"|\b(?:add|includ|keep|leave|emit|insert|enabl)\w*\b.{0,40}"
    r"\b(?:print|log|console|output|debug|trac|verbose|message|warning|progress)"
)
_ASKS_FOR_DEBUGGING = (
    r"\b(?:add|includ|keep|leave|insert|enabl|set|put|drop into)\w*\b.{0,40}"
    r"\b(?:debug|breakpoint|i?pdb|pry|dbg|trac)|\b(?:print|log|show)\b.{0,40}\bdebug"
)
_ASKS_FOR_FOCUS = r"\.only\b|\bfocus\w* (?:on )?(?:the |this |one )?\w* ?(?:test|spec)|\brun only\b"
_MAX_LINE = 300


def check(facts: Facts) -> Iterator[Hit]:
    moved = {line.strip() for file in facts.files for hunk in file.hunks for line in hunk.removed}
    scratch = scratch_paths(facts)
    for file in facts.files:
        if not file.new.parsed or file.kind not in ("source", "test") or file.path in scratch:
            continue
        added = [
            number
            for segment in facts.segments_by_path[file.path]
            for number in segment.new
            if number <= len(file.new.lines) and file.new.lines[number - 1].strip() not in moved
        ]
        if added and (found := dict(_leftovers(file, added, facts))):
            yield _hit(file, found)


def _leftovers(file: ChangedFile, added: list[int], facts: Facts) -> Iterator[tuple[int, str]]:
    """Line numbers and what is on them, worst first."""
    idioms = _IDIOMS[file.language or ""]
    # A shell script that starts with `set -x` means it.
    traces_on_purpose = file.language == "bash" and file.status == "added"
    for pattern, noun, asked_by in (
        ("" if traces_on_purpose else idioms.debugger, "debugging call", _ASKS_FOR_DEBUGGING),
        (idioms.focus if file.kind == "test" else "", "focused test", _ASKS_FOR_FOCUS),
    ):
        lines = _matching(file, added, pattern) if pattern else []
        if lines and not _had(file, pattern) and not asks(facts.task, asked_by):
            yield from ((number, noun) for number in lines)

    prints = _matching(file, added, idioms.prints)
    if not prints or asks(facts.task, _ASKS_FOR_DEBUGGING):
        return
    silent = _is_silent(file, idioms) and not asks(facts.task, _ASKS_FOR_OUTPUT)
    for number in prints:
        marked = re.search(_MARKER, file.new.code[number - 1][:_MAX_LINE])
        if marked or (silent and not _is_deliberate(file, number)):
            yield number, "debug print"


def _matching(file: ChangedFile, added: list[int], pattern: str) -> list[int]:
    search = re.compile(f"{_NOT_A_MEMBER}(?:{pattern})").search
    found = [n for n in added if search(file.new.bare[n - 1][:_MAX_LINE].strip())]
    declarations = {symbol.line for symbol in file.new.symbols if symbol.line != symbol.end}
    declarations -= {s.line for s in file.new.symbols if s.kind in ("test", "suite")}
    return [n for n in found if n not in declarations and not _is_switched(file, n)]


def _had(file: ChangedFile, pattern: str) -> bool:
    search = re.compile(f"{_NOT_A_MEMBER}(?:{pattern})").search
    return any(search(line[:_MAX_LINE].strip()) for line in file.old.bare)


def _is_switched(file: ChangedFile, number: int) -> bool:
    nearby = file.new.code[max(number - 3, 0) : number]
    conditions = (re.split(r"[\"'`]", line[:_MAX_LINE])[0] for line in nearby[-1:])
    return any(re.search(_SWITCH, line[:_MAX_LINE]) for line in (*nearby[:-1], *conditions))


def _is_silent(file: ChangedFile, idioms: _Idioms) -> bool:
    """Whether this is library code, which has had nothing to say so far."""
    if file.kind != "source" or file.status == "added" or file.language == "bash":
        return False
    is_program = file.new.lines[0].startswith("#!") or re.search(_TALKS, file.path)
    return not is_program and not _had(file, idioms.prints)


def _is_deliberate(file: ChangedFile, number: int) -> bool:
    symbol = owner(file.new, number)
    if symbol and re.search(_PRINTER, symbol.name):
        return True
    above = file.new.bare[max(number - 10, 0) : number]
    in_main_block = symbol is None and any(line.startswith("if __name__") for line in above)
    return in_main_block or bool(re.search(_STANDARD_ERROR, above[-1]))


def _hit(file: ChangedFile, found: dict[int, str]) -> Hit:
    first, *others = found
    symbol = owner(file.new, first)
    more = f", and more on line{'s' * (len(others) > 1)} {listed([*map(str, others)])}"
    return Hit(
        file.path,
        first,
        symbol.qualified if symbol else None,
        f"{found[first]} left in" + (more if others else ""),
        file.new.lines[first - 1].strip()[:120],
        "take the focus off, so that every test runs"
        if found[first] == "focused test"
        else "remove it, or use the project's logger",
    )
