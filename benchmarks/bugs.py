#!/usr/bin/env python3
"""Score `forge tests` on real bugs in large projects, against published failing tests.

The fixed project is committed without any history, the fix is undone in the working tree,
and `forge tests --base HEAD --json` is called. The projects' tests are never run.

Every figure is a mean over bugs unless it says otherwise; an error selects nothing.
  safety    the file of every known failing test is selected
  named     every known failing test is selected, by its name, its suite's, or its whole file
  selected  share of the project's test files that is selected, in whole or in part
  hit1/5    a failing test's file is among the first 1/5 distinct files of the answer
  top20     a failing test is among the first 20 tests listed
  rank      place of the first failing test (median, and 90th percentile); tests that are not
            selected come after all that are. An entry for a whole file counts as every
            test in that file, with the failing one in the middle
  cpu       median CPU seconds of a call, with the index as the project's last bug left it
Selecting everything makes safety 1, so read safety together with selected and top20.

The failing tests were mostly written for the fix, so they lie nearer to it than the victims
of an accidental regression would. Only Defects4J and BugsJS ran whole suites. In the cases of
SWE-bench Multilingual the file is published, and the names are those that the fix touched.

A case has `failing` ([file, name or ""], ...), `tests` (a pattern for the project's test
files), `commit` in `repo` or an `sdist`, and one way to bring the bug back:
  before, paths  these paths are restored from that commit
  patch          this patch (owner/name@commit:path) is applied
  swebench       the record's patch and test patch are committed, and the first is reversed
`omit` names top-level folders that are left out, for a large file that mirrors lack.
"""

import argparse
import functools
import hashlib
import json
import math
import os
import re
import resource
import shlex
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

Json = dict[str, Any]
Pick = tuple[str, str]  # test file, test name ("" for the whole file)

ENV = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
ENV |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
MEANS = ("safety", "named", "selected", "hit1", "hit5", "top20")
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
SCRIPT_TEST = r"^[ \t]*(?:it|test)(?:\.\w+)?\s*\("
A_TEST = {
    "python": r"^[ \t]*(?:async )?def test",
    "java": r"@Test\b[^{;]*|public void test",
    "javascript": SCRIPT_TEST,
    "typescript": SCRIPT_TEST,
    "go": r"^func (?:\(.*?\) )?Test",
    "rust": r"#\[(?:\w+::)?test\b",
    "ruby": r"^[ \t]*(?:it|specify|test)\b|^[ \t]*def test",
    "php": r"function test",
}


class Unavailable(Exception):
    """A pinned source could not be had."""


def run(*command: str | Path, stdin: bytes = b"") -> bytes:
    done = subprocess.run(command, input=stdin, env=ENV, capture_output=True, check=False)
    if done.returncode:
        raise Unavailable(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return done.stdout


def git(where: Path, *args: str, stdin: bytes = b"") -> str:
    who = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")
    return run("git", "-C", where, *who, *args, stdin=stdin).decode(errors="replace").strip()


def locate(repos: Path, name: str) -> Path:
    top = repos / name.replace("/", "+")
    for path in (top / "repo", top):
        if (path / "HEAD").is_file() or (path / ".git").exists():
            return path
    raise Unavailable(f"no clone of {name} under --repos")


def blob(repos: Path, pointer: str) -> bytes:
    name, _, place = pointer.partition("@")
    return run("git", "-C", locate(repos, name), "cat-file", "blob", place)


@functools.cache
def records(repos: Path, pointer: str) -> dict[str, Json]:
    """A JSON list or JSON lines, by instance_id."""
    text = blob(repos, pointer).strip()
    rows = json.loads(text) if text.startswith(b"[") else map(json.loads, text.split(b"\n"))
    return {row["instance_id"]: row for row in rows}


def sdist(case: Json, cache: Path) -> Path:
    def cached() -> Path | None:
        files = cache.glob(f"*-{case['sdist'].partition('==')[2]}.tar.gz")
        pinned = (f for f in files if hashlib.sha256(f.read_bytes()).hexdigest() == case["sha256"])
        return next(pinned, None)

    if not cached():
        pip = (sys.executable, "-m", "pip", "download", "--no-deps", "--dest", cache)
        run(*pip, "--no-binary", case["sdist"].partition("==")[0], case["sdist"])
    if file := cached():
        return file
    raise Unavailable(f"{case['sdist']} is missing or does not match its pinned hash")


def create(work: Path, case: Json, repos: Path, cache: Path) -> None:
    """One repository serves all bugs of a project, so that forge's index stays warm."""
    if "sdist" in case:
        with (
            tarfile.open(sdist(case, cache)) as tar,
            tempfile.TemporaryDirectory(dir=work.parent) as top,
        ):
            tar.extractall(top, filter="data")
            next(Path(top).iterdir()).rename(work)
        git(work, "init", "--template=", "--initial-branch=main")
        git(work, "add", "--all", "--force")
        git(work, "tag", "sdist", git(work, "write-tree"))
    else:
        ask_for = ("rev-parse", "--path-format=absolute", "--git-path", "objects")
        objects = git(locate(repos, case["repo"]), *ask_for)
        git(work.parent, "init", "--template=", "--initial-branch=main", work.name)
        (work / ".git/objects/info/alternates").write_text(objects)


def prepare(work: Path, case: Json, repos: Path) -> list[str]:
    """Commit the fixed project and bring the bug back. Gives the edited paths."""
    git(work, "clean", "-fdxq")
    tree = case.get("commit", "sdist")
    if "omit" in case:
        entries = git(work, "ls-tree", tree).split("\n")
        kept = (entry for entry in entries if entry.partition("\t")[2] not in case["omit"])
        tree = git(work, "mktree", stdin="\n".join(kept).encode())
    git(work, "read-tree", "--reset", "-u", tree)
    record = records(repos, case["swebench"])[case["id"]] if "swebench" in case else {}
    if record and "sdist" not in case:  # a release has both already
        for field in ("patch", "test_patch"):
            git(work, "apply", "--index", stdin=record[field].encode())
    git(
        work, "update-ref", "HEAD", git(work, "commit-tree", "-m", "fixed", git(work, "write-tree"))
    )
    if record:
        git(work, "apply", "--reverse", stdin=record["patch"].encode())
    elif "patch" in case:
        git(work, "apply", "--ignore-whitespace", stdin=blob(repos, case["patch"]))
    else:
        git(work, "restore", "--source", case["before"], "--", *case["paths"])
    return git(work, "diff", "--name-only").split("\n")


@functools.lru_cache(maxsize=4096)
def tests_in(text: str, language: str) -> int:
    """A rough count: inherited and generated tests are not seen."""
    return len(re.findall(A_TEST[language], text, re.MULTILINE))


def suite_of(work: Path, case: Json) -> dict[str, str]:
    """The text of each test file, by the case's own pattern and not by forge's judgement."""
    known = {path for path, _ in case["failing"]}
    paths = [p for p in git(work, "ls-files", "-z").split("\0") if re.search(case["tests"], p)]
    files = (p for p in sorted({*paths, *known}) if (work / p).is_file())
    texts = {p: (work / p).read_text(errors="replace") for p in files}
    return {p: text for p, text in texts.items() if p in known or tests_in(text, case["language"])}


def ask(forge: str, work: Path) -> tuple[list[Pick], str]:
    """The answer's tests, best first, and an error message ("" if none)."""
    command = [*shlex.split(forge), "tests", "--base", "HEAD", "--json"]
    try:
        done = subprocess.run(
            command, cwd=work, env=ENV, input=b"", capture_output=True, timeout=600, check=False
        )
        if done.returncode:
            return [], f"exit {done.returncode}: {(done.stderr or done.stdout)[-200:]!r}"
        tests = json.loads(done.stdout)["data"]["tests"]
        return [(str(t["path"]), str(t["name"] or "")) for t in tests], ""
    except (OSError, subprocess.TimeoutExpired, ValueError, KeyError, TypeError) as error:
        return [], repr(error)


def words(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(text)]


def by_sibling(edited: list[str], suite: dict[str, str]) -> list[Pick]:
    """Baseline: the test files named after an edited file, the most alike path first."""

    def stem(path: str) -> str:
        name = words(PurePosixPath(path).stem)
        return "".join(word for word in name if word not in ("test", "tests", "spec", "unittest"))

    stems, near = set(map(stem, edited)), set(words(" ".join(edited)))
    found = (path for path in suite if stem(path) in stems)
    return [(p, "") for p in sorted(found, key=lambda p: -len(near.intersection(words(p))))]


@functools.lru_cache(maxsize=4096)
def bag(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in Counter(WORD.findall(text)).items():
        counts[word.lower()] += count
    return counts


def by_bm25(diff: str, suite: dict[str, str]) -> list[Pick]:
    """Baseline: whole test files, by BM25 against the words of the diff and its paths."""
    bags = {path: bag(f"{path} " * 3 + text) for path, text in suite.items()}
    sizes = {path: counts.total() for path, counts in bags.items()}
    mean = statistics.fmean(sizes.values())
    scores = dict.fromkeys(bags, 0.0)
    for word in sorted(set(words(diff))):
        holders = [path for path, counts in bags.items() if word in counts]
        rarity = math.log(1 + (len(bags) - len(holders) + 0.5) / (len(holders) + 0.5))
        for path in holders:
            count = bags[path][word]
            scores[path] += rarity * count / (count + 0.3 + 0.9 * sizes[path] / mean)
    return [(path, "") for path in sorted(scores, key=lambda p: -scores[p]) if scores[path]]


def covers(picked: str, failing: str) -> bool:
    """Whether a name is the failing test's, with more or fewer suites before it, or its suite's."""
    one, other = (" ".join(re.sub("::| > ", " ", name).split()) for name in (picked, failing))
    if not one or not other:
        return True
    return f"{other} ".startswith(f"{one} ") or f" {one}".endswith(f" {other}")


def score(picks: list[Pick], case: Json, suite: dict[str, str]) -> Json:
    sizes = {path: tests_in(text, case["language"]) or 1 for path, text in suite.items()}
    failing = {(path, name) for path, name in case["failing"]}
    failing_files = {path for path, _ in failing}
    files = list(dict.fromkeys(path for path, _ in picks))
    listed: Counter[str] = Counter()
    found: set[Pick] = set()
    rank = None
    for path, name in picks:
        size = 1 if name else max(1, sizes.get(path, 1) - listed[path])
        if path in failing_files:
            found |= {test for test in failing if test[0] == path and covers(name, test[1])}
            if found and rank is None:
                rank = listed.total() + (size + 1) // 2
        listed[path] += size
    rest = max(0, sum(sizes.values()) - listed.total())
    return {
        "safety": failing_files <= set(files),
        "named": found == failing,
        "selected": len(suite.keys() & files) / len(suite),
        "hit1": not failing_files.isdisjoint(files[:1]),
        "hit5": not failing_files.isdisjoint(files[:5]),
        "top20": rank is not None and rank <= 20,
        "rank": rank or listed.total() + rest // 2 + 1,
        "file_rank": next((n for n, path in enumerate(files, 1) if path in failing_files), None),
        "suite_files": len(suite),
        "suite_tests": sum(sizes.values()),
    }


def measure(work: Path, case: Json, args: argparse.Namespace) -> Iterator[Json]:
    """forge's result, and then those of the baselines if they are wanted."""
    edited = prepare(work, case, args.repos)
    suite = suite_of(work, case)
    about = {key: case[key] for key in ("id", "project", "language")} | {"error": "", "cpu": 0.0}
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    picks, error = ask(args.forge, work)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
    first = picks[0][0] if picks else ""
    extra = {"by": "forge", "error": error, "cpu": cpu, "edited": edited, "first": first}
    yield about | score(picks, case, suite) | extra
    if args.baselines:
        yield about | score(by_sibling(edited, suite), case, suite) | {"by": "sibling"}
        yield about | score(by_bm25(git(work, "diff"), suite), case, suite) | {"by": "bm25"}


def summary(results: list[Json]) -> Json:
    ranks = sorted(r["rank"] for r in results)
    figures = {key: round(statistics.fmean(r[key] for r in results), 3) for key in MEANS}
    return {"bugs": len(results)} | figures | {
        "rank_median": statistics.median_low(ranks),
        "rank_p90": ranks[math.ceil(0.9 * len(ranks)) - 1],
        "cpu": round(statistics.median(r["cpu"] for r in results), 2),
        "errors": sum(bool(r["error"]) for r in results),
    }  # fmt: skip


def table(results: list[Json]) -> None:
    groups: dict[str, list[Json]] = {}
    for label in ("{project}", "all {language}"):
        for result in (r for r in results if r["by"] == "forge"):
            groups.setdefault(label.format_map(result), []).append(result)
    for result in results:
        groups.setdefault(f"all, {result['by']}", []).append(result)
    rows = {label: summary(group) for label, group in groups.items()}
    print(" " * 18, *(key.rjust(6) for key in next(iter(rows.values()))))
    for label, row in rows.items():
        print(label.ljust(18), *(str(v).rjust(max(6, len(k))) for k, v in row.items()))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("cases", type=Path)
    add("--repos", type=Path, required=True, help="holds clones, as owner+name[/repo]")
    add("--forge", default="forge", help="command to score (on PATH, or an absolute path)")
    add("--cache", type=Path, default=Path.home() / ".cache/forge-bench", help="keeps the sdists")
    add("--only", help="only these projects, languages or ids, comma-separated")
    add("--baselines", action="store_true", help="also score sibling file names, and BM25")
    add("--save", type=Path, help="write each bug's result here, as JSON lines")
    add("--show", action="store_true", help="list the bugs that miss safety, named, hit1 or top20")
    args = parser.parse_args()

    projects: dict[str, list[Json]] = {}
    for case in map(json.loads, args.cases.read_text(encoding="utf-8").splitlines()):
        names = {case["id"], case["project"], case["language"]}
        if not args.only or names.intersection(args.only.split(",")):
            projects.setdefault(case["project"], []).append(case)
    results: list[Json] = []
    skipped: list[str] = []
    for project, cases in projects.items():
        with tempfile.TemporaryDirectory() as temp:
            work = Path(temp, "work")
            try:
                create(work, cases[0], args.repos, args.cache)
                results += [result for case in cases for result in measure(work, case, args)]
            except Unavailable as reason:
                print(f"skipped {project}: {reason}")
                skipped.append(project)
    if args.save:
        args.save.write_text("".join(json.dumps(result) + "\n" for result in results))
    own = [result for result in results if result["by"] == "forge"]
    if not own:
        print(json.dumps({"bugs": 0, "skipped": skipped}))
        return 1
    for r in own if args.show else ():
        if missed := [key for key in ("safety", "named", "hit1", "top20") if not r[key]]:
            places = f"file {r['file_rank']}, test {r['rank']}"
            print(r["id"], "misses", *missed, f"({places})", r["error"] or f"first: {r['first']}")
    table(results)
    print(json.dumps(summary(own) | {"skipped": skipped}))
    return 0


if __name__ == "__main__":
    sys.exit(main())
