"""Vercel's functions."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework
from forge_analyzers.code.frameworks._routes import HELPER_FOLDERS, METHODS, url_of_file

_FUNCTION = Names(f"default config runtime maxDuration {METHODS.upper()}")


def _url(inside: str) -> str | None:
    return url_of_file(f"api/{inside}")


FRAMEWORK = Framework(
    "javascript",
    (
        Convention("route", under="/api", names=_FUNCTION, not_under=HELPER_FOLDERS, route=_url),
        Convention("route", Names("index"), "/api", Names("app handler"), Names("py")),
    ),
)
