"""List the commits of the applications whose prompts are on record, as cases in wild.py's form.

Writes `cases/prompts-train.jsonl`, which holds only references. A commit goes with the turns of
a conversation whose edits wrote most of its lines. No commit of `wild-dev.jsonl` is listed.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import wild
from scope_mining import CASES, listed_cases

TRANSCRIPTS = "entire/checkpoints/v1"
NOT_A_PROMPT = re.compile(
    r"<(?:command-|local-command|teammate|task-notif|bash-)|\[Request interrupted|Tool loaded"
)
EXPLAINED_SHARE = 0.8  # of a commit's added lines; the rest is a formatter's work, or a person's
LONGEST_WAIT = 24 * 3600  # from an edit to its commit
MOST_TURNS = 6
DISCUSSION = 2  # turns without an edit that are kept before one with an edit


class Edit(NamedTuple):
    blob: str
    turns: tuple[int, ...]  # line numbers in the transcript
    time: float
    lines: frozenset[str]


def telling_lines(text: str) -> frozenset[str]:
    return frozenset(line.strip() for line in text.split("\n") if len(line.strip()) > 8)


def is_prompt(row: str, record: wild.Case) -> bool:
    machine = any(record.get(key) for key in ("isMeta", "isSidechain", "isCompactSummary"))
    if record.get("type") != "user" or machine:
        return False
    text = wild.spoken(row)
    return bool(text) and not NOT_A_PROMPT.match(text)


def edits_in(source: Path, blob: str) -> Iterator[tuple[str, Edit]]:
    """Each with the name of its file."""
    turns: tuple[int, ...] = ()
    edited = False
    for number, row in enumerate(wild.git(source, "cat-file", "blob", blob).split("\n"), 1):
        try:
            record = json.loads(row)
            if is_prompt(row, record):
                turns, edited = (*(() if edited else turns[-DISCUSSION:]), number), False
        except (ValueError, KeyError, TypeError, AttributeError):
            continue
        for part in wild.agent_parts(row):
            given = part.get("input", {})
            if part.get("name") in ("Edit", "Write") and "file_path" in given and turns:
                new = telling_lines(given.get("new_string") or given.get("content") or "")
                lines = new - telling_lines(given.get("old_string", ""))
                time = datetime.fromisoformat(record["timestamp"]).timestamp()
                edited = True
                yield Path(given["file_path"]).name, Edit(blob, turns, time, lines)


def added_lines(source: Path, commit: str) -> dict[str, frozenset[str]]:
    """By the name of the file."""
    added = {}
    patch = wild.git(source, "diff-tree", "-r", "-M", "-U0", f"{commit}^", commit)
    for section in patch.split("\n+++ b/")[1:]:
        path, *rows = section.split("\n")
        if not re.search(r"[.-]lock\b", path):
            text = "\n".join(row[1:] for row in rows if row.startswith("+"))
            name = Path(path.strip()).name
            added[name] = added.get(name, frozenset()) | telling_lines(text)
    return added


def from_transcripts(source: Path, commits: dict[str, int]) -> Iterator[wild.Case]:
    if not wild.git(source, "branch", "--list", TRANSCRIPTS):
        return
    edits = defaultdict(list)
    for row in wild.git(source, "ls-tree", "-r", "-l", TRANSCRIPTS).splitlines():
        _, _, blob, size, path = row.split(maxsplit=4)
        if path.endswith("/full.jsonl") and size.isdigit():
            for name, edit in edits_in(source, blob):
                edits[name].append(edit)
    times = [edit.time for some in edits.values() for edit in some]
    first, last = min(times), max(times) + LONGEST_WAIT
    for commit, time in commits.items():
        try:
            added = added_lines(source, commit) if first < time < last else {}
        except LookupError:
            continue
        written, turns = defaultdict(set), defaultdict(set)
        for name, lines in added.items():
            for edit in edits.get(name, ()):
                kept = edit.lines & lines
                if 0 <= time + 5 - edit.time < LONGEST_WAIT and len(kept) * 3 > len(edit.lines):
                    written[edit.blob] |= {(name, line) for line in kept}
                    turns[edit.blob].update(edit.turns)
        blob = max(sorted(written), key=lambda blob: len(written[blob]), default=None)
        enough = EXPLAINED_SHARE * sum(map(len, added.values()))
        if blob and len(written[blob]) >= enough and len(turns[blob]) <= MOST_TURNS:
            yield {"commit": commit, "style": "prompt", "blob": blob, "lines": sorted(turns[blob])}


def from_aider(source: Path, blob: str, commits: dict[str, int]) -> Iterator[wild.Case]:
    rows = wild.git(source, "cat-file", "blob", blob).split("\n")
    by_prefix = {commit[:7]: commit for commit in commits}
    lines: list[int] = []
    for number, row in enumerate(rows, 1):
        if row.startswith("#### ") and row.endswith("  "):  # the model's headings do not end so
            lines = [lines[0] if lines and lines[1] == number - 1 else number, number]
        made = re.match(r"> Commit (\w{7}) ", row)
        if made and made[1] in by_prefix and rows[number - 2].startswith("> Applied edit"):
            if lines and not rows[lines[0] - 1].startswith(("#### /", "#### <blank>")):
                yield {"commit": by_prefix[made[1]], "style": "aider", "blob": blob, "lines": lines}
            lines = []


def from_quotes(source: Path, commits: dict[str, int]) -> Iterator[wild.Case]:
    for commit in wild.git(source, "log", "--format=%H", "--grep=^> ").split():
        if commit in commits:
            yield {"commit": commit, "style": "quote"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repos", type=Path, required=True, help="holds owner+name clones")
    args = parser.parse_args()
    scored = listed_cases("wild-dev.jsonl")
    taken = {case["commit"] for case in scored}
    rows = []
    for name in sorted({case["repo"] for case in scored}):
        source = wild.locate(args.repos, name)
        log = wild.git(source, "log", "--no-merges", "--min-parents=1", "--format=%H %at")
        dated = (row.split() for row in reversed(log.splitlines()))
        commits = {commit: int(time) for commit, time in dated if commit not in taken}
        found = [*from_transcripts(source, commits), *from_quotes(source, commits)]
        for blob in {c["blob"] for c in scored if c["repo"] == name and c["style"] == "aider"}:
            found += from_aider(source, blob, commits)
        print(name, len(found), flush=True)
        rows += [json.dumps({"repo": name} | case) + "\n" for case in found]
    (CASES / "prompts-train.jsonl").write_text("".join(rows))


if __name__ == "__main__":
    main()
