"""The programs on PATH, without those that were installed only to run forge."""

import os
import re
from collections.abc import Mapping


def without_tool_environments(env: Mapping[str, str]) -> dict[str, str]:
    """pre-commit activates a hook's environment, which has forge but not the project."""
    kept = dict(env)
    if belongs_to_a_tool(env.get("VIRTUAL_ENV", "")):
        del kept["VIRTUAL_ENV"]
    folders = os.get_exec_path(env)
    kept["PATH"] = os.pathsep.join(f for f in folders if not belongs_to_a_tool(os.path.dirname(f)))
    return kept


def belongs_to_a_tool(environment: str) -> bool:
    """Whether pre-commit, prek, pipx or `uv tool` made it."""
    if re.search(r"/py_env-[^/]*$|/prek/hooks/[^/]*$", environment.replace(os.sep, "/")):
        return True
    receipts = (os.path.join(environment, n) for n in ("pipx_metadata.json", "uv-receipt.toml"))
    return bool(environment) and any(map(os.path.isfile, receipts))


def on_path(name: str) -> str | None:
    """Its folder. `shutil.which` would cost a pre-edit hook more to import than all the rest."""
    files = [f"{name}.exe", f"{name}.cmd"] if os.name == "nt" else [name]
    holding = (f for f in os.get_exec_path() for n in files if os.path.isfile(os.path.join(f, n)))
    return next((f for f in holding if not belongs_to_a_tool(os.path.dirname(f))), None)
