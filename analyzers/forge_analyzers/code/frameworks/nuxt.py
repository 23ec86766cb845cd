"""Nuxt, and its server, Nitro."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework
from forge_analyzers.code.frameworks._routes import METHODS, url_of_file

_DEFAULT = Names("default")


def _server_url(inside: str) -> str | None:
    """`users.get.ts` answers one method at `/users`."""
    start, _, method = inside.rpartition(".")[0].rpartition(".")
    return url_of_file(f"{start}.ts" if method in METHODS.split() else inside)


def _api_url(inside: str) -> str | None:
    return _server_url(f"api/{inside}")


FRAMEWORK = Framework(
    "javascript",
    (
        Convention("route", under="pages", endings=Names("vue"), route=url_of_file),
        Convention("route", under="server/api", names=_DEFAULT, route=_api_url),
        Convention("route", under="server/routes", names=_DEFAULT, route=_server_url),
        Convention("middleware", under="layouts", endings=Names("vue")),
        Convention(
            "middleware", under="/middleware app/middleware server/middleware", names=_DEFAULT
        ),
        Convention("start", under="/plugins /modules app/plugins server/plugins", names=_DEFAULT),
        Convention("job", under="server/tasks", names=_DEFAULT),
        Convention("template", Names("app error"), endings=Names("vue")),
        Convention("settings", Names("router.options"), names=_DEFAULT),
    ),
)
