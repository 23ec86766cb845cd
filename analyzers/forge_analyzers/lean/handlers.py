"""Error handlers that hide a failure, and import shims."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.syntax.source import Source

_MAX_LINE = 300
_MAX_BLOCK = 30  # lines; a longer handler is doing something


class Shim(NamedTuple):
    lines: range
    names: frozenset[str]  # what it binds
    modules: frozenset[str]


_CATCH = r"\bcatch\s*"
_SCRIPT = _CATCH + r"(?:\([\w :]*\)\s*)?\{|\.catch\((?:\(?\w*\)? =>|function ?\(\w*\)) ?"
_BROAD = r"(?:final |\\|System\.|const std::)?(?:Runtime)?(?:[eE]xception|Throwable)\b"
# Each matches up to where the handler's body starts.
_CATCH_ALL = {
    "python": r"^\s*except(?: \(?(?:\w+, )*(?:Base)?Exception(?:, \w+)*\)?(?: as \w+)?)?:",
    "ruby": r"\brescue(?: (?:StandardError|Exception))?(?: => \w+)?(?= *$| nil\b)",
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    **dict.fromkeys(
        ("java", "csharp", "php", "cpp"), _CATCH + rf"(?:\((?:{_BROAD}[ &$\w]*|\.\.\.)\)|(?=\{{|$))"
    ),
    "kotlin": _CATCH + rf"\(\w+: {_BROAD}\)",
    "swift": _CATCH + r"\{",
    "go": r"\bif (?:[^;]{1,200}; )?err != nil (?=\{)",
    "rust": r"\bErr\(_\w*\) => ",
}
_SILENCER = {
    "python": r"\bsuppress\((?:Base)?Exception\)",
    "go": r"(?:^\s*|\{ |_ = )recover\(\) *(?:$|\})",
}
_NOTHING = r"(?:pass|continue|break|next|\.\.\.|\(\))?"
_BLANK_VALUE = r"(?:None|null|nil|undefined|[Ff]alse|[Tt]rue|-?[01]|\[\]|\(\)|\"\"|'')?"
_GIVES_UP = rf"{_NOTHING}|(?:return|[\w.$]+=)?{_BLANK_VALUE}"
_ON_PURPOSE = (
    r"(?i)\b(?:ignored|expected|unused)\)|noqa|nosec|nolint|-disable|disable=|best.effort"
    r"|\.(?:cancel|abort)\(\)\.catch"
)
_IMPORT_FAILED = r"\s*(?:except \(?(?:\w+, )*(?:Import|ModuleNotFound)Error\b|rescue LoadError)"
_VERSION_TEST = r"\s*if sys\.version_info\b"


def catch_alls(source: Source, language: str) -> Iterator[range]:
    """The lines of each handler that takes any error, and neither reports it nor passes it on."""
    if language not in _CATCH_ALL:
        return
    opens = re.compile(_CATCH_ALL[language]).search
    for index, line in enumerate(source.bare):
        if language in _SILENCER and re.search(_SILENCER[language], line[:_MAX_LINE]):
            yield range(index + 1, index + 2)
        elif opening := opens(line[:_MAX_LINE]):
            body, stop = _body(source, index, opening.end(), language)
            # Where errors are values, turning one into a plain answer is ordinary control flow.
            idle = _NOTHING if language in ("go", "rust") else _GIVES_UP
            leaves_loop = language in ("go", "rust") and body in ("continue", "break")
            excused = leaves_loop or re.search(_ON_PURPOSE, " ".join(source.lines[index:stop]))
            if re.fullmatch(idle, body) and not excused:
                yield range(index + 1, stop + 1)


def shims(source: Source) -> Iterator[Shim]:
    """Imports that are tried, or chosen by version, with something else to fall back on."""
    by_line: dict[int, list[tuple[str, str]]] = {}
    for entry in source.imports:
        name = entry.alias or entry.name or entry.module
        by_line.setdefault(entry.start, []).append((name, entry.module))
    for index, line in enumerate(source.bare):
        if re.match(_IMPORT_FAILED, line[:_MAX_LINE]):
            above = range(index - 1, max(index - _MAX_BLOCK, -1), -1)
            start = next((i for i in above if source.bare[i].strip() in ("try:", "begin")), index)
            stop = _block_end(source, index)
        elif re.match(_VERSION_TEST, line):
            start, stop = index, _block_end(source, index)
            if "".join(source.bare[stop : stop + 1]).strip() != "else:":
                continue
            stop = _block_end(source, stop)
        else:
            continue
        found = [pair for number in range(start + 1, stop + 1) for pair in by_line.get(number, ())]
        if found and not re.search(
            r"\b(?:raise|exit|abort|warn)", " ".join(source.bare[index:stop])
        ):
            names, modules = zip(*found, strict=True)
            yield Shim(range(start + 1, stop + 1), frozenset(names), frozenset(modules))


def _body(source: Source, index: int, column: int, language: str) -> tuple[str, int]:
    """A handler's code without spaces, braces or semicolons, and its last line."""
    rest = source.code[index][column:_MAX_LINE]
    if language in ("python", "ruby"):
        stop = index + 1 if rest.strip() else _block_end(source, index)
        text = "".join([rest, *source.code[index + 1 : stop]])
    elif source.bare[index][column - 1] == "{" or rest.strip()[:1] in ("{", ""):
        block = "\n".join([rest, *source.code[index + 1 : index + _MAX_BLOCK]])
        text = block.replace("return {}", "return").partition("}")[0]
        stop = index + 1 + text.count("\n")
    else:
        text, stop = re.split(r"[),;]", rest.removeprefix("()"))[0], index + 1
    return re.sub(r"[\s{};]", "", text), stop


def _block_end(source: Source, index: int) -> int:
    """The number of the last line that is indented under the one at this index."""
    indent = len(source.bare[index]) - len(source.bare[index].lstrip())
    last = index + 1
    for number, line in enumerate(source.bare[index + 1 : index + _MAX_BLOCK], index + 2):
        if line[: indent + 1].strip():
            break
        last = number if line.strip() else last
    return last
