"""Notes which functions each test enters. It runs in the project's Python, where forge is not.

forge copies this file into a temporary folder as `sitecustomize.py`, and puts the folder on
PYTHONPATH. So it imports only the standard library, and a run that ignores it loses nothing but the
record. It writes one JSON line for each span of the run. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import functools
import json
import os
import sys
import threading
import unittest
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

ROOT_VARIABLE = "FORGE_LEARN_ROOT"

_PLUGIN = "_forge_recorder"
# Tools of sys.monitoring. One meets each code once, and the other listens only to the project's
# own: to restart every event for each test would cost three times as much.
_MEETING, _LISTENING = 3, 4
_CALLS_BEFORE_MUTING = 12  # in one test; muting a function and waking it costs about as much
_FINE = ("addSuccess", "addDuration")
_CACHE_WORDS = ("cache", "memo", "singleton", "_instance", "lazy")
_LOADS = ("LOAD_ATTR", "LOAD_DEREF", "LOAD_GLOBAL", "LOAD_CONST")  # the last for `hasattr`
_FILLING = ("setdefault", "update", "append", "extend", "add")
# A test may have these mocked when its span ends.
_getpid, _write, _dumps = os.getpid, os.write, json.dumps
_FOREIGN_FOLDERS = ("site-packages", "dist-packages", "node_modules")


class Recorder:
    """A *span* is a test, a shared fixture, or the time between tests.

    What a function gives may be *kept* for later tests, which then do not enter it: while a module
    is loaded, or a cache is filled. Such a function is noted with the file that keeps it.
    It may also be *held* by a caller that works a value out only once, and stores it. Any test that
    enters that caller may get the value.
    """

    def __init__(self, root: str, folder: str) -> None:
        self._root, self._folder = os.path.join(os.path.realpath(root), ""), folder
        self._monitoring: Any = getattr(sys, "monitoring", None)
        # By id, as the code of two files may be equal. Each is held, so that no id comes twice.
        self._codes: dict[int, tuple[CodeType, str]] = {}  # the project's own, with its path
        self._events = 0
        self._paths: dict[str, str | None] = {}
        self._entered: set[int] = set()
        self._calls: dict[int, int] = {}  # of each code, since the recorder last began to listen
        self._muted: list[CodeType] = []
        self._keepers: set[int] = set()
        self._kept: set[tuple[int, str | None]] = set()
        self._may_be_keeping = False
        self._states: dict[int, tuple[dict[str, int], dict[str, int]]] = {}
        self._held: set[tuple[int, int]] = set()
        self._numbers: dict[int, int] = {}  # as this process has written them
        self._writer = self._file = 0
        self.is_opaque = False  # the span ran code that cannot be seen from here
        self.in_test = False

    def start(self) -> None:
        if self._monitoring is None:
            threading.setprofile(self._on_profile)
            sys.setprofile(self._on_profile)
            return
        events = self._monitoring.events
        self._events = events.PY_START | events.PY_RESUME
        for tool in (_MEETING, _LISTENING):
            self._monitoring.use_tool_id(tool, "forge")
        self._monitoring.register_callback(_MEETING, events.PY_START, self._on_first_start)
        for event in (events.PY_START, events.PY_RESUME):
            self._monitoring.register_callback(_LISTENING, event, self._on_start)
        self._monitoring.set_events(_MEETING, events.PY_START)

    def path_of(self, file: str) -> str | None:
        """From the repository's root; None for a file that is not the project's own."""
        if file not in self._paths:
            # Code that is compiled from a string, as a template is, is in no file.
            real = os.path.realpath(file) if file.endswith(".py") else ""
            path = real[len(self._root) :].replace(os.sep, "/")
            is_own = real.startswith(self._root)
            is_foreign = any(folder in _FOREIGN_FOLDERS for folder in path.split("/"))
            self._paths[file] = path if is_own and not is_foreign else None
        return self._paths[file]

    def take(self) -> tuple[set[int], bool]:
        """What was entered since the last call, and whether that is all."""
        lost_its_ear = self._monitoring is None and sys.getprofile() != self._on_profile
        self._listen_again()
        span = self._entered, self.is_opaque or lost_its_ear
        self._entered, self.is_opaque = set(), False
        if lost_its_ear and sys.getprofile() is None:  # as after a RecursionError
            sys.setprofile(self._on_profile)
        return span

    def resume(self, span: tuple[set[int], bool]) -> None:
        self._entered |= span[0]
        self.is_opaque |= span[1]

    def write(self, **fields: object) -> None:
        """Ends a span."""
        entered, is_opaque = self.take()
        if "between" in fields and not (entered or self._kept):
            return
        noted, self._kept = self._kept, set()
        if self._writer != _getpid():  # the first time, or in a worker that was forked
            self._writer, self._numbers = _getpid(), {}
            flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
            self._file = os.open(
                f"{self._folder}/{self._writer}-{os.urandom(4).hex()}.jsonl", flags
            )
        numbers, kept = self._numbers, [*noted]  # another thread may still add to it
        held, self._held = [*self._held], set()
        new = [*entered.union((key for key, _ in kept), *held).difference(numbers)]
        numbers.update({key: number for number, key in enumerate(new, len(numbers))})
        line = {
            "new": [(self._codes[key][1], _line_of(self._codes[key][0])) for key in new],
            "entered": [*map(numbers.get, entered)],
            "kept": [(numbers[key], by) for key, by in kept],
            "held": [(numbers[key], numbers[by]) for key, by in held],
            "opaque": is_opaque,
            **fields,
        }
        _write(self._file, _dumps(line).encode() + b"\n")

    def begin_test(self, path: str | None) -> None:
        """`path` is its file, where what ran since the last test may have been its set-up."""
        if os.environ.pop(ROOT_VARIABLE, None):  # a process that a test starts is not recorded
            _remove_from("PYTHONPATH", self._folder, os.pathsep)
            # What runs the whole suite, as manage.py does, keeps nothing of any one test.
            frame: FrameType | None = sys._getframe()
            while frame is not None:
                self._keepers.discard(id(frame.f_code))
                frame = frame.f_back
        self.write(between=path)
        self.in_test = True

    def _listen_again(self) -> None:
        calls, self._calls = self._calls, {}
        self._entered.update([*calls])
        while self._muted:
            self._monitoring.set_local_events(_LISTENING, self._muted.pop(), self._events)

    def _on_profile(self, frame: FrameType, event: str, _argument: object) -> None:
        if event != "call":
            return
        code = frame.f_code
        if id(code) in self._codes or self._meet(code):
            self._on_start(code, 0)

    def _on_first_start(self, code: CodeType, offset: int) -> object:
        if id(code) not in self._codes and self._meet(code):
            self._monitoring.set_local_events(_LISTENING, code, self._events)
            self._on_start(code, offset)
        return self._monitoring.DISABLE

    def _on_start(self, code: CodeType, _offset: int) -> None:
        """This runs for every call in the project, so its usual path is short."""
        key = id(code)
        calls = self._calls[key] = self._calls.get(key, 0) + 1
        if calls <= _CALLS_BEFORE_MUTING:
            self._find_holders(key)
        if key in self._keepers:
            if code.co_name == "<module>":  # what ran for one file may run again for the next
                self._listen_again()
            self._find_keeper(key)
        elif calls == 1:
            if self._may_be_keeping or not self.in_test:
                self._find_keeper(key)
        elif calls == _CALLS_BEFORE_MUTING and self._monitoring:
            self._muted.append(code)
            self._monitoring.set_local_events(_LISTENING, code, 0)

    def _meet(self, code: CodeType) -> bool:
        """Gives whether it is the project's own."""
        if path := self.path_of(code.co_filename):
            self._codes[id(code)] = code, path
            self._states[id(code)] = _state_of(code)
            self._keepers.update([id(code)] if _keeps(code) else ())
        return bool(path)

    def _find_keeper(self, entered: int) -> None:
        frame: FrameType | None = sys._getframe()
        while frame is not None and id(frame.f_code) not in self._keepers:
            frame = frame.f_back
        if frame is not None:
            code, path = self._codes[id(frame.f_code)]
            self._kept.add((entered, path if code.co_name == "<module>" else None))
        self._may_be_keeping = frame is not None

    def _find_holders(self, entered: int) -> None:
        """A holder has looked at a name, which it or the function that it calls will store."""
        frame: FrameType | None = sys._getframe()
        inner: list[str] = []
        while frame is not None:
            if state := self._states.get(id(frame.f_code)):
                at, (first, last) = frame.f_lasti, state
                storing = [name for name, end in last.items() if at <= end]
                if any(first.get(name, at) < at for name in storing + inner):
                    self._held.add((entered, id(frame.f_code)))
                inner = storing
            frame = frame.f_back


def _state_of(code: CodeType) -> tuple[dict[str, int], dict[str, int]]:
    """Where it first looks at each name; and where it is done with those that it stores to."""
    import dis

    first, stored, last = dict[str, int](), set(), dict[str, int]()
    statement: list[str] = []
    for step in dis.get_instructions(code):
        name = step.argval if isinstance(step.argval, str) else ""
        is_closed_over = step.opname == "STORE_DEREF" and name in code.co_freevars
        if step.opname == "STORE_ATTR" or is_closed_over:
            stored.add(name)
            statement.append(name)
        elif step.opname == "STORE_SUBSCR" or name in _FILLING:
            stored.update(statement[-2:])
        elif step.opname in _LOADS and name:
            first.setdefault(name, step.offset)
            statement.append(name)
        if step.opname.startswith(("STORE_", "POP_", "RETURN_")):
            last.update(dict.fromkeys(statement, step.offset))
            statement = []
    is_first_filling = code.co_name in ("__init__", "__post_init__")
    return first, {} if is_first_filling else {n: at for n, at in last.items() if n in stored}


def _line_of(code: CodeType) -> int:
    return 0 if code.co_name == "<module>" else code.co_firstlineno


def _keeps(code: CodeType) -> bool:
    """Whether it is a module, is decorated as a cache, or uses a global as one."""
    import dis
    import linecache

    first_line = linecache.getline(code.co_filename, code.co_firstlineno).strip()
    if code.co_name == "<module>" or (first_line.startswith("@") and _says_cache(first_line)):
        return True
    if dis.opmap["STORE_GLOBAL"] in code.co_code[::2]:
        return True
    if not any(map(_says_cache, code.co_names)):
        return False
    loaded = (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    is_of_a_class = code.co_varnames[:1] == ("cls",)
    return is_of_a_class or any(map(_says_cache, loaded))


def _says_cache(name: str) -> bool:
    return any(word in name.lower() for word in _CACHE_WORDS)


def _remove_from(variable: str, item: str, separator: str) -> None:
    rest = [other for other in os.environ.pop(variable, "").split(separator) if other != item]
    if any(rest):
        os.environ[variable] = separator.join(rest)


def _watch_unittest(recorder: Recorder) -> None:
    """Django's runner goes through `TestCase.run` too."""
    run = unittest.TestCase.run

    def watched(test: unittest.TestCase, result: Any = None) -> Any:
        if recorder.in_test or result is None:
            return run(test, result)
        module = sys.modules.get(type(test).__module__)
        path = recorder.path_of(getattr(module, "__file__", None) or "")
        before = _troubles(result)
        recorder.begin_test(path)
        try:
            return run(test, result)
        finally:
            recorder.in_test = False
            name = f"{type(test).__name__}::{test._testMethodName}"
            recorder.write(test=(path, name), passed=_troubles(result) == before)

    unittest.TestCase.run = watched  # type: ignore[method-assign,assignment]


def _watch_processes(recorder: Recorder) -> None:
    """An audit hook would hear of these too, but it slows down every call of `id`."""
    import subprocess
    from multiprocessing.process import BaseProcess

    def note() -> None:
        recorder.is_opaque = True

    def noting(start: Callable[..., object]) -> Callable[..., object]:
        @functools.wraps(start)
        def watched(*arguments: object, **options: object) -> object:
            note()
            return start(*arguments, **options)

        return watched

    starters = (subprocess.Popen, "__init__"), (BaseProcess, "start"), (os, "system")
    for owner, name in starters:
        setattr(owner, name, noting(getattr(owner, name)))
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=note)


def _troubles(result: object) -> int:
    # Django's workers keep only events, to hand them to the first process.
    if isinstance(events := getattr(result, "events", None), list):
        return sum(event[0].startswith("add") and event[0] not in _FINE for event in events)
    kinds = ("errors", "failures", "skipped", "expectedFailures")
    return sum(len(getattr(result, kind, ())) for kind in kinds)


def pytest_addoption() -> None:
    _remove_from("PYTEST_PLUGINS", _PLUGIN, ",")


def pytest_configure(config: Any) -> None:
    if not _RECORDERS or _RECORDERS[0].in_test:  # a test that runs pytest itself
        return
    hook, recorder = sys.modules["pytest"].hookimpl(hookwrapper=True), _RECORDERS[0]
    outcomes: list[bool] = []

    class Watcher:
        def pytest_runtest_logreport(self, report: Any) -> None:
            outcomes.append(report.passed)

        @hook  # type: ignore[untyped-decorator]
        def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
            recorder.begin_test(None)
            outcomes.clear()
            yield
            recorder.in_test = False
            is_function = hasattr(item, "originalname")  # and no doctest, which has no such name
            path = recorder.path_of(str(item.fspath)) if is_function else None
            name = item.nodeid.partition("::")[2].partition("[")[0]
            asked = getattr(getattr(item, "_request", None), "fixturenames", ())
            fixtures = [*{*getattr(item, "fixturenames", ()), *asked}]
            recorder.write(test=(path, name), passed=all(outcomes), fixtures=fixtures)

        @hook  # type: ignore[untyped-decorator]
        def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
            if fixturedef.scope == "function":
                yield
                return
            span = recorder.take()
            yield
            recorder.write(fixture=fixturedef.argname)
            recorder.resume(span)

    config.pluginmanager.register(Watcher())


_RECORDERS: list[Recorder] = []


def _install() -> None:
    folder = os.path.dirname(os.path.abspath(__file__))
    own = sys.modules[_PLUGIN] = sys.modules.pop(__name__)
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    try:
        __import__(__name__)  # the one that this hides
    except ImportError:
        sys.modules[__name__] = own
    if root := os.environ.get(ROOT_VARIABLE):
        _RECORDERS.append(Recorder(root, folder))
        os.environ["PYTEST_PLUGINS"] = ",".join(
            filter(None, [os.getenv("PYTEST_PLUGINS"), _PLUGIN])
        )
        _watch_unittest(_RECORDERS[0])
        _watch_processes(_RECORDERS[0])
        _RECORDERS[0].start()


if __name__ == "sitecustomize":
    _install()
