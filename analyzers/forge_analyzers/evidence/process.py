"""A user's command in a process group of its own, so that all of it can be ended."""

import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.steps import Step
from forge_analyzers.base.text import clip

Echo = Callable[[int, bytes], None]  # takes 1 or 2, for the stream, and what came on it

EXIT_STOPPED, EXIT_INTERRUPTED = 124, 130  # as `timeout` and a shell give

_GRACE_SECONDS = 2.0
_CHUNK = 64 * 1024
_STANDARD_ERROR = 2


class CannotStart(ForgeError):
    def __init__(self, program: str, error: OSError) -> None:
        message = f"cannot run '{clip(program, 100)}' ({error.strerror}); check its name and PATH"
        super().__init__("cannot-start", message)
        self.exit_code = 127 if isinstance(error, FileNotFoundError) else 126


@contextmanager
def interruptions() -> Iterator[threading.Event]:
    """Turns the signals that would end forge into an event, so that it can clean up first."""
    event = threading.Event()
    numbers = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
    if threading.current_thread() is not threading.main_thread():  # the only one that gets signals
        numbers = []
    before = {number: signal.signal(number, lambda *_: event.set()) for number in numbers}
    try:
        yield event
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def environment_of(step: Step, folder: str, inherited: Mapping[str, str]) -> dict[str, str]:
    """For a step that runs in `folder`."""
    env = {**inherited, **step.env}
    if step.programs:
        first = [os.path.normpath(os.path.join(folder, own)) for own in step.programs]
        env["PATH"] = os.pathsep.join([*first, *os.get_exec_path(env)])
    return env


def program_to_start(name: str, folder: str, env: Mapping[str, str]) -> str:
    """Windows would look from forge's own folder and PATH, and would not find npm.cmd for npm."""
    if os.name != "nt":
        return name
    wanted = os.path.join(folder, name) if os.path.dirname(name) else name
    return shutil.which(wanted, path=env.get("PATH")) or name


class Process:
    """Without `echo`, its output goes straight to standard error and cannot be read."""

    def __init__(
        self,
        argv: Sequence[str],
        folder: str,
        env: Mapping[str, str],
        interrupted: threading.Event,
        timeout: float | None = None,
        max_output: int | None = None,
        echo: Echo | None = None,
        stdin: IO[bytes] | None = None,
    ) -> None:
        self.stopped: str | None = None  # by what, in words
        self._by_user = False
        self._interrupted, self._timeout, self._max_output = interrupted, timeout, max_output
        self._started, self._written = time.monotonic(), 0
        self._lines: queue.Queue[bytes | None] = queue.Queue(maxsize=64)
        target = subprocess.PIPE if echo else _STANDARD_ERROR
        try:
            self._child = subprocess.Popen(
                [program_to_start(argv[0], folder, env), *argv[1:]],
                cwd=folder,
                env=env,
                stdin=stdin,
                stdout=target,
                stderr=target,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise CannotStart(argv[0], error) from error
        self.group = self._child.pid
        self._open = 0
        for number, pipe in enumerate((self._child.stdout, self._child.stderr), 1):
            if pipe and echo:
                self._open += 1
                arguments = (pipe.fileno(), number, echo)
                threading.Thread(target=self._pump, args=arguments, daemon=True).start()

    def output(self) -> Iterator[bytes]:
        """Both streams, whole lines at a time, until the command has ended."""
        last_call = float("inf")
        while self._open and (time.monotonic() < last_call or not self._lines.empty()):
            self._watch()
            if self._child.poll() is not None:
                # A server that it left running may keep the pipes open for ever.
                last_call = min(last_call, time.monotonic() + _GRACE_SECONDS)
            try:
                lines = self._lines.get(timeout=0.05)
            except queue.Empty:
                continue
            self._open -= lines is None
            yield lines or b""
            if time.monotonic() > last_call + 5 * _GRACE_SECONDS:
                return

    def wait(self) -> int:
        """The exit code, as a shell would give it."""
        for _ in self.output():
            pass
        while not self._ends_within(0.05):
            self._watch()
        if self.stopped:
            return EXIT_INTERRUPTED if self._by_user else EXIT_STOPPED
        code = self._child.returncode
        return code if code >= 0 else 128 - code

    def _pump(self, source: int, number: int, echo: Echo) -> None:
        rest = b""
        while chunk := os.read(source, _CHUNK):
            room = _CHUNK if self._max_output is None else self._max_output - self._written
            self._written += len(chunk)
            if room <= 0:
                continue
            echo(number, chunk[:room])
            pending = rest + chunk[:room]
            whole = len(pending) if len(pending) > _CHUNK * 2 else pending.rfind(b"\n") + 1
            self._lines.put(pending[:whole])
            rest = pending[whole:]
        self._lines.put(rest and rest + b"\n")
        self._lines.put(None)

    def _watch(self) -> None:
        if self.stopped:
            return
        late = self._timeout and time.monotonic() - self._started > self._timeout
        if self._interrupted.is_set():
            self._by_user = True
            self._stop("Ctrl-C")
        elif self._max_output is not None and self._written > self._max_output:
            self._stop(f"the output quota of {self._max_output:,} bytes")
        elif late and self._child.poll() is None:
            self._stop(f"the timeout of {self._timeout:.3g} s")

    def _stop(self, reason: str) -> None:
        self.stopped = reason
        if sys.platform == "win32":
            ending = ["taskkill", "/T", "/F", "/PID", str(self._child.pid)]
            subprocess.run(ending, capture_output=True)
            return
        for number in (signal.SIGINT if self._by_user else signal.SIGTERM, signal.SIGKILL):
            try:
                os.killpg(self._child.pid, number)
            except OSError:  # all of it has ended
                return
            self._ends_within(_GRACE_SECONDS)

    def _ends_within(self, seconds: float) -> bool:
        try:
            self._child.wait(seconds)
        except subprocess.TimeoutExpired:
            return False
        return True
