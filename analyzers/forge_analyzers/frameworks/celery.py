"""Celery."""

from forge_analyzers.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.names import Names

FRAMEWORK = Framework(
    "python",
    (
        Convention("job", Names("tasks")),
        Convention("start", Names("celery celery_app"), names=Names("app celery")),
        Convention("settings", Names("celeryconfig"), names=ANY),
    ),
)
