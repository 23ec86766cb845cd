"""Streamlit."""

from forge_analyzers.frameworks._framework import Convention, Framework
from forge_analyzers.names import Names

FRAMEWORK = Framework(
    "python",
    (Convention("route", under="pages"), Convention("start", Names("streamlit_app"))),
)
