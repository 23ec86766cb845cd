"""Cloudflare's Pages functions and Workers."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework
from forge_analyzers.code.frameworks._routes import HELPER_FOLDERS, url_of_file

FRAMEWORK = Framework(
    "javascript",
    (
        Convention(
            "route",
            under="/functions",
            names=Names("onRequest*"),
            not_under=HELPER_FOLDERS,
            route=url_of_file,
        ),
        Convention("start", Names("_worker"), names=Names("default")),
    ),
)
