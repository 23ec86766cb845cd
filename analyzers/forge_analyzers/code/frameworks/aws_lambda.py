"""AWS Lambda, and Azure's and Google's functions, in Python."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework

FRAMEWORK = Framework(
    "python",
    (
        Convention(
            "route", Names("lambda_function handler app"), names=Names("lambda_handler handler")
        ),
        Convention("route", Names("function_app"), names=Names("app")),
    ),
)
