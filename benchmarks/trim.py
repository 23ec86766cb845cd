"""Run `forge trim --all` on the dev set's tangled cases: two commits, one of which is the task.

restored   --apply then --undo leaves every file, folder and mode, and the index, as they were
reapplied  `git apply` of the printed patch on the trimmed tree gives the tangled tree
exact      the trimmed tree is the base with the on-task commit alone
closer     it is fewer lines from that tree than the tangled one was; `further` is the opposite
intact     (of the trimmed cases) the trim took no line of the on-task commit
"""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import scope as scorer
from scope_mining import listed_cases


def on_disk(work: Path) -> dict[str, object]:
    found: dict[str, object] = {"the index": (work / ".git/index").read_bytes()}
    for folder, folders, names in os.walk(work):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in folders + names):
            digest = path.is_file() and hashlib.sha256(path.read_bytes()).digest()
            found[str(path)] = (path.lstat().st_mode, digest)
    return found


def tree_of(work: Path, base: str) -> str:
    scorer.git(work, "add", "--all", "--force")
    tree = scorer.git(work, "write-tree").strip()
    scorer.git(work, "read-tree", "--reset", base)
    return tree


def on_task_tree(work: Path, case: scorer.Case) -> str | None:
    """None where the second commit does not apply without the first."""
    if case["task"] == case["first"]:
        return str(case["first"])
    patch = scorer.git(work, "diff-tree", "-p", "--binary", case["second"] + "^", case["second"])
    try:
        scorer.git(work, "apply", "--cached", stdin=patch)
    except RuntimeError:
        return None
    tree = scorer.git(work, "write-tree").strip()
    scorer.git(work, "read-tree", "--reset", case["base"])
    return tree


def distance(work: Path, one: str, other: str) -> int:
    """In lines. A file that differs in some other way counts as one."""
    rows = scorer.git(work, "diff-tree", "-r", "--numstat", one, other).splitlines()
    return sum(sum(int(n) for n in row.split()[:2] if n != "-") or 1 for row in rows)


def run(repos: Path, scratch: Path, forge: list[str], case: scorer.Case) -> dict[str, bool]:
    work, task = scratch / case["repo"].replace("/", "+"), scratch / "task.txt"
    scorer.prepare(repos, work, case)
    task.write_text(scorer.task_text(repos, case), encoding="utf-8", errors="replace")
    wanted, tangled = on_task_tree(work, case), tree_of(work, case["base"])

    def trim(*options: str) -> bytes:
        command = [*forge, "trim", *options]
        return subprocess.run(
            command, cwd=work, env=scorer.ENV, capture_output=True, check=True
        ).stdout

    chosen = ("--task-file", str(task), "--base", case["base"], "--all")
    before = on_disk(work)
    patch, data = trim(*chosen), json.loads(trim(*chosen, "--apply", "--json"))["data"]
    if data["saved"]:
        trim("--undo")
    result = {"trimmed": bool(data["saved"]), "kept_some": bool(data["kept"])}
    result["restored"] = on_disk(work) == before
    trimmed = tangled
    if data["saved"]:
        trim(*chosen, "--apply")
        trimmed = tree_of(work, case["base"])
        scorer.git(work, "apply", stdin=patch.decode(errors="surrogateescape"))
        result["reapplied"] = tree_of(work, case["base"]) == tangled
    if wanted:
        was, now = distance(work, tangled, wanted), distance(work, trimmed, wanted)
        result |= {"exact": now == 0, "closer": now < was, "further": now > was}
        if data["saved"]:
            result["intact"] = now + distance(work, trimmed, tangled) <= was
    return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--repos", type=Path, required=True, help="holds owner+name clones")
    parser.add_argument("--forge", default="forge")
    parser.add_argument("--show", action="store_true", help="print each case's result")
    args = parser.parse_args()
    yes: Counter[str] = Counter()
    measured: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for case in listed_cases("scope-dev.jsonl"):
            if case["kind"] == "tangled":
                result = run(args.repos, Path(scratch), shlex.split(args.forge), case)
                yes.update(name for name, holds in result.items() if holds)
                measured.update(result.keys())
                if args.show:
                    print(case["id"], *(name for name in result if result[name]), flush=True)
    print(json.dumps({name: f"{yes[name]}/{total}" for name, total in measured.items()}))


if __name__ == "__main__":
    main()
