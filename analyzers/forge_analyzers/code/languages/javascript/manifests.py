"""`package.json`."""

import json

from forge_analyzers.code.languages.manifests import Manifest, table_at

_IN_REPOSITORY = ("workspace:", "file:", "link:", "portal:")
_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def read_package(text: str) -> Manifest:
    package = table_at(json.loads(text))
    entries = (entry for key in _TABLES for entry in table_at(package, key).items())
    names = [name for name, source in entries if not str(source).startswith(_IN_REPOSITORY)]
    return Manifest(names, str(package.get("name", "")))
