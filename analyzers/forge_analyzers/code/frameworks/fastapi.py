"""FastAPI, and Starlette, Django Ninja and aiohttp."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework
from forge_analyzers.code.frameworks._routes import METHODS, calls_on

FRAMEWORK = Framework(
    "python",
    (Convention("start", Names("main"), names=Names("app")),),
    endpoint_marks=calls_on("app api router routes *_router", f"{METHODS} websocket api_route"),
    endpoint_calls="*.add_api_route *.add_route *.router.add_get *.router.add_post",
    injection_calls="Depends Security",
    client_terms="TestClient( AsyncClient(",
    route_name_calls=".url_path_for(",
)
