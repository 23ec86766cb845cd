"""Makes the project's Python import a scratch copy, where an editable install names the original.

forge copies this file into a temporary folder as `sitecustomize.py`, and puts the folder on
PYTHONPATH, which child processes inherit. So it imports only the standard library.
"""

from __future__ import annotations

import os
import sys
from typing import Any

# Where the finders of setuptools and of `editables` keep the places of their packages.
_TABLES = ("MAPPING", "NAMESPACES", "_redirections")


def _moved(place: Any) -> Any:
    if isinstance(place, list):
        return [_moved(each) for each in place]
    original = os.path.join(os.environ["FORGE_ORIGINAL"], "")
    real = os.path.join(os.path.realpath(place), "")
    if not real.startswith(original) or "site-packages" in real:
        return place
    return os.path.normpath(os.path.join(os.environ["FORGE_COPY"], real[len(original) :]))


def _install() -> None:
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # the one that this hides
    except ImportError:
        sys.modules[__name__] = own
    if "FORGE_ORIGINAL" not in os.environ:
        return
    sys.path[:] = _moved(sys.path)
    finders = [module for name, module in sys.modules.items() if name.startswith("__editable__")]
    for finder in (*finders, *sys.meta_path):
        for table in (getattr(finder, name, None) for name in _TABLES):
            if isinstance(table, dict):
                table.update({name: _moved(place) for name, place in table.items()})


if __name__ == "sitecustomize":
    _install()
