"""The entry point. An agent's hook goes round argparse, which is slow, and exits 2 on a slip."""

import sys

from forge_hooks.agents import HOSTS


def main() -> int:
    words = sys.argv[1:]
    if words[:1] == ["hook"] and words[1:2] and words[1] in HOSTS and "--help" not in words:
        from forge_hooks.agents import hook

        return hook.main(words[1], words[2:])
    from forge_hooks import dispatch

    return dispatch.main()
