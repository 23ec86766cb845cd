"""Ruby on Rails. Its loader finds each class under `app/` by the name of its file."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework

FRAMEWORK = Framework(
    "ruby",
    (
        Convention("route", Names("*_controller"), "app/controllers", Names("*Controller")),
        Convention("route", Names("routes"), "config"),
        Convention("template", Names("*_helper"), "app/helpers", Names("*Helper")),
        Convention("template", under="app/views", endings=ANY),
        Convention("model", under="app/models"),
        Convention(
            "model",
            under="app/policies app/serializers app/decorators",
            names=Names("*Policy *Serializer *Decorator"),
        ),
        Convention(
            "job", under="app/jobs app/mailers app/channels", names=Names("*Job *Mailer *Channel")
        ),
        Convention("migration", under="db", names=ANY),
        Convention("settings", under="config", endings=Names("rb yml")),
        Convention("command", under="lib/tasks", endings=Names("rake")),
        Convention("asset", under="app/assets app/javascript/controllers", endings=ANY),
    ),
    # Not a bare `get` or `post`, which other code calls for other reasons.
    endpoint_calls="resources",
    signs=("Rails.",),
    client_terms="assert_response have_http_status( visit",
)
