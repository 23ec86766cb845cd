"""The files that Python itself, Sphinx and the task runners read by name."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework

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
