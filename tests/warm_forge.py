"""Runs forge's command line in forks of one process that has already imported it.

Importing is most of what a call costs, and the tests make thousands. Each line of standard input
describes a call, and is answered with its exit code.
"""

import gc
import json
import os
import pkgutil
import signal
import sys
from importlib import import_module

import forge_analyzers
import forge_hooks
from forge_hooks import cli

SECONDS = 300


def import_everything():
    for package in (forge_analyzers, forge_hooks):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            # These two would start forge, or load a large optional package.
            if not module.name.endswith(("__main__", "mcp_server")):
                import_module(module.name)
    gc.freeze()


def become_forge(call):
    signal.alarm(SECONDS)
    os.chdir(call["cwd"])
    os.umask(call["umask"])
    os.environ.clear()
    os.environ.update(call["env"])
    for number, path in enumerate(call["streams"]):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDONLY), number)
    sys.argv = call["argv"]
    cli.run()


def serve():
    import_everything()
    # Apart from `sys.stdin`, whose buffer each fork needs empty.
    with os.fdopen(os.dup(0)) as calls:
        for line in calls:
            if not (child := os.fork()):
                become_forge(json.loads(line))
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    serve()
