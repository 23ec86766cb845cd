"""mypy. Its errors have a compiler's form, so `compiler` reads its output."""

from forge_analyzers.runners.tools import Tool

TOOL = Tool(kind="linter", programs=("mypy",))
