"""`Cargo.toml`."""

from forge_analyzers.code.languages.manifests import Manifest, from_registry, read_toml, table_at

_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def read_cargo(text: str) -> Manifest:
    document = read_toml(text)
    holders = [document, document.get("workspace"), *table_at(document, "target").values()]
    tables = (table_at(holder, key) for holder in holders for key in _TABLES)
    own = table_at(document, "lib").get("name") or table_at(document, "package").get("name", "")
    return Manifest([name for table in tables for name in from_registry(table)], str(own))
