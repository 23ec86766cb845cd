"""ASP.NET Core, with Entity Framework."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.code.frameworks._routes import METHODS

FRAMEWORK = Framework(
    "csharp",
    (
        Convention("route", Names("*Controller"), names=Names("*Controller")),
        Convention("route", under="Pages", names=Names("*Model")),
        Convention("template", endings=Names("cshtml razor")),
        Convention("start", Names("Program Startup"), names=Names("Program Startup")),
        Convention("migration", under="Migrations", names=ANY),
        Convention("asset", under="wwwroot", endings=ANY),
    ),
    endpoint_marks=" ".join(f"Http{method.title()}" for method in METHODS.split()),
    endpoint_calls=" ".join(f"*.Map{method.title()}" for method in METHODS.split()),
)
