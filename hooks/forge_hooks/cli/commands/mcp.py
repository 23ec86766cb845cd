"""Serve lean, tests, advise, substrate, loop, gate and stats as read-only MCP tools.

An agent's host starts this, and speaks to it on standard input and output.
It needs the extra `mcp`.
"""

import argparse

from forge_analyzers.base.errors import ForgeError
from forge_hooks.cli.commands import Reply


def run(args: argparse.Namespace) -> Reply:
    try:
        from forge_hooks.cli.mcp_server import serve
    except ImportError as error:
        message = (
            f"`forge mcp` needs version 2 of the MCP SDK ({error}); install forge with its `mcp`"
            " extra, or run `pip install 'mcp>=2.4,<3'` in forge's environment"
        )
        raise ForgeError("missing-extra", message) from error
    serve()
    return Reply({}, "")
