"""Which installed package an import needs."""

from forge_analyzers.base.names import Names

_BUILT_IN = Names(
    "assert async_hooks buffer child_process cluster console constants crypto dgram dns events fs"
    " http http2 https inspector module net os path perf_hooks process querystring readline repl"
    " stream string_decoder timers tls tty url util v8 vm worker_threads zlib bun vscode electron"
)


def package_of_import(module: str) -> str:
    """None for a path, a bundler's alias, or a module of the runtime."""
    if module.startswith((".", "/", "@/", "~", "#", "$")) or ":" in module:
        return ""
    name = "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
    return "" if name in _BUILT_IN else name
