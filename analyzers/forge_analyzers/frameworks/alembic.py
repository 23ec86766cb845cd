"""Alembic."""

from forge_analyzers.frameworks._framework import Convention, Framework
from forge_analyzers.names import Names

_REVISION = Names("upgrade* downgrade* revision down_revision branch_labels depends_on")

FRAMEWORK = Framework(
    "python",
    (
        Convention("migration", under="versions", names=_REVISION),
        Convention(
            "migration", Names("env script.py"), "alembic migrations", endings=Names("py mako")
        ),
    ),
    signs=("from alembic",),
)
