"""Gunicorn, whose settings and server hooks are the names in one file."""

from forge_analyzers.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.names import Names

FRAMEWORK = Framework(
    "python",
    (
        Convention(
            "settings", Names("gunicorn.conf gunicorn_conf* gunicorn.config gunicorn"), names=ANY
        ),
    ),
)
