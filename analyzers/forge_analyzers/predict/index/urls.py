"""The index's terms for the URLs that a unit spells, and for a unit that answers requests."""

import re
from functools import cache, lru_cache

from forge_analyzers.code import frameworks
from forge_analyzers.code.languages.units import FileUnits
from forge_analyzers.predict.records import REQUESTS, ROUTE_NAME, SERVES, URL

# After a quote or an interpolated base, and up to a query. The slash leads, as that is quickest.
_URL = re.compile(r"""/(?<=["'`}]/)(?![/*])[\w/{}$<>:.%*\[\]@~-]*+""")
_HOST = re.compile(r"://[\w.:-]++")
_CALL_WITH_URL = re.compile(r"""\(\s*+[rf]?["'`](?:[A-Z]++ )?(?:/|["'`])""")
_CALLEE = re.compile(r"(?<![\w.])@?[\w.]++$")
_MAX_CALLEE = 60
_COMPUTED = re.compile(r"[{}$<:%*\[]|^\d+$")


def add_url_terms(file: FileUnits, terms: list[set[str]]) -> None:
    namers, clients = frameworks.route_name_calls(), frameworks.client_terms()
    for at, held in enumerate(terms):
        code = "\n".join(file.own_lines(at))
        urls = _URL.findall(_HOST.sub('"', code)) if "/" in code else ()
        asked = [URL + _plain(url) for url in urls]
        if not namers.isdisjoint(held):
            names = _named_route().findall(code)
            asked += [ROUTE_NAME + re.split("[:.]", name)[-1] for name in names]
        if asked or not clients.isdisjoint(held):
            held.update(asked, [REQUESTS])
        if file.units[at].role != "test" and _declares_a_route(code, file.annotated[at]):
            held.add(SERVES)


@lru_cache(maxsize=4096)
def _plain(url: str) -> str:
    """`/items/{id}/` and `/items/7` both give `/items/*`."""
    return "/" + "/".join(
        "*" if _COMPUTED.search(part) else part for part in url.split("/") if part
    )


def _declares_a_route(code: str, annotations: list[str]) -> bool:
    for call in _CALL_WITH_URL.finditer(code) if annotations or "/" in code else ():
        found = _CALLEE.search(code[max(call.start() - _MAX_CALLEE, 0) : call.start()])
        if found and _is_endpoint(found[0]):
            return True
    return any(_is_endpoint(f"@{name}") for name in annotations)


@cache
def _is_endpoint(callee: str) -> bool:
    if callee[0] == "@":
        return frameworks.ENDPOINT_MARKS.has_any((callee[1:], callee[1:].rpartition(".")[2]))
    return callee in frameworks.ENDPOINT_CALLS


@cache
def _named_route() -> re.Pattern[str]:
    calls = "|".join(sorted({term.strip(".(") for term in frameworks.route_name_calls()}))
    return re.compile(rf"""\b(?:{calls})\(\s*+["']([\w:.-]++)["']""")
