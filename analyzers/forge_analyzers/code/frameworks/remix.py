"""Remix, and React Router as a framework."""

from forge_analyzers.base.names import Names, stem_of
from forge_analyzers.code.frameworks._framework import Convention, Framework
from forge_analyzers.code.frameworks._routes import url_from

_MODULE = Names(
    "default loader action clientLoader clientAction meta links headers handle shouldRevalidate"
    " ErrorBoundary CatchBoundary HydrateFallback middleware clientMiddleware"
)


def _url(inside: str) -> str | None:
    """Dots are slashes, `$id` is a parameter, and a part that starts with `_` is not in the URL."""
    *folders, name = [*inside.split("/")[:-1], stem_of(inside)]
    if folders and name not in ("route", "index"):
        return None  # it lies beside a route, for that route's use
    parts = (".".join(folders) or name).split(".")
    if parts[-1] in ("server", "client", "test", "spec"):
        return None
    shown = [part.rstrip("_") for part in parts if not part.startswith("_")]
    return url_from(f"[{p[1:] or '...'}]" if p.startswith("$") else p for p in shown)


FRAMEWORK = Framework(
    "javascript",
    (
        Convention("route", under="app/routes", names=_MODULE, route=_url),
        Convention("middleware", Names("root"), "app", _MODULE + "Layout"),
        Convention(
            "start",
            Names("entry.client entry.server"),
            "app",
            Names("default handleError handleDataRequest streamTimeout"),
        ),
        Convention("route", Names("routes"), "app", Names("default")),
    ),
)
