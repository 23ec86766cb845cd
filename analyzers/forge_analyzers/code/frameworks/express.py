"""Express, and Koa, Hono and Fastify, whose routes read the same."""

from forge_analyzers.code.frameworks._framework import Framework
from forge_analyzers.code.frameworks._routes import METHODS, calls_on

_ROUTERS = "app router server fastify routes *.app *.router *Router *Routes *.route()"

FRAMEWORK = Framework(
    "javascript",
    # Not `api.get` or `client.get`, which more often send a request than answer one.
    endpoint_calls=calls_on(_ROUTERS, f"{METHODS} all"),
    client_terms="supertest( .inject( .goto(",
)
