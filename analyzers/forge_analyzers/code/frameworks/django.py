"""Django, with its REST framework."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework


class _Capitals:
    """Django takes every name in capitals as a setting."""

    def __contains__(self, name: object) -> bool:
        return str(name).isupper()


FRAMEWORK = Framework(
    "python",
    (
        Convention(
            "route", Names("urls"), names=Names("urlpatterns app_name handler4* handler500")
        ),
        Convention("model", Names("models")),
        Convention("start", Names("apps"), names=Names("*Config")),
        Convention("start", Names("admin manage")),
        Convention("start", Names("wsgi asgi"), names=Names("application")),
        Convention("settings", Names("settings settings_* *_settings"), names=_Capitals()),
        Convention("settings", under="settings", names=_Capitals()),
        Convention("migration", under="migrations", names=Names("Migration")),
        Convention("command", under="management/commands", names=Names("Command")),
        Convention("template", under="templatetags", names=Names("register")),
        Convention("template", under="templates jinja2", endings=ANY),
        Convention("asset", under="static locale fixtures", endings=ANY),
    ),
    endpoint_marks="api_view action(*detail=*",
    endpoint_calls="path re_path urls.path urls.re_path router.register",
    signs=("from django",),
    client_terms="client. .client. admin_client. api_client. .async_client. Client( APIClient("
    " .live_server_url live_server.",
    route_name_calls="reverse( .reverse( reverse_lazy( resolve_url(",
)
