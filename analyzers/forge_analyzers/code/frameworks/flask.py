"""Flask, and Quart and Bottle, whose routes read the same."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework
from forge_analyzers.code.frameworks._routes import METHODS, calls_on

FRAMEWORK = Framework(
    "python",
    (
        Convention("start", Names("app wsgi"), names=Names("app application create_app make_app")),
        Convention("start", Names("__init__"), names=Names("create_app make_app")),
    ),
    endpoint_marks="route " + calls_on("bp *_bp blueprint", METHODS),
    endpoint_calls="*.add_url_rule *.add_resource",
    client_terms=".test_client(",
    route_name_calls="url_for( .url_for(",
)
