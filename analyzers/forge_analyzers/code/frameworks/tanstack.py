"""TanStack Router."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework

FRAMEWORK = Framework(
    "javascript",
    (Convention("route", under="src/routes", names=Names("Route"), endings=Names("tsx jsx")),),
)
