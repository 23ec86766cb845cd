"""`composer.json`."""

import json

from forge_analyzers.code.languages.manifests import Manifest, table_at


def read_composer(text: str) -> Manifest:
    package = table_at(json.loads(text))
    required = [*table_at(package, "require"), *table_at(package, "require-dev")]
    # Names without a vendor are PHP itself and its extensions.
    return Manifest([name for name in required if "/" in name], str(package.get("name", "")))
