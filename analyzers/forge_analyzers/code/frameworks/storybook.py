"""Storybook."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework

FRAMEWORK = Framework(
    "javascript",
    (
        Convention("testing", Names("*.stories *.story"), names=ANY),
        Convention("testing", under=".storybook", names=ANY, endings=ANY),
    ),
)
