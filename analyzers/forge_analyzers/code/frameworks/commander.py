"""Commander, and yargs and cac, which declare a command in the same way."""

from forge_analyzers.code.frameworks._framework import Framework

FRAMEWORK = Framework(
    "javascript",
    command_calls="program.command program.*.command cli.command yargs*.command *.addCommand",
    option_calls="*.option *.requiredOption",
)
