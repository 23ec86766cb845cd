"""Click and Typer."""

from forge_analyzers.code.frameworks._framework import Framework

FRAMEWORK = Framework(
    "python",
    command_marks="command click.group cli.group",
    command_calls="*.add_command *.add_typer",
    option_calls="click.option",
)
