"""The programs that Cargo builds by their place, and clap's and Tauri's commands."""

from forge_analyzers.frameworks._framework import Convention, Framework
from forge_analyzers.names import Names

FRAMEWORK = Framework(
    "rust",
    (
        Convention("start", Names("main lib build")),
        Convention("command", under="src/bin examples benches"),
    ),
    command_marks="tauri.command",
    command_calls="*.subcommand",
)
