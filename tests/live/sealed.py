"""Runs in a new network namespace: one client, the scripted model, and nothing else.

It reads a job as JSON from standard input, and prints the requests that the model was sent.
The client's output goes to standard error.
"""

import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
from contextlib import suppress

from .model import Model

SECONDS_FOR_A_CLIENT = 240
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def bring_up_loopback():
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def run_client(command, folder, environment):
    client = subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        start_new_session=True,
    )
    try:
        return client.wait(SECONDS_FOR_A_CLIENT)
    finally:
        with suppress(ProcessLookupError):  # it left nothing running
            os.killpg(client.pid, signal.SIGKILL)


def main():
    job = json.load(sys.stdin)
    bring_up_loopback()
    model = Model(job["answers"], job["reviews"])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    exit_code = run_client(job["command"], job["folder"], job["environment"])
    json.dump([model.requests, model.questions], sys.stdout)
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
