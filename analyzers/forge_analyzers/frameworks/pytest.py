"""pytest's plugins."""

from forge_analyzers.frameworks._framework import Convention, Framework
from forge_analyzers.names import Names

_HOOKS = Names("pytest_*")

FRAMEWORK = Framework(
    "python",
    (
        Convention("testing", Names("conftest"), names=_HOOKS + "collect_ignore*"),
        Convention("testing", Names("pytest_* *_plugin plugin"), names=_HOOKS),
    ),
)
