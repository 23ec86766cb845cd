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
from forge_hooks.output.terminal import Paint

_CHUNK = 65_536
_SHOWN_FAILURES = 10
_SHOWN_LINES = 6


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="by default, standard input (-)")


def run(args: argparse.Namespace) -> Reply:
    if not args.files and (sys.stdin is None or sys.stdin.isatty()):
        raise ForgeError("usage", "name a log, or pipe one in: `pytest 2>&1 | forge signature`")
    runs = [(file, _read(file)) for file in args.files or ["-"]]
    data = {
        "version": VERSION,
        "runs": [{"file": file, **reading._asdict()} for file, reading in runs],
    }
    paint = Paint(sys.stdout)
    blocks = []
    for index, (file, reading) in enumerate(runs):
        lines = [paint(file, "bold")] if len(runs) > 1 else []
        lines.append(_headline(reading, paint))
        if reading.signature:
            same = [name for name, other in runs[:index] if other.signature == reading.signature]
            akin = [name for name, other in runs[:index] if other.family == reading.family]
            if same:
                lines.append(paint(f"  the same failure as in {same[0]}", "yellow"))
            else:
                lines += _failures(reading, paint)
                if akin:
                    lines.append(paint(f"  as in {akin[0]}, but with other values", "yellow"))
        blocks.append("\n".join(lines))
    return Reply(data, "\n\n".join(blocks))


def _read(path: str) -> Reading:
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            return read_log(iter(lambda: file.read(_CHUNK), b""))
    except OSError as error:
        message = f"cannot read the log {path} ({error.strerror}); check the path"
        raise ForgeError("bad-input", message) from error


def _headline(reading: Reading, paint: Paint) -> str:
    facts = [reading.runner] if reading.runner else []
    if reading.failed is None:
        verdict = paint("no result", "yellow", "bold")
        facts.append("no test or check ran to its end in this output")
    else:
        verdict = (
            paint("failed", "red", "bold") if reading.failed else paint("passed", "green", "bold")
        )
        amounts = [count(len(reading.failures), "failure")] if reading.failures else []
        amounts += [f"{reading.passed:,} passed"] if reading.passed else []
        if reading.failed and not reading.failures:
            amounts.append("but the output does not say what failed")
        facts += [", ".join(amounts)] if amounts else []
    if not reading.complete:
        facts.append("read in part")
    parts = [verdict, paint(" · ".join(facts))]
    if reading.signature:
        parts.append(paint(f"signature {reading.signature}  family {reading.family}", "dim"))
    return "  ".join(filter(None, parts))


def _failures(reading: Reading, paint: Paint) -> list[str]:
    lines = []
    for failure in reading.failures[:_SHOWN_FAILURES]:
        frame = failure.frames[0] if failure.frames else None
        place = f"{frame.path}:{frame.line}" if frame else ""
        in_place = frame is not None and not failure.test and frame.path == failure.path
        lines.append("")
        if failure.test:
            title = [paint(failure.test, "bold"), paint(failure.path or "", "cyan")]
            lines.append("  " + "  ".join(filter(None, title)))
        elif failure.path:
            lines.append("  " + paint(place if in_place else failure.path, "cyan"))
        indent = "    " if failure.test or failure.path else "  "
        first, *rest = failure.message.split("\n")
        kind = "" if failure.kind == "error" else paint(failure.kind, "red")
        if headline := ": ".join(filter(None, [kind, paint(clip(first, 160))])):
            lines.append(indent + headline)
        lines += [indent + paint(clip(line, 160)) for line in rest[: _SHOWN_LINES - 1]]
        if len(rest) >= _SHOWN_LINES:
            lines.append(indent + paint("…", "dim"))
        if frame and not in_place:
            where = f"at {place}" + (f" in {frame.function}" if frame.function else "")
            lines.append(indent + paint(where, "dim"))
    if (more := len(reading.failures) - _SHOWN_FAILURES) > 0:
        lines += ["", paint(f"  and {more:,} more; --json lists them all", "dim")]
    return lines
