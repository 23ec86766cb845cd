"""Alembic."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework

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
