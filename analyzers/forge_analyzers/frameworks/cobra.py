"""Cobra."""

from forge_analyzers.frameworks._framework import Framework

FRAMEWORK = Framework(
    "go",
    command_calls="*.AddCommand",
)
