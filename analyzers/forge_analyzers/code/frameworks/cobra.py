"""Cobra."""

from forge_analyzers.code.frameworks._framework import Framework

FRAMEWORK = Framework(
    "go",
    command_calls="*.AddCommand",
    option_calls="flag.String* flag.Bool* flag.Int* flag.Duration*"
    " *Flags().String* *Flags().Bool* *Flags().Int* *Flags().Duration*",
)
