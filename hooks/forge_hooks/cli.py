"""The entry point. An agent's hook goes round argparse, which is slow, and exits 2 on a slip."""

import gc
import sys

from forge_hooks.agents import HOSTS


def main() -> int:
    # Modules and an index are a great many small objects, among which there is no garbage to find.
    gc.set_threshold(200_000)
    exit_code = _route(sys.argv[1:])
    gc.freeze()  # or Python walks over them all once more as it exits
    return exit_code


def _route(words: list[str]) -> int:
    if words[:1] == ["hook"] and words[1:2] and words[1] in HOSTS and "--help" not in words:
        from forge_hooks.agents import hook

        return hook.main(words[1], words[2:])
    from forge_hooks import dispatch

    return dispatch.main()
