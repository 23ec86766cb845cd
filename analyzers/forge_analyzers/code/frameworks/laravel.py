"""Laravel."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import ANY, Convention, Framework
from forge_analyzers.code.frameworks._routes import METHODS, calls_on

FRAMEWORK = Framework(
    "php",
    (
        Convention("route", under="routes"),
        Convention("settings", under="config bootstrap lang"),
        Convention(
            "migration", under="database/migrations database/seeders database/factories", names=ANY
        ),
        Convention("command", under="app/Console", names=ANY),
        Convention("start", under="app/Providers", names=Names("*Provider")),
        Convention(
            "job", under="app/Listeners app/Policies app/Livewire app/View/Components", names=ANY
        ),
        Convention("template", under="resources/views", endings=ANY),
    ),
    endpoint_calls=calls_on("Route Route.*", f"{METHODS} any match view resource apiResource"),
    command_calls="Artisan.command",
    signs=("from Illuminate",),
    client_terms=".assertStatus( .assertOk(",
    route_name_calls="route(",
)
