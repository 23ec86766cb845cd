"""Storybook."""

from forge_analyzers.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.names import Names

FRAMEWORK = Framework(
    "javascript",
    (
        Convention("testing", Names("*.stories *.story"), names=ANY),
        Convention("testing", under=".storybook", names=ANY, endings=ANY),
    ),
)
