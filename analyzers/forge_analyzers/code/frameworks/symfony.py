"""Symfony."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework

FRAMEWORK = Framework(
    "php",
    (
        Convention("route", under="src/Controller", names=Names("*Controller")),
        Convention("command", under="src/Command", names=Names("*Command")),
        Convention(
            "job", under="src/EventSubscriber src/EventListener src/MessageHandler", names=ANY
        ),
        Convention("migration", under="migrations", names=Names("Version*")),
        Convention("asset", under="translations", endings=ANY),
    ),
    endpoint_marks="Route",
    command_marks="AsCommand",
)
