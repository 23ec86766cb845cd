"""The entry point. An agent's hook goes round argparse, which is slow, and exits 2 on a slip."""

import atexit
import gc
import os
import sys

from forge_hooks.agents import HOSTS


def run() -> None:
    """The installed program. It leaves its memory to the system, which frees it far sooner."""
    exit_code = main()
    atexit._run_exitfuncs()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # nobody is reading any more
            pass
    os._exit(exit_code)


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
    if words[:1] == ["hook"] and not _can_check():
        return 2 if os.environ.get("FORGE_STRICT") == "1" else 0
    from forge_hooks.cli import dispatch

    return dispatch.main()


def _can_check() -> bool:
    """An upgrade that was cut short must not stop a commit, whichever tool runs the hook."""
    try:
        import forge_hooks.cli.commands.hook
        import forge_hooks.cli.dispatch  # noqa: F401
    except Exception as error:
        message = f"forge: could not run ({error!r}), so nothing was checked; install forge again\n"
        try:
            os.write(2, message.encode(errors="replace"))
        except OSError:
            pass
        return False
    return True
