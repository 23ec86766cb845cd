#!/usr/bin/env python3
"""Score `forge signature` on public CI logs and test reports, read from clones.

A case has `failed` (true, false or null) and `tests`: the failing tests' names, or null where
they are not listed. `labelled_by` is upstream (that project's own expectation), xml (a plain
parse) or model.

failed_accuracy  forge agrees on whether the run failed
false_green      failed runs that forge calls passed (false_red: the reverse)
tests_right      each expected test is named, once, and nothing else is named as a test; separators,
                 case, parameters and outer scopes do not count
"""

import argparse
import collections
import json
import re
import subprocess
import tempfile
from pathlib import Path


def flat(name):
    bare = re.sub(r"\[.*\]|\(.*\)| with data set .*", "", name)
    return re.sub(r"[\W_]+", "", bare.lower()) or re.sub(r"[\W_]+", "", name.lower())


def same(wanted, path, test):
    want = flat(wanted)
    if not test:  # a whole file failed
        stem = flat(re.sub(r"\.py$", "", path or ""))
        return bool(stem) and (stem.endswith(want) or want.endswith(stem))
    got, leaf = flat(test), flat(re.split(r"::| > | \u203a ", test)[-1])
    return bool(got) and (
        got.endswith(want) or want.endswith(got) or (len(leaf) > 3 and want.endswith(leaf))
    )


def compare(wanted, failures):
    got = {(f["path"], f["test"]) for f in failures}
    named = {entry for entry in got if entry[1]}
    missed = [w for w in wanted if not any(same(w, *entry) for entry in got)]
    extra = sorted(test for path, test in named if not any(same(w, path, test) for w in wanted))
    if not extra and len(named) > len(wanted):
        extra = [f"{len(named)} names for {len(wanted)} tests"]
    return missed, extra


def content(repos, case):
    top = repos / case["repo"].replace("/", "+")
    clone = top / "repo" if (top / "repo/HEAD").exists() else top
    return subprocess.check_output(
        ["git", "-C", clone, "cat-file", "blob", f"{case['commit']}:{case['path']}"]
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases")
    parser.add_argument("--repos", type=Path, required=True, help="holds owner+name[/repo] clones")
    parser.add_argument("--forge", default="forge")
    parser.add_argument("--kind", action="append")
    parser.add_argument("--show", action="store_true", help="list the mistakes")
    args = parser.parse_args()
    with open(args.cases, encoding="utf-8") as lines:
        cases = [
            case for case in map(json.loads, lines) if not args.kind or case["kind"] in args.kind
        ]
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        for start in range(0, len(cases), 40):
            names = [str(n) for n in range(start, min(start + 40, len(cases)))]
            for name in names:
                Path(folder, name).write_bytes(content(args.repos, cases[int(name)]))
            done = subprocess.run(
                [args.forge, "signature", "--json", *names],
                cwd=folder,
                capture_output=True,
                check=True,
            )
            runs += json.loads(done.stdout)["data"]["runs"]
    tally = collections.defaultdict(collections.Counter)
    for case, run in zip(cases, runs, strict=True):
        missed, extra = (
            compare(case["tests"], run["failures"]) if case["tests"] is not None else ([], [])
        )
        right, listed = run["failed"] == case["failed"], case["tests"] is not None
        for key in (case["kind"], "all"):
            tally[key].update(
                cases=1,
                failed_right=right,
                listed=listed,
                lists_right=listed and not missed and not extra,
                with_tests=bool(case["tests"]),
                with_tests_right=bool(case["tests"]) and not missed and not extra,
                false_green=case["failed"] is True and run["failed"] is False,
                false_red=case["failed"] is False and run["failed"] is True,
            )
        if args.show and (not right or missed or extra):
            verdict = "" if right else f" failed={run['failed']}, not {case['failed']};"
            print(
                f"{case['kind']} {case['repo']}:{case['path'][-48:]}{verdict}"
                f" missed {len(missed)} {missed[:1]!s:.70} extra {len(extra)} {extra[:2]!s:.110}"
            )
    for key, row in sorted(tally.items()):
        print(
            f"{key:11} failed {row['failed_right']}/{row['cases']}"
            f"  lists {row['lists_right']}/{row['listed']}"
            f"  (with a failing test {row['with_tests_right']}/{row['with_tests']})"
        )
    total = tally["all"]
    print(
        json.dumps(
            {
                "cases": total["cases"],
                "failed_accuracy": round(total["failed_right"] / total["cases"], 3),
                "tests_right": round(total["lists_right"] / total["listed"], 3),
                "false_green": total["false_green"],
                "false_red": total["false_red"],
            }
        )
    )


if __name__ == "__main__":
    main()
