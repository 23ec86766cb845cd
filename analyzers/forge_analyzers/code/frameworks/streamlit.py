"""Streamlit."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework

FRAMEWORK = Framework(
    "python",
    (Convention("route", under="pages"), Convention("start", Names("streamlit_app"))),
)
