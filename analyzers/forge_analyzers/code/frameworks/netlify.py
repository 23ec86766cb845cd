"""Netlify's functions and edge functions."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.code.frameworks._routes import HELPER_FOLDERS, url_of_file

_FUNCTION = Names("default handler config")


def _url(inside: str) -> str | None:
    return url_of_file(f".netlify/functions/{inside}")


FRAMEWORK = Framework(
    "javascript",
    (
        Convention(
            "route",
            under="netlify/functions",
            names=_FUNCTION,
            not_under=HELPER_FOLDERS,
            route=_url,
        ),
        Convention("middleware", under="netlify/edge-functions", names=_FUNCTION),
        Convention("settings", Names("_redirects _headers"), endings=ANY),
    ),
)
