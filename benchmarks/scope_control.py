"""The control: each focused commit of the dev set, judged against another commit's task.

A scope check that reads the task should mostly not call these `lean`.
"""

import argparse
import json
import shlex
import tempfile
from collections import Counter
from pathlib import Path

import scope as scorer
from scope_mining import listed_cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repos", type=Path, required=True, help="holds owner+name clones")
    parser.add_argument("--forge", default="forge")
    args = parser.parse_args()
    clean = [case for case in listed_cases("scope-dev.jsonl") if case["kind"] == "clean"]
    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for case in clean:
            peers = [other for other in clean if other["repo"] == case["repo"]]
            other = peers[peers.index(case) - len(peers) // 2]
            swapped = case | {"task": other["task"], "style": other["style"]}
            result = scorer.run(args.repos, Path(scratch), shlex.split(args.forge), swapped)
            verdicts[result.verdict] += 1
    share = round(1 - (verdicts["lean"] + verdicts["error"]) / len(clean), 3)
    print(json.dumps({"cases": len(clean), "not_lean": share, **verdicts}))


if __name__ == "__main__":
    main()
