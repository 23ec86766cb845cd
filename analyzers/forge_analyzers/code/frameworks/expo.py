"""Expo Router, which makes a screen of every component under `app/`."""

from forge_analyzers.base.names import Names, stem_of
from forge_analyzers.code.frameworks._framework import Convention, Framework
from forge_analyzers.code.frameworks._routes import HELPER_FOLDERS, METHODS, url_of_file

_SCREEN = Names("default ErrorBoundary unstable_settings generateStaticParams")


def _tab_url(inside: str) -> str | None:
    in_navigator = "(tabs)/" in inside or "(drawer)/" in inside
    is_expos = in_navigator and stem_of(inside) not in ("page", "layout")
    return url_of_file(inside) if is_expos else None


def _api_url(inside: str) -> str | None:
    return url_of_file(inside.replace("+api.", "."))


FRAMEWORK = Framework(
    "javascript",
    (
        # Others keep components in `app/` too, so only a path that is plainly Expo's gets a URL.
        Convention(
            "route",
            under="app",
            names=_SCREEN,
            endings=Names("tsx jsx"),
            not_under=HELPER_FOLDERS,
            route=_tab_url,
        ),
        Convention("route", Names("*+api"), "app", Names(METHODS.upper()), route=_api_url),
        Convention(
            "middleware",
            Names("+native-intent +middleware"),
            "app",
            Names("default redirectSystemPath"),
        ),
    ),
)
