"""Celery."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework

FRAMEWORK = Framework(
    "python",
    (
        Convention("job", Names("tasks")),
        Convention("start", Names("celery celery_app"), names=Names("app celery")),
        Convention("settings", Names("celeryconfig"), names=ANY),
    ),
)
