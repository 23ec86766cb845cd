"""The files that Python itself, Sphinx and the task runners read by name."""

from forge_analyzers.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.names import Names

FRAMEWORK = Framework(
    "python",
    (
        Convention("start", Names("__init__ __main__ sitecustomize")),
        Convention("settings", Names("conf"), "doc docs", ANY),
        Convention(
            "command", Names("setup noxfile fabfile locustfile dodo hatch_build"), names=ANY
        ),
    ),
)
