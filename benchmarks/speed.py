"""How long forge takes on the Django 5.2 source, as a multiple of `python -c pass`.

Three source files are edited and one test is added. Times are medians of CPU time, children
included, with the bare interpreter measured between the calls. With --growth, it also gives how
time and memory grow with ten times the files, the log and the journal. The growth of `lean` from
1,000 hunks to 10,000 is measured in made-up repositories, with or without Django.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple

FORGE = str(Path(sys.executable).with_name("forge"))
TASK = "Fix slugify, escape and Paginator.page for empty values"
EDITS = {
    "django/utils/text.py": (
        "    value = str(value)\n    if allow_unicode",
        "    value = str(value or '')\n    if allow_unicode",
    ),
    "django/utils/html.py": ("html.escape(str(text))", "html.escape(str(text or ''))"),
    "django/core/paginator.py": ("bottom = (number - 1)", "bottom = max(number - 1, 0)"),
}
NEW_TEST = (
    "from django.utils.text import slugify\n\n\ndef test_empty():\n    assert slugify(None) == ''\n"
)
FAILURE = "FAILED tests/test_a.py::test_{0} - assert {0} == 0\n"


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def git(root: Path, *args: str) -> None:
    identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")
    subprocess.run(["git", *identity, *args], cwd=root, check=True, capture_output=True)


def once(root: Path, command: list[str], stdin: str = "") -> Cost:
    started, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=quiet, text=True)
    process.stdin.write(stdin)
    process.stdin.close()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(cpu, time.perf_counter() - started, usage.ru_maxrss / 1024)


def measure(
    root: Path, words: str, repeats: int, stdin: Callable[[], str] = str, cold: bool = False
) -> Cost:
    """Its times are multiples of the bare interpreter's."""
    command = [FORGE, *(TASK if word == "TASK" else word for word in words.split())]
    if not cold:
        once(root, command, stdin())
    bare, costs = [], []
    for _ in range(repeats):
        if cold:
            shutil.rmtree(root / ".git/forge/cache", ignore_errors=True)
        bare += [once(root, [sys.executable, "-c", "pass"]) for _ in range(3)]
        costs.append(once(root, command, stdin()))
    own, unit = (Cost(*map(statistics.median, zip(*some, strict=True))) for some in (costs, bare))
    return Cost(own.cpu / unit.cpu, own.wall / unit.wall, own.megabytes)


def event(root: Path, name: str, **fields: object) -> Callable[[], str]:
    def payload() -> str:
        # Advice is given once to each agent, so each call is another subagent's.
        caller = {"session_id": "s", "agent_id": f"agent {time.time_ns()}"}
        return json.dumps({**caller, "cwd": str(root), "hook_event_name": name, **fields})

    return payload


def lay_out(sdist: Path, root: Path, copies: int = 1) -> Path:
    with tarfile.open(sdist) as archive:
        archive.extractall(root, filter="data")
    (source,) = root.iterdir()
    for number in range(1, copies):
        shutil.copytree(source, root / f"copy{number}")
        for file in (root / f"copy{number}").rglob("*.py"):  # or they would all share their blobs
            file.write_bytes(file.read_bytes() + b"# %d\n" % number)
    for copy in root.glob("copy*"):
        copy.rename(source / copy.name)
    git(source, "init", "-b", "main")
    git(source, "add", "-A")
    git(source, "-c", "gc.auto=0", "commit", "-m", "Django")
    time.sleep(1.1)  # git reads a file again for as long as it is as new as the index
    git(source, "update-index", "--really-refresh")
    for path, (old, new) in EDITS.items():
        text = (source / path).read_text()
        assert old in text, path
        (source / path).write_text(text.replace(old, new, 1))
    (source / "tests/utils_tests/test_empty.py").write_text(NEW_TEST)
    return source


def conversations(root: Path, repeats: int) -> dict[str, Cost]:
    """Each is a new one, with an edit between its prompt and its stop."""
    numbers, edited = count(), root / "django/utils/text.py"
    before = edited.read_text()

    def said(name: str, session: int, **fields: object) -> str:
        payload = {"session_id": f"c{session}", "cwd": str(root), "hook_event_name": name}
        return json.dumps(payload | fields)

    def prompt(session: int) -> str:
        return said("UserPromptSubmit", session, prompt="Make `slugify` keep inner dots")

    def stop(session: int) -> str:
        once(root, [FORGE, "hook", "claude"], prompt(session))
        edited.write_text(f"{before}\n\ndef keep_dots_{session}(value):\n    return value\n")
        return said("Stop", session, last_assistant_message="Done.")

    costs = {
        "the prompt's hook": measure(root, "hook claude", repeats, lambda: prompt(next(numbers))),
        "the stop's hook": measure(root, "hook claude", repeats, lambda: stop(next(numbers))),
    }
    edited.write_text(before)
    return costs


def beside_a_huge_file(root: Path, repeats: int) -> Cost:
    with open(root / "dump.bin", "wb") as file:
        file.truncate(500_000_000)
    cost = measure(root, "stats", repeats)
    (root / "dump.bin").unlink()
    return cost


def calls(root: Path, repeats: int) -> dict[str, Cost]:
    edit = {
        "file_path": str(root / "django/utils/text.py"),
        "old_string": "def slugify(",
        "new_string": "x",
    }
    before_edit = event(root, "PreToolUse", tool_name="Edit", tool_input=edit)
    idle = event(root, "PostToolUse", tool_name="Bash", tool_input={"command": "ls -la"})
    costs = {
        "stats": measure(root, "stats", repeats),
        "lean, no cache": measure(root, "lean TASK", repeats, cold=True),
        "lean, warm": measure(root, "lean TASK", repeats),
        "pre-edit hook, no index": measure(root, "hook claude", repeats, before_edit),
        "first tests": measure(root, "tests", 1 + repeats // 5, cold=True),
        "tests, warm": measure(root, "tests", repeats),
        "stats beside 500 MB": beside_a_huge_file(root, repeats),
    }
    costs |= conversations(root, repeats)
    once(root, [FORGE, "task", TASK])
    once(root, [FORGE, "run", "--", sys.executable, "-c", f"print({FAILURE.format(1)!r})"])
    return costs | {
        "advise": measure(root, "advise django/utils/text.py:470", repeats),
        "pre-edit hook": measure(root, "hook claude", repeats, before_edit),
        "an event that needs nothing": measure(root, "hook claude", repeats, idle),
    }


def at_scale(root: Path, scale: int) -> dict[str, Cost]:
    """Ten times the journal is close to its limit."""
    journal = root / ".git/forge/journal.jsonl"
    kept = journal.read_text()
    last = kept.splitlines(keepends=True)[-1]
    journal.write_text(kept + last * (scale * 380_000 // len(last)))
    costs = {"journal: advise": measure(root, "advise django/utils/text.py:470", 5)}
    journal.unlink()
    log = root.parent / "log.txt"
    log.write_text(
        "".join(FAILURE.format(n % 50) + "some output\n" * 99 for n in range(scale * 2000))
    )
    costs["log: signature"] = measure(root, f"signature {log}", 1)
    journal.write_text(kept)
    return costs


def lean_on_hunks(root: Path, hunks: int, files: int) -> Cost:
    """Each hunk is a one-line edit to a function of its own."""
    root.mkdir()
    git(root, "init", "-b", "main")
    for sign in "+-":
        for file in range(files):
            functions = (
                f"def step_{file}_{n}(value):\n    return value {sign} {n}\n\n\n"
                for n in range(hunks // files)
            )
            (root / f"steps_{file}.py").write_text("".join(functions))
        if sign == "+":
            git(root, "add", "-A")
            git(root, "commit", "-m", "Steps")
    return once(root, [FORGE, "lean", "Subtract in every step"])


def print_hunk_growth(scratch: Path) -> None:
    for layout, files in (("one file", (1, 1)), ("files of 20", (50, 500))):
        small, large = (
            lean_on_hunks(scratch / f"{layout} {hunks}", hunks, count)
            for hunks, count in zip((1000, 10_000), files, strict=True)
        )
        times = f"{small.cpu:.1f} s, then {large.cpu:.1f} s"
        print(f"ten times the hunks, in {layout}: {large.cpu / small.cpu:.1f} times ({times})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sdist", type=Path, nargs="?", help="pip download --no-binary django django==5.2"
    )
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--growth", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print_hunk_growth(Path(scratch))
        if args.sdist is None:
            return
        root = lay_out(args.sdist, Path(scratch, "one"))
        costs = calls(root, args.repeats)
        print(f"{'':<30}{'CPU':>8}{'wall':>8}{'MB':>6}")
        for name, cost in costs.items():
            print(f"{name:<30}{cost.cpu:>8.1f}{cost.wall:>8.1f}{cost.megabytes:>6.0f}", flush=True)
        if not args.growth:
            return
        costs = {f"files: {name}": cost for name, cost in costs.items()} | at_scale(root, 1)
        larger = calls(lay_out(args.sdist, Path(scratch, "ten"), copies=10), 3)
        larger = {f"files: {name}": cost for name, cost in larger.items()} | at_scale(root, 10)
        print(f"\n{'at ten times the':<40}{'CPU':>6}{'memory':>8}")
        for name, cost in larger.items():
            time_ratio, memory_ratio = (
                cost.cpu / costs[name].cpu,
                cost.megabytes / costs[name].megabytes,
            )
            print(f"{name:<40}{time_ratio:>6.1f}{memory_ratio:>8.1f}")


if __name__ == "__main__":
    main()
