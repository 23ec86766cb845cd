"""An import names a package, by default after the end of its path."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from forge_analyzers.code.syntax.imports import Taken, field_text


def read(node: Node, code: bytes) -> Iterator[Taken]:
    module, alias = field_text(node, "path", code), field_text(node, "name", code)
    if alias in (".", "_"):
        yield Taken(module, "*" if alias == "." else "")
    else:
        unversioned = re.sub(r"[/.]v\d+$", "", module)
        yield Taken(module, "", alias or unversioned.rpartition("/")[2])
