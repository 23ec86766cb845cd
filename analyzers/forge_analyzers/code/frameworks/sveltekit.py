"""SvelteKit."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework
from forge_analyzers.code.frameworks._routes import METHODS, url_of_folder

_OPTIONS = Names("prerender ssr csr trailingSlash config entries")
_HOOKS = Names("handle handleError handleFetch handleValidationError init reroute transport")

FRAMEWORK = Framework(
    "javascript",
    (
        Convention(
            "route",
            Names("+page +page@*"),
            "routes",
            endings=Names("svelte md"),
            route=url_of_folder,
        ),
        Convention(
            "route",
            Names("+server"),
            "routes",
            _OPTIONS + f"{METHODS.upper()} fallback",
            route=url_of_folder,
        ),
        Convention(
            "route", Names("+page +page.server"), "routes", _OPTIONS + "load actions snapshot"
        ),
        Convention("middleware", Names("+layout* +error"), "routes", _OPTIONS + "load snapshot"),
        Convention("middleware", Names("hooks hooks.server hooks.client"), "src", _HOOKS),
        Convention("route", under="src/params", names=Names("match")),
        Convention("start", Names("service-worker instrumentation.server"), "src"),
        Convention("template", Names("app error"), "src", endings=Names("html")),
    ),
)
