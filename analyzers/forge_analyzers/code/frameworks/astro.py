"""Astro."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.code.frameworks._routes import HELPER_FOLDERS, METHODS, url_of_file

_PAGE = Names(f"getStaticPaths prerender partial ALL {METHODS.upper()}")

FRAMEWORK = Framework(
    "javascript",
    (
        Convention("route", under="src/pages", names=_PAGE, route=url_of_file),
        Convention("route", under="src/pages", endings=Names("md mdx html"), route=url_of_file),
        Convention("middleware", Names("middleware"), "src", Names("onRequest")),
        Convention("middleware", Names("index"), "src/middleware", Names("onRequest")),
        Convention("route", Names("index"), "src/actions", Names("server")),
        Convention(
            "settings",
            Names("config content.config"),
            "src",
            Names("collections"),
            not_under=HELPER_FOLDERS,
        ),
        Convention("asset", under="src/content", endings=ANY),
    ),
)
