"""Supabase's edge functions and database files."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework
from forge_analyzers.code.frameworks._routes import url_of_folder


def _url(inside: str) -> str:
    return url_of_folder(f"functions/v1/{inside}")


FRAMEWORK = Framework(
    "javascript",
    (
        Convention(
            "route",
            Names("index"),
            "supabase/functions",
            Names("default"),
            not_under=Names("_*"),
            route=_url,
        ),
        Convention("migration", under="supabase", endings=Names("sql")),
    ),
)
