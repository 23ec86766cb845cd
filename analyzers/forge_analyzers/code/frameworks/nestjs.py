"""NestJS."""

from forge_analyzers.code.frameworks._framework import Framework
from forge_analyzers.code.frameworks._routes import METHODS

FRAMEWORK = Framework(
    "javascript",
    endpoint_marks=f"{METHODS.title()} All Sse",
    command_marks="Command SubCommand",
)
