"""AWS Lambda, and Azure's and Google's functions, in Python."""

from forge_analyzers.frameworks._framework import Convention, Framework
from forge_analyzers.names import Names

FRAMEWORK = Framework(
    "python",
    (
        Convention(
            "route", Names("lambda_function handler app"), names=Names("lambda_handler handler")
        ),
        Convention("route", Names("function_app"), names=Names("app")),
    ),
)
