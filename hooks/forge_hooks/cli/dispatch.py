"""Picks the subcommand, and turns its reply or its failure into output."""

import io
import json
import os
import sys

from forge_analyzers import __version__
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import plain
from forge_analyzers.base.text import unknown_name
from forge_hooks.cli.commands import COMMANDS, GROUPS, HelpWanted, Reply, parser_for
from forge_hooks.output.terminal import paint, say, show

SCHEMA = 1


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    argv = sys.argv[1:]
    as_json = "--json" in (argv[: argv.index("--")] if "--" in argv else argv)
    try:
        reply = _dispatch(argv)
        if as_json:
            reply = reply._replace(text=json.dumps({"schema": SCHEMA, "data": plain(reply.data)}))
        show(reply.text, sys.stdout)
        return reply.exit_code
    except ForgeError as error:
        return _fail(error.code, str(error), error.exit_code, as_json)
    except OSError as error:
        return _fail("io", f"{error.filename or 'a file'}: {error.strerror or error}", 2, as_json)
    except KeyboardInterrupt:
        return _fail("interrupted", "interrupted", 130, as_json)
    except Exception as error:
        if os.environ.get("FORGE_DEBUG"):
            raise
        message = f"internal error ({error!r}); FORGE_DEBUG=1 shows where, for a bug report"
        return _fail("internal", message, 2, as_json)


def _dispatch(argv: list[str]) -> Reply:
    while argv[:1] == ["--json"]:
        argv = argv[1:]
    name, *arguments = argv or ["--help"]
    if name in ("-h", "--help", "help"):
        return Reply({"commands": COMMANDS}, _overview())
    if name == "--version":
        return Reply({"version": __version__}, f"forge {__version__}")
    if name not in COMMANDS:
        raise ForgeError("usage", unknown_name("command", name, COMMANDS))
    try:
        args = parser_for(name).parse_args(arguments)
    except HelpWanted as wanted:
        return Reply({"help": str(wanted)}, str(wanted))
    if args.json and getattr(args, "format", "text") != "text":
        raise ForgeError("usage", "--json and --format each choose the output; give one of them")
    if [*vars(args).values()].count("-") > 1:
        raise ForgeError("usage", "standard input can hold only one thing; name a file instead")
    reply: Reply = args.run(args)
    return reply


def _overview() -> str:
    lines = ["usage: forge COMMAND [--json] [--help]"]
    for position, (title, commands) in enumerate(GROUPS.items()):
        styles = () if position else ("bold", "cyan")
        lines += ["", paint(title, "bold")]
        lines += [f"  {paint(f'{name:<11}', *styles)} {about}" for name, about in commands.items()]
    return "\n".join(lines)


def _fail(code: str, message: str, exit_code: int, as_json: bool) -> int:
    from forge_analyzers.base.redaction import redact

    message = redact(message)
    if as_json:
        show(
            json.dumps({"schema": SCHEMA, "error": {"code": code, "message": message}}), sys.stdout
        )
    else:
        say(message)
    return exit_code
