"""`dotnet test`. Its output is read by its layout."""

from forge_analyzers.tools import Arguments, Tool

TOOL = Tool(programs=("dotnet",), arguments=Arguments(filters=("--filter",)))
