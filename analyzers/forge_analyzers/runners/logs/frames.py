"""Stack frames, as the common runtimes print them."""

import re

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.reading import Frame

_FILE = r"(?P<path>(?:file://|[A-Za-z]:(?=[\\/])|node:)?[^:()\[\]'\"]++)"
_BARE_FILE = r"(?P<path>(?:[A-Za-z]:(?=[\\/]))?[^\s:()\[\]'\"]++)"
_SHAPES = (
    # Python
    r'File "(?P<path>[^"]++)", line (?P<line>\d{1,9})(?:, in (?P<function>.++))?$',
    # Java and Kotlin
    r"(?:at )?(?P<function>[\w$.<>/@-]++)\((?P<path>[\w$]++\.\w++):(?P<line>\d{1,9})\)"
    r"(?: ~?\[.*)?$",
    # JavaScript, with a function and without
    rf"(?:at )?(?:async |new )?(?P<function>[^\s(]++)(?: \[as \w++\])? \({_FILE}"
    r":(?P<line>\d{1,9}):\d++\)(?: \{)?$",
    rf"\u276f (?:(?P<function>\S++) )?{_FILE}:(?P<line>\d{{1,9}}):\d++$",
    rf"at (?:async )?{_FILE}:(?P<line>\d{{1,9}})(?::\d++)?(?: \{{)?$",
    # .NET
    r"at (?P<function>[^\s(]++)\([^)]*+\) in (?P<path>.+):line (?P<line>\d{1,9})$",
    # Ruby
    rf"(?:# |from )?{_FILE}:(?P<line>\d{{1,9}}):in [`'](?P<function>[^']*+)'$",
    # A place alone on its line: PHP, Go, Elixir
    rf"(?:# |file://)?{_BARE_FILE}(?<=[a-z]):(?P<line>\d{{1,9}})(?::\d++)?"
    r"(?:: \(test\)| \+0x\w++)?$",
    # Dart
    r"(?P<path>\S++)(?<=\.dart) (?P<line>\d{1,9}):\d++ ++(?P<function>.++)",
)
_PATTERNS = [LazyPattern(shape) for shape in _SHAPES]
_LINE_NUMBER = LazyPattern(r"(?::|line )\d")
_NO_SOURCE = LazyPattern(
    r"at .*\((?:<anonymous>|index \d++|native|Native Method|Unknown Source)\)(?: \{)?$"
    r"|\.\.\. \d++ (?:more|lines)|\[\.\.\.\]$"
)
_FOREIGN_PATH = LazyPattern(
    r"^(?:node:|ext:|<|/rustc/)|node_modules|(?:site|dist)-packages|[\\/](?:gems|vendor)[\\/]"
    r"|[\\/]lib[\\/]python\d|/src/(?:testing|runtime)/\w++\.(?:go|s)$|\.cargo[\\/]registry"
)
_FOREIGN_CLASSES = ("java.", "jdk.", "sun.", "org.junit.", "org.gradle.", "org.apache.maven.")


def parse_frame(text: str) -> Frame | None:
    """`text` is a stripped line."""
    if _LINE_NUMBER.search(text):
        for pattern in _PATTERNS:
            if (match := pattern.match(text)) and re.search(r"[./<]|node:", match["path"]):
                path = match["path"].removeprefix("file://")
                return Frame(path, int(match["line"]), match.groupdict().get("function"))
    return None


def is_frame_without_source(text: str) -> bool:
    return bool(_NO_SOURCE.match(text))


def is_foreign(frame: Frame) -> bool:
    """Runtimes and installed packages would crowd the project's frames out of a bounded list."""
    function = frame.function or ""
    return bool(_FOREIGN_PATH.search(frame.path)) or function.startswith(_FOREIGN_CLASSES)
