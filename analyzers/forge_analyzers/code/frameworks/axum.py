"""axum, with Actix Web and Rocket."""

from forge_analyzers.code.frameworks._framework import Framework
from forge_analyzers.code.frameworks._routes import METHODS

FRAMEWORK = Framework(
    "rust",
    # A path tells `#[patch("/a")]` from Python's `@patch("a.b")`.
    endpoint_marks=" ".join(f'{method}("/*' for method in METHODS.split()),
    endpoint_calls="*.route",
)
