"""Python's argparse."""

from forge_analyzers.code.frameworks._framework import Framework

FRAMEWORK = Framework(
    "python",
    command_calls="*.add_parser",
    option_calls="*.add_argument *.add_option",
)
