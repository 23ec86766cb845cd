"""pytest's plugins."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework

_HOOKS = Names("pytest_*")

FRAMEWORK = Framework(
    "python",
    (
        Convention("testing", Names("conftest"), names=_HOOKS + "collect_ignore*"),
        Convention("testing", Names("pytest_* *_plugin plugin"), names=_HOOKS),
    ),
)
