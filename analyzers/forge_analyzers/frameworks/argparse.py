"""Python's argparse."""

from forge_analyzers.frameworks._framework import Framework

FRAMEWORK = Framework(
    "python",
    command_calls="*.add_parser",
)
