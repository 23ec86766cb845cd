"""Kill forge at random moments, run twenty at once, and take its disk away.

After each, the user's files, index and history must be as they were, and a commit must go through.
The read-only and full-disk parts mount file systems, so they need `unshare --mount` (Linux).
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FORGE = str(Path(sys.executable).with_name("forge"))
TASK = "Fix page_count dropping the last partial page"
FAILING = ["run", "--", sys.executable, "-c", "print('FAILED test_a.py::test_a - assert 1 == 2')"]
THEIR_HOOK = "#!/bin/sh\necho theirs ran\n"
ENV = os.environ | {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "bench"), ("EMAIL", "bench@example.com"))
}


def call(root: Path, *command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, cwd=root, env=ENV, input=stdin, capture_output=True, text=True)
    assert "Traceback" not in done.stderr and "internal error" not in done.stderr, done.stderr
    return done


def lay_out(root: Path) -> Path:
    root.mkdir(exist_ok=True)
    call(root, "git", "init", "-b", "main")
    for number in range(150):
        (root / f"m{number}.js").write_text(f"export function f{number}() {{ return {number}; }}\n")
    (root / "paging.py").write_text("def page_count(items, size):\n    return len(items) // size\n")
    (root / "test_paging.py").write_text(
        "from paging import *\ndef test_it():\n    page_count([], 1)\n"
    )
    call(root, "git", "add", "-A")
    call(root, "git", "commit", "-m", "Start")
    (root / "paging.py").write_text(
        "def page_count(items, size):\n    return -(-len(items) // size)\n"
    )
    for number in range(8):
        (root / f"reproduce_{number}.py").write_text(f"print({number})\n")
    (root / ".git/hooks").mkdir(exist_ok=True)
    (root / ".git/hooks/pre-commit").write_text(THEIR_HOOK)
    (root / ".git/hooks/pre-commit").chmod(0o755)
    return root


def state(root: Path) -> dict[str, bytes]:
    files = {path.name: path.read_bytes() for path in root.iterdir() if path.is_file()}
    return files | {"index": (root / ".git/index").read_bytes()}


def commits(root: Path) -> bool:
    done = call(root, "git", "commit", "--allow-empty", "-m", "Nothing")
    return done.returncode == 0 and "theirs ran" in done.stderr


def kill(root: Path, times: int) -> None:
    chance = random.Random(0)
    cases = {
        "run": (FAILING, ["loop"]),
        "indexing": (["tests"], ["tests"]),
        "install": (["install"], ["install"]),
        "uninstall": (["uninstall"], ["uninstall"]),
        "trim": (["trim", TASK, "--apply", "--all"], ["trim", "--undo"]),
    }
    for name, (command, recovery) in cases.items():
        longest = 0.0
        for attempt in range(times + 1):
            call(root, FORGE, "install" if name == "uninstall" else "uninstall")
            before, started, quiet = state(root), time.monotonic(), subprocess.DEVNULL
            process = subprocess.Popen([FORGE, *command], cwd=root, stdout=quiet, stderr=quiet)
            if attempt:  # the first shows how long it takes; the first half is Python starting
                time.sleep(longest * chance.uniform(0.5, 1.05))
                process.kill()
            process.wait()
            longest = longest or time.monotonic() - started
            done = call(root, FORGE, *recovery)
            assert done.returncode == 0 or name == "trim", done.stderr
            assert name != "indexing" or "test_it" in done.stdout, done.stdout
            assert state(root) == before and commits(root), name
        print(f"killed during {name}: {times} times, nothing lost", flush=True)


def crowd(root: Path) -> None:
    before, seen = state(root), len(records(root))
    for commands in ([FAILING] * 20, [["tests"], ["lean", TASK], ["task", TASK], ["install"]] * 5):
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        running = [subprocess.Popen([FORGE, *command], cwd=root, **pipes) for command in commands]
        complaints = [process.communicate()[1] for process in running]
        assert [process.returncode for process in running] == [0] * 20, complaints
    numbers = [record["seq"] for record in records(root)]
    assert (len(numbers) - seen, numbers) == (25, sorted(set(numbers)))
    assert state(root) == before and commits(root)
    print("twenty at once: nothing lost")


def records(root: Path) -> list[dict]:
    lines = (root / ".git/forge/journal.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines if line.endswith("}")]


def without_room(root: Path, how: str) -> None:
    """Advice works, a command still runs, and what has to write says why it cannot."""
    before = state(root)
    prompt = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": TASK})
    codes = {
        "lean": call(root, FORGE, "lean", TASK, "--base", "HEAD").returncode,
        "tests": call(root, FORGE, "tests").returncode,
        "advise": call(root, FORGE, "advise", "paging.py").returncode,
        "run": call(root, FORGE, *FAILING).returncode,
        "agent": call(root, FORGE, "hook", "claude", stdin=prompt).returncode,
        "pre-commit": call(root, FORGE, "hook", "pre-commit").returncode,
        "task": call(root, FORGE, "task", TASK + " again" * 2000).returncode,
        "trim": call(root, FORGE, "trim", TASK, "--apply", "--base", "HEAD").returncode,
    }
    assert codes == dict.fromkeys(codes, 0) | {"task": 2, "trim": 2}, codes
    assert state(root) == before
    print(f"{how}: nothing lost, nothing blocked")


def mounted(root: Path) -> None:
    root.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "none", root], check=True)
    lay_out(root)
    call(root, FORGE, "install")
    call(root, FORGE, *FAILING)
    subprocess.run(["mount", "--bind", "-o", "ro", root / ".git", root / ".git"], check=True)
    without_room(root, "a read-only git directory")
    subprocess.run(["umount", root / ".git"], check=True)
    call(root, "sh", "-c", "cat /dev/zero > .git/filler")
    without_room(root, "a full disk")
    (root / ".git/filler").unlink()
    assert call(root, FORGE, *FAILING).stderr == "" and commits(root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=25, help="for each command")
    parser.add_argument("--mounted", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.mounted:
        mounted(args.mounted)
        return
    with tempfile.TemporaryDirectory() as scratch:
        root = lay_out(Path(scratch, "work"))
        kill(root, args.kills)
        crowd(root)
        inner = [sys.executable, __file__, "--mounted", Path(scratch, "small")]
        subprocess.run(["unshare", "--mount", "--map-root-user", *inner], check=True)


if __name__ == "__main__":
    main()
