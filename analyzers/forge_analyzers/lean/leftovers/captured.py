"""A program's output, saved to a file."""

import re

from forge_analyzers.base.names import Names
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.leftovers.sorts import LOG, Leftover, ending_of, name_words

_LOG_NAME = r"\.log(?:\.\d+|\.txt)?$|(?:^|/)nohup\.out$"
_OUTPUT_WORD = r"(?:^|_)(?:out|output|results?|logs?|debug|tmp|temp|errors?|stderr|stdout)\d?$"
_LOG_FOLDERS = Names("log logs .logs _logs *-logs *_logs")
_PLAIN_ENDINGS = ("txt", "out", "err", "")
_LOG_LINE = (
    r"\W{0,2}(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d|[A-Z][a-z]{2} {1,2}\d\d? \d\d:\d\d:"
    r"|\W?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|npm (?:ERR|WARN|error|warn))\b"
    r"|\[[A-Za-z][\w:. -]{2,40}\] \S|\x1b\[|\s{1,8}at \S{1,300}.{0,300}:\d+"
    r'|\{"(?:level|time|timestamp|ts)":'
)
_MIN_LINES = 3
_SAMPLED_LINES = 200


def captured_output(file: ChangedFile) -> Leftover | None:
    *folders, name = file.path.lower().split("/")
    if re.search(_LOG_NAME, name):
        return Leftover(LOG, "it is named as a program's output")
    ending = ending_of(file.path)
    lines = [line for hunk in file.hunks for line in hunk.added[:_SAMPLED_LINES] if line.strip()]
    if file.status != "added" or not lines or name[0] == "." or lines[0].startswith("#!"):
        return None
    if _LOG_FOLDERS.has_any(folders[-2:]) and ending in (*_PLAIN_ENDINGS, "jsonl", "ndjson"):
        return Leftover(LOG, "it lies in a folder of logs")
    if ending not in _PLAIN_ENDINGS:
        return None
    if ending and not folders and re.search(_OUTPUT_WORD, name_words(name)):
        return Leftover(LOG, "it is named as a program's output")
    logged = sum(bool(re.match(_LOG_LINE, line)) for line in lines)
    if logged >= max(_MIN_LINES, len(lines) / 2):
        return Leftover(LOG, "most of its lines start as a log's do")
    if ending and file.path.partition("/")[0] not in ("doc", "docs") and _is_a_run(lines):
        return Leftover(LOG, "it holds the output of a test run or a crash")
    return None


def _is_a_run(lines: list[str]) -> bool:
    from forge_analyzers.runners.read_log import read_text  # which imports every tool

    reading = read_text("\n".join(lines))
    return reading.runner is not None and reading.failed is not None
