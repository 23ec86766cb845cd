"""The programs that Cargo builds by their place, and clap's and Tauri's commands."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework

FRAMEWORK = Framework(
    "rust",
    (
        Convention("start", Names("main lib build")),
        Convention("command", under="src/bin examples benches"),
    ),
    command_marks="tauri.command",
    command_calls="*.subcommand",
)
