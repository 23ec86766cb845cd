"""What routers have in common."""

from collections.abc import Iterable

from forge_analyzers.base.names import Names, stem_of

METHODS = "get post put patch delete head options"
# Where people keep what their routes use, which most routers would serve if asked.
HELPER_FOLDERS = Names("_* components hooks lib utils helpers src node_modules test tests")


def calls_on(owners: str, methods: str) -> str:
    return " ".join(f"{owner}.{method}" for owner in owners.split() for method in methods.split())


def url_of_folder(inside: str) -> str:
    """Where the folders spell the URL, and the file's name says what it does there."""
    return url_from(inside.split("/")[:-1])


def url_of_file(inside: str) -> str | None:
    """Where the file's name ends the URL.

    Applications with no such router have a `pages/` too, but name its files as components.
    """
    parts = [*inside.split("/")[:-1], stem_of(inside)]
    is_beside_a_route = parts[-1].endswith((".test", ".spec", ".stories", ".d"))
    if is_beside_a_route or any(part[0].isupper() or part[0] in "_+" for part in parts):
        return None
    return url_from(parts[:-1] if parts[-1] == "index" else parts)


def url_from(parts: Iterable[str]) -> str:
    """A `(group)` or a `@slot` only sorts the files."""
    return "/" + "/".join(p for p in parts if not (p.startswith("@") or p.endswith(")")))
