"""Say what failed in a test run's or a compiler's output, and give the failure an identity.

Two runs have the same signature when the same tests fail with the same errors and values, and
the same family when only the values differ. A file may be a log or an XML test report.

  pytest 2>&1 | forge signature
  forge signature before.log after.log
"""

import argparse
import sys

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import clip, count
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.read_log import VERSION, read_log
from forge_hooks.cli.commands import Reply
from forge_hooks.output.terminal import paint

_CHUNK = 65_536
_SHOWN_FAILURES = 10
_SHOWN_LINES = 6
_VERDICTS = {
    True: ("failed", "red", "the output does not say what failed"),
    False: ("passed", "green", ""),
    None: ("no result", "yellow", "no test or check ran to its end in this output"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="by default, standard input (-)")


def run(args: argparse.Namespace) -> Reply:
    if not args.files and (sys.stdin is None or sys.stdin.isatty()):
        raise ForgeError("usage", "name a log, or pipe one in: `pytest 2>&1 | forge signature`")
    runs = [(file, _read(file)) for file in args.files or ["-"]]
    blocks = []
    for index, (file, reading) in enumerate(runs):
        lines = [paint(file, "bold")] * (len(runs) > 1) + [_headline(reading)]
        earlier = runs[:index] if reading.signature else []
        if same := [name for name, other in earlier if other.signature == reading.signature]:
            lines.append(paint(f"  the same failure as in {same[0]}", "yellow"))
        else:
            lines += _failures(reading)
            if akin := [name for name, other in earlier if other.family == reading.family]:
                lines.append(paint(f"  as in {akin[0]}, but with other values", "yellow"))
        blocks.append("\n".join(lines))
    told = [{"file": file, **reading._asdict()} for file, reading in runs]
    for run in told:
        del run["in_packages"]  # which only repeats `tests`, for finding their files
    return Reply({"version": VERSION, "runs": told}, "\n\n".join(blocks))


def _read(path: str) -> Reading:
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            return read_log(iter(lambda: file.read(_CHUNK), b""))
    except OSError as error:
        message = f"cannot read the log {path} ({error.strerror}); check the path"
        raise ForgeError("bad-input", message) from error


def _headline(reading: Reading) -> str:
    verdict, colour, without_counts = _VERDICTS[reading.failed]
    amounts = [count(len(reading.failures), "failure") if reading.failures else without_counts]
    amounts.append(f"{reading.passed:,} passed" if reading.passed else "")
    facts = [
        reading.runner,
        ", ".join(filter(None, amounts)),
        "read in part" * (not reading.complete),
    ]
    parts = [paint(verdict, colour, "bold"), paint(" · ".join(filter(None, facts)))]
    if reading.signature:
        parts.append(paint(f"signature {reading.signature}  family {reading.family}", "dim"))
    return "  ".join(filter(None, parts))


def _failures(reading: Reading) -> list[str]:
    lines = []
    for failure in reading.failures[:_SHOWN_FAILURES]:
        title = [paint(failure.test or "", "bold"), paint(failure.path or "", "cyan")]
        kind = "" if failure.kind == "error" else failure.kind
        said = ": ".join(filter(None, (kind, failure.message))).split("\n")
        said[_SHOWN_LINES:] = ["…"] if said[_SHOWN_LINES:] else []
        lines += ["", f"  {'  '.join(filter(None, title))}"] if any(title) else [""]
        lines += [f"    {paint(clip(line, 160))}" for line in said if line]
        for frame in failure.frames[:1]:
            inside = f" in {frame.function}" if frame.function else ""
            lines.append("    " + paint(f"at {frame.path}:{frame.line}{inside}", "dim"))
    if (more := len(reading.failures) - _SHOWN_FAILURES) > 0:
        lines += ["", paint(f"  and {more:,} more; --json lists them all", "dim")]
    return lines
