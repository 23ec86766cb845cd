"""Go's net/http, with Gin, Echo, chi and Fiber."""

from forge_analyzers.code.frameworks._framework import Framework
from forge_analyzers.code.frameworks._routes import METHODS, calls_on

FRAMEWORK = Framework(
    "go",
    endpoint_calls=" ".join(
        (
            "*.HandleFunc http.Handle mux.Handle *.mux.Handle",
            calls_on("*", METHODS.upper()),
            calls_on("r router app", METHODS.title()),  # `http.Get` sends a request
        )
    ),
    client_terms="httptest.",
)
