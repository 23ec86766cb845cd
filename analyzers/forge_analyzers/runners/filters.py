"""Whether `tail`, `head` or `grep` may have hidden a failure that a runner reported."""

import os
import re
from collections.abc import Sequence

from forge_analyzers.base.text import start_of_file
from forge_analyzers.runners.command_line import filters_in
from forge_analyzers.runners.shell import Simple
from forge_analyzers.runners.tools.tool import Floor, Tool

_USUAL_LINES = 10
_TRIMMED_LINES = 2  # hosts drop empty lines at either end
_KEEPS_WHOLE_LINES = r"-[EFPiva]*(?:[ABC]\d*|e)?|--(?:colou?r.*|line-buffered)"


def cutting_filters(line: str, output: str) -> list[Simple]:
    """A last `tail` or `head` that showed fewer lines than it might have has cut nothing."""
    filters = filters_in(line)
    if output and filters and filters[-1].program in ("tail", "head"):
        options = " ".join(filters[-1].words[1:])
        limit = re.fullmatch(r"(?:(?:-n ?|-|--lines=)(\d{1,9}))?(?: ?[^\s\d-]\S*)?", options)
        shown = output.strip().count("\n") + 1 + _TRIMMED_LINES
        if limit and "+" not in options and shown < int(limit[1] or _USUAL_LINES):
            return filters[:-1]
    return filters


def may_hide_failure(line: str, output: str, tool: Tool, folders: Sequence[str]) -> bool:
    """Of a run whose closing summary is in `output`. `folders` hold the runner's settings."""
    filters = cutting_filters(line, output)
    greps = [one for one in filters if one.program not in ("tail", "head")]
    wanted = [*tool.bad_summaries]
    if greps and not wanted:
        return True
    if filters and tool.floor and _is_set(tool.floor, line, folders):
        if greps != filters and tool.floor.in_sight not in output:
            return True
        wanted += [tool.floor.missed]
    return not all(_keeps(grep, text) for grep in greps for text in wanted)


def _is_set(floor: Floor, line: str, folders: Sequence[str]) -> bool:
    files = (os.path.join(folder, name) for folder in folders for name in floor.files)
    settings = "\n".join([line.replace("\n", " "), *(start_of_file(f, 100_000) for f in files)])
    return all(re.search(pattern, settings) for pattern in floor.settings)


def _keeps(grep: Simple, text: str) -> bool:
    """False for any other program, and for options that forge does not know."""
    if grep.program not in ("grep", "egrep", "rg"):
        return False
    flags, patterns, previous = "" if grep.program == "grep" else "E", list[str](), ""
    for word in grep.words[1:]:
        if word.startswith("-") and not re.fullmatch(_KEEPS_WHOLE_LINES, word):
            return False
        if word.startswith("-"):
            flags += "" if word.startswith("--") else word
        elif not re.fullmatch(r"-\w*[ABC]", previous):
            patterns.append(word)
        previous = word
    if "F" in flags:
        patterns = [*map(re.escape, patterns)]
    elif not {"E", "P"} & {*flags}:  # these are special with a backslash, and plain without
        patterns = [re.sub(r"(\\?)([|(){}+?])", _toggled, pattern) for pattern in patterns]
    if not patterns or "[[" in "".join(patterns):  # Python has no `[[:space:]]`
        return False
    try:
        found = any(re.search(one, text, re.I if "i" in flags else 0) for one in patterns)
    except re.error:
        return False
    return found != ("v" in flags)


def _toggled(escape: re.Match[str]) -> str:
    return escape[2] if escape[1] else f"\\{escape[2]}"
