"""The files and runs that a review is about, and the digest that ties a saved report to them."""

import hashlib
import hmac
import json
import os
import re
from functools import cached_property
from typing import Any, Literal, NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal, fields, plain
from forge_analyzers.base.text import decode, start_of_file
from forge_analyzers.evidence.coverage import trees_like
from forge_analyzers.evidence.gate import Evidence
from forge_analyzers.evidence.results import load_results
from forge_analyzers.evidence.snapshots import differences, known_by_products, present_tree
from forge_analyzers.git.change import Change
from forge_analyzers.git.diff import Selection
from forge_analyzers.git.saved_reports import START_BYTES, is_saved_report
from forge_analyzers.git.snapshots import untracked_files
from forge_analyzers.lean.own_output import held_no_work
from forge_analyzers.session.work import Work

VERSION = 1
SealState = Literal["valid", "altered", "stale", "unknown"]
EXIT_CODES: dict[SealState, int] = {"valid": 0, "altered": 1, "stale": 1, "unknown": 2}
MARKDOWN_START = "## forge review"
HTML_START = "<!doctype html>\n<!-- forge review -->"

_COMMENT_START, _COMMENT_END = "\n<!-- forge seal ", " -->"
_SEAL_MARKS = (_COMMENT_START, '"seal":')
_AGAIN = "make a new one with `forge review`"


class Subject(Work):
    """What a review is about: the working tree, apart from the reports that were saved into it.

    `report_file` is the file that this report goes to or comes from, whatever its name.
    """

    def __init__(self, session: str | None, base: str | None, report_file: os.stat_result) -> None:
        super().__init__(".", session, Selection(base))
        self._report_file = report_file
        self.left_out: set[str] = set()  # of the change, so that no file goes unread in silence

    @cached_property
    def tree(self) -> str:
        """Once the work is committed, this is the commit's own tree in any clone."""
        reports = [path for path in untracked_files(self.repo) if self._is_report(path)]
        return present_tree(self.repo, {*known_by_products(self.repo), *reports})

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.repo, trees_like(self.repo, self.tree), self.session)

    def is_present(self, tree: str) -> bool:
        try:
            return not differences(self.repo, tree, self.tree)
        except ForgeError:  # it is another clone's, or has been pruned
            return False

    def _without_reports(self, change: Change) -> Change:
        reports = {
            f.path for f in change.files if self._is_report(f.path) and held_no_work(self.repo, f)
        }
        self.left_out |= {file.path for file in change.files if file.path in reports and file.added}
        return change._replace(files=[file for file in change.files if file.path not in reports])

    def _is_report(self, path: str) -> bool:
        location = os.path.join(self.repo.root, path)
        if os.path.islink(location) or not os.path.isfile(location):
            return False
        is_this_one = os.path.samestat(os.stat(location), self._report_file)
        return is_this_one or is_saved_report(path, start_of_file(location, START_BYTES))


class Seal(NamedTuple):
    tree: str
    evidence: str  # SHA-256 of that tree's runs and their results
    signed: bool
    digest: str = ""  # SHA-256 of the report and of this record's other fields
    signature: str | None = None  # HMAC-SHA-256 of the digest
    version: int = VERSION


class SealCheck(NamedTuple):
    state: SealState
    reason: str
    seal: Seal | None = None


def seal_of(subject: Subject, signed: bool) -> Seal:
    """The seal of the files and runs, before a report's own digest is added."""
    journal = Journal(subject.repo.git_dir)
    runs = [
        (run.summary(), [*load_results(journal, run.id).items()]) for run in subject.evidence.runs
    ]
    return Seal(subject.tree, _sha256(plain(runs)), signed)


def sealed_page(page: str, seal: Seal, key: str | None) -> str:
    """Markdown or HTML, with the seal as a comment on its last line."""
    return page + _comment(_over(page, seal, key))


def sealed_data(data: dict[str, object], seal: Seal, key: str | None) -> dict[str, object]:
    content = {name: value for name, value in data.items() if name != "seal"}
    return content | {"seal": _over({"schema": 1, "data": content}, seal, key)}


def verify(saved: bytes, subject: Subject, key: str | None) -> SealCheck:
    text = decode(saved).strip()
    try:
        content, seal = _opened(text)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        if text.startswith((MARKDOWN_START, HTML_START)) or any(x in text for x in _SEAL_MARKS):
            return SealCheck("altered", f"its seal is missing, damaged or not at its end; {_AGAIN}")
        remedy = "give the whole output of `forge review` with --json, or as Markdown or HTML"
        return SealCheck("unknown", f"this is not a sealed report; {remedy}")
    return SealCheck(*(_broken(content, seal, key) or _standing(seal, subject, key)), seal)


def _broken(content: object, seal: Seal, key: str | None) -> tuple[SealState, str] | None:
    if seal.version != VERSION:
        return "unknown", "it was sealed by another version of forge; verify it with that one"
    expected = _over(content, seal, key)
    if expected.digest != seal.digest or seal.signed != bool(seal.signature):
        return "altered", f"it has been edited since it was made; {_AGAIN}"
    if key is not None and not seal.signed:
        return "altered", "it was never signed, or its signature was removed; make it with the key"
    if key is not None and not hmac.compare_digest(expected.signature or "", seal.signature or ""):
        return "altered", "it was edited and sealed again, or signed with another key"
    return None


def _standing(seal: Seal, subject: Subject, key: str | None) -> tuple[SealState, str]:
    if not subject.is_present(seal.tree):
        return "stale", f"it is of other files than these; {_AGAIN}"
    same_runs = seal_of(subject, seal.signed).evidence == seal.evidence
    if subject.evidence.runs and not same_runs:
        return "stale", f"other runs have been recorded for these files; {_AGAIN}"
    if seal.signed and key is None:
        return "unknown", "it is signed; give its key in FORGE_REVIEW_KEY or with --key-file"
    how = "signed with this key" if seal.signed else "unsigned"
    runs = "and their runs" if same_runs else "(its runs are not in this clone's journal)"
    return "valid", f"{how}, unchanged, and of these files {runs}"


def _opened(text: str) -> tuple[object, Seal]:
    content: Any
    if text.startswith("{"):
        content = json.loads(text, object_pairs_hook=_without_repeats)
        seal = Seal(**content["data"].pop("seal"))
    else:
        content, _, comment = text.rpartition(_COMMENT_START)
        seal = Seal(**json.loads(comment.removesuffix(_COMMENT_END)))
        if content + _comment(seal) != text:
            raise ValueError("the comment holds more than the seal")
    # The tree goes on git's command line.
    if not all(
        re.fullmatch("[0-9a-f]{40,64}", id) for id in (seal.tree, seal.signature or seal.tree)
    ):
        raise ValueError("not a digest")
    return content, seal


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A person would read the first of two equal keys, and a parser the second."""
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a repeated key")
    return record


def _over(content: object, seal: Seal, key: str | None) -> Seal:
    digest = _sha256([seal.version, seal.tree, seal.evidence, seal.signed, content])
    signature = key and hmac.new(key.encode(), digest.encode(), "sha256").hexdigest()
    return seal._replace(digest=digest, signature=signature)


def _comment(seal: Seal) -> str:
    return _COMMENT_START + json.dumps(fields(seal)) + _COMMENT_END


def _sha256(value: object) -> str:
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()
