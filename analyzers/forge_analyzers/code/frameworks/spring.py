"""Spring, with JAX-RS and picocli. It finds a class by its annotation, whatever its file."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.code.frameworks._routes import METHODS

FRAMEWORK = Framework(
    "jvm",
    (
        Convention("start", Names("*Application"), names=Names("*Application")),
        Convention("route", Names("*Controller *Resource"), names=Names("*Controller *Resource")),
        Convention("settings", Names("*Config *Configuration package-info module-info")),
        Convention("asset", under="src/main/resources src/main/webapp src/main/res", endings=ANY),
    ),
    endpoint_marks=" ".join(f"{m.title()}Mapping {m.upper()}" for m in METHODS.split())
    + " RequestMapping",
    command_marks="ShellMethod Command",
    signs=("SpringBootApplication",),
    client_terms="SpringBootTest SpringBootTest( MockMvc WebTestClient TestRestTemplate",
)
