"""What a record of `forge tests --learn` costs to make, and what it is worth once it is old.

For each Python project of impact.py's cases, the suite is timed by itself, under forge's recorder
and under pytest-testmon. Then the record is made 20 commits before the version that is edited, and
the edits are scored as impact.py scores them.
"""

import argparse
import json
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

import impact as scorer
from forge_analyzers.git.repo import open_repo
from forge_analyzers.predict.learned.watching import watching

COMMITS_OLD = 20
RUNS = 3
HISTORIES = {
    "click": "pallets/click",
    "jinja2": "pallets/jinja",
    "toolz": "pytoolz/toolz",
    "pyflakes": "PyCQA/pyflakes",
}


def cpu_seconds(command: list[str], root: Path, env: dict[str, str]) -> float:
    """The least of a few runs."""
    seconds = []
    for _ in range(RUNS):
        (root / ".testmondata").unlink(missing_ok=True)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, cwd=root, env=env, capture_output=True, check=False)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(seconds)


def cost(root: Path, venv: Path) -> dict[str, float]:
    command = [str(venv / "bin/python"), "-m", "pytest", "-q"]
    env = scorer.ENV | {"PYTHONPATH": f"{root}/src:{root}"}
    with watching(open_repo(str(root))) as watch:
        seconds = {
            "plain": cpu_seconds(command, root, env),
            "forge": cpu_seconds(command, root, watch.added_to(env)),
            "testmon": cpu_seconds([*command, "--testmon"], root, env),
        }
    scorer.run("git", "-C", root, "clean", "-fdxq")
    return {name: round(value, 2) for name, value in seconds.items()}


def learn_earlier(project: scorer.Json, root: Path, args: argparse.Namespace) -> None:
    version = project["source"]["sdist"].partition("==")[2]
    source = {"repo": HISTORIES[project["name"]], "sha": f"{version}~{COMMITS_OLD}"}
    with tempfile.TemporaryDirectory() as folder:
        earlier = scorer.checkout(scorer.archive(source, args.cache, args.repos), Path(folder))
        scorer.learn(earlier, args)
        shutil.copytree(earlier / ".git/forge/cache", root / ".git/forge/cache", dirs_exist_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("cases", type=Path)
    add("--repos", type=Path, required=True, help="holds clones of the four projects")
    add("--learn", type=Path, required=True, metavar="VENV", help="has pytest and pytest-testmon")
    add("--cache", type=Path, default=Path.home() / ".cache/forge-bench", help="keeps the sdists")
    add("--forge", default="forge", help="the command to score")
    parser.set_defaults(limit=None, before=False, show=False)
    args = parser.parse_args()

    results = {}
    for project in json.loads(args.cases.read_bytes())["projects"]:
        if project["name"] not in HISTORIES:
            continue
        with tempfile.TemporaryDirectory() as folder:
            root = scorer.checkout(
                scorer.archive(project["source"], args.cache, None), Path(folder)
            )
            print(project["name"], "CPU seconds:", cost(root, args.learn), flush=True)
            learn_earlier(project, root, args)
            results[project["name"]] = scorer.measure(project, root, args)
    scorer.table(results | {"all": [one for group in results.values() for one in group]})


if __name__ == "__main__":
    main()
