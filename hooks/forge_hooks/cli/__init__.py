"""The entry point. An agent's hook goes round argparse, which is slow, and exits 2 on a slip."""

import atexit
import gc
import os
import sys
from contextlib import suppress

from forge_hooks.agents import HOSTS


def run() -> None:
    """The installed program. It leaves its memory to the system, which frees it far sooner."""
    exit_code = main()
    atexit._run_exitfuncs()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):  # nobody is reading any more
            stream.flush()
    os._exit(exit_code)


def main() -> int:
    # Modules and an index are a great many small objects, among which there is no garbage to find.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # or Python walks over them all once more as it exits
    words = sys.argv[1:]
    if words[:1] == ["hook"] and os.environ.get("FORGE_REVIEWING"):
        return 0  # inside a reviewer that forge started
    if words[:1] == ["hook"] and words[1:2] and words[1] in HOSTS and "--help" not in words:
        from forge_hooks.agents import hook

        return hook.main(words[1], words[2:])
    try:
        from forge_hooks.cli import dispatch

        if words[:1] == ["hook"]:
            import forge_hooks.cli.commands.hook  # noqa: F401
    except Exception as error:
        # An upgrade that was cut short must not stop a commit, whichever tool runs the hook.
        message = f"forge: could not run ({error!r}), so nothing was checked; install forge again\n"
        with suppress(OSError):
            os.write(2, message.encode(errors="replace"))
        return 0 if words[:1] == ["hook"] and os.environ.get("FORGE_STRICT") != "1" else 2
    return dispatch.main()
