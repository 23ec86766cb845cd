"""`deno test`. Its output is read by its layout."""

from forge_analyzers.runners.tools import Arguments, Tool

TOOL = Tool(
    kind="runner",
    families=("javascript",),
    programs=("deno",),
    arguments=Arguments(filters=("--filter",), fail_fast=("--fail-fast",)),
)
