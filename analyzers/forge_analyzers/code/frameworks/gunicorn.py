"""Gunicorn, whose settings and server hooks are the names in one file."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework

FRAMEWORK = Framework(
    "python",
    (
        Convention(
            "settings", Names("gunicorn.conf gunicorn_conf* gunicorn.config gunicorn"), names=ANY
        ),
    ),
)
