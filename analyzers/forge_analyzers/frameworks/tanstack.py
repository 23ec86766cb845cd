"""TanStack Router."""

from forge_analyzers.frameworks._framework import Convention, Framework
from forge_analyzers.names import Names

FRAMEWORK = Framework(
    "javascript",
    (Convention("route", under="src/routes", names=Names("Route"), endings=Names("tsx jsx")),),
)
