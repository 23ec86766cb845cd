"""Give forge input on both sides of each stated limit, with 2 GB of memory and 3 minutes of CPU.

It must answer or refuse in words. The table gives the CPU time and the first line of the answer.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from speed import FORGE, git

MB = 1024 * 1024
LEAN = ["lean", "Fix the rounding in total"]

Files = dict[str, str]
Case = Callable[[], tuple[Files, Files, list[str]]]  # committed, then written; forge's arguments


def hunks(count: int) -> tuple[Files, Files, list[str]]:
    def files(sign: str) -> Files:
        body = "def f{0}_{1}(x):\n    return x {2} {1}\n\n\n"
        return {
            f"m{file}.py": "".join(body.format(file, n, sign) for n in range(100))
            for file in range(count // 100)
        }

    return files("+"), files("-"), LEAN


def new_files(count: int, arguments: list[str]) -> tuple[Files, Files, list[str]]:
    return {}, {f"d{n // 100}/m{n}.py": f"value_{n} = {n}\n" for n in range(count)}, arguments


def source(name: str, text: str) -> tuple[Files, Files, list[str]]:
    return {}, {name: text}, LEAN


def given(text: str, *arguments: str) -> tuple[Files, Files, list[str]]:
    """The text is in `../input`, and on standard input."""
    return {"a.py": "total = 1\n"}, {"a.py": "total = 2\n", "../input": text}, list(arguments)


def prompt(size: int) -> str:
    return json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Fix it. " * (size // 8)})


LOG = "FAILED a.py::b - assert 1 == 2\n" + "INFO a line that the code under test printed\n" * 9
UNKNOWN_LOG = LOG.replace("FAILED a.py::b -", "(fail) a > b -")
TASK_FILE = ("lean", "--task-file", "../input")
CASES: dict[str, Case] = {
    "a file of 0.9 MB": lambda: source("a.py", ("def f():\n" + "    total(1)\n" * 9) * 7000),
    "70,000 definitions": lambda: source("a.py", "total = f(1)\n" * 70_000),
    "a file of 10 MB": lambda: source("a.py", "total = f(1)\n" * 800_000),
    "a line of 10 MB": lambda: source("a.js", "total(1);" * 1_100_000),
    "100,000 brackets deep": lambda: source("a.ts", "(" * 100_000 + ")" * 100_000),
    "600 indents deep": lambda: source("a.py", "".join(" " * n + "if x:\n" for n in range(600))),
    "a diff of 70 MB": lambda: ({"a.txt": ""}, {"a.txt": ("word " * 20 + "\n") * 730_000}, LEAN),
    "an untracked file of 70 MB": lambda: source("a.txt", ("word " * 20 + "\n") * 730_000),
    "4,900 files": lambda: new_files(4900, LEAN),
    "5,100 files": lambda: new_files(5100, LEAN),
    "19,900 hunks": lambda: hunks(19_900),
    "20,100 hunks": lambda: hunks(20_100),
    "20,100 untracked files": lambda: new_files(20_100, ["task", "Fix the total"]),
    "a patch file of 70 MB": lambda: given("+\n" * 35 * MB, "stats", "--patch", "../input"),
    "a task of 199,000 characters": lambda: given("Only fix a.py " * 14_200, *TASK_FILE),
    "a task of 10 MB": lambda: given("word " * 2 * MB, *TASK_FILE),
    "a log of 100 MB": lambda: given(LOG * (100 * MB // len(LOG)), "signature", "../input"),
    "a log of 100 MB in no known form": lambda: given(
        UNKNOWN_LOG * (100 * MB // len(UNKNOWN_LOG)), "signature", "../input"
    ),
    "a log in one line of 100 MB": lambda: given("E " * 50 * MB, "signature", "../input"),
    "a summary of 10 MB": lambda: given("Tests pass. " * MB, "gate", "--claims", "../input"),
    "a payload of 30 MB": lambda: given(prompt(30 * MB), "hook", "claude"),
    "a payload of 100 MB": lambda: given(prompt(100 * MB), "hook", "claude"),
}


def capped() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2048 * MB, 2048 * MB))
    resource.setrlimit(resource.RLIMIT_CPU, (180, 180))


def write(root: Path, files: Files) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)


def attempt(root: Path, case: Case) -> tuple[bool, float, str]:
    committed, written, arguments = case()
    write(root, {"README": "", "../input": ""} | committed)
    git(root, "init", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-m", "Start")
    write(root, written)
    before = sum(os.times()[2:4])
    with (root / "../input").open() as stdin:
        done = subprocess.run(
            [FORGE, *arguments], cwd=root, stdin=stdin, capture_output=True, preexec_fn=capped
        )
    said = (done.stdout + done.stderr).decode()
    held = done.returncode in (0, 1, 2) and "Traceback" not in said and "internal error" not in said
    return held, sum(os.times()[2:4]) - before, said.partition("\n")[0]


def main() -> int:
    broken = 0
    for name, case in CASES.items():
        with tempfile.TemporaryDirectory() as scratch:
            held, seconds, said = attempt(Path(scratch, "work"), case)
        broken += not held
        print(f"{name:<30}{seconds:>6.1f} s  {'' if held else 'BROKE '}{said[:110]}", flush=True)
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main())
