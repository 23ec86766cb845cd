"""Which installed package an import needs."""

import sys


def package_of_import(module: str) -> str:
    top = module.partition(".")[0]
    return "" if top in sys.stdlib_module_names or top.startswith("_") else top
