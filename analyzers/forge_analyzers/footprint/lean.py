"""A change held against its task."""

from forge_analyzers.footprint.facts import Facts, gather
from forge_analyzers.footprint.files import load_files
from forge_analyzers.footprint.policy import RULES, Policy
from forge_analyzers.footprint.report import Finding, Footprint, ScopedHunk, Verdict
from forge_analyzers.footprint.rules import Hit, load_rule
from forge_analyzers.footprint.stats import Stats, measure
from forge_analyzers.footprint.task import read_task
from forge_analyzers.git.change import Change
from forge_analyzers.git.listing import read_neighbours
from forge_analyzers.git.repo import Repo

MAX_FILES = 5000
MAX_HUNKS = 20_000
_NO_TASK = 'there is no task to hold the change against; give one: forge lean "<task>"'


def judge(repo: Repo | None, change: Change, task: str | None, policy: Policy) -> Footprint:
    """With no task, only the rules that need none run, and the verdict is `unknown`."""
    stats = measure(repo, change, policy)
    if not change.files:
        return Footprint("empty", [], [], stats, [])
    if limit := _limit_passed(change):
        return unknown(stats, f"{limit}; judge a smaller range")
    files, unparsed = load_files(repo, change, stats)
    facts = gather(read_task(task or ""), stats, files, read_neighbours(repo, change))
    hits = _run_rules(facts)
    findings = _findings(hits, policy)
    if facts.task is None:
        return Footprint("unknown", [], findings, stats, unparsed, _NO_TASK)
    beyond = {u.number: hit.message for found in hits.values() for hit in found for u in hit.beyond}
    changes = [
        ScopedHunk(
            u.file.path,
            u.start,
            u.end,
            u.symbol.qualified if u.symbol else None,
            "beyond" if u.number in beyond else "asked",
            beyond.get(u.number, ""),
            len(u.new),
            len(u.old),
        )
        for u in facts.units
    ]
    verdict: Verdict = "over" if beyond or hits.get("large-diff") else "lean"
    return Footprint(verdict, changes, findings, stats, unparsed)


def unknown(stats: Stats, reason: str | None) -> Footprint:
    return Footprint("unknown", [], [], stats, [], reason)


def _limit_passed(change: Change) -> str | None:
    if len(change.files) > MAX_FILES:
        return f"the change is over the limit of {MAX_FILES:,} files"
    if sum(len(file.hunks) for file in change.files) > MAX_HUNKS:
        return f"the change is over the limit of {MAX_HUNKS:,} hunks"
    return change.hunks_missing


def _run_rules(facts: Facts) -> dict[str, list[Hit]]:
    hits = {}
    for name in RULES:
        try:
            rule = load_rule(name)
        except ModuleNotFoundError:
            continue
        if facts.task or not rule.NEEDS_TASK:
            hits[name] = list(rule.check(facts))
    return hits


def _findings(hits: dict[str, list[Hit]], policy: Policy) -> list[Finding]:
    findings = [
        Finding(
            rule,
            policy.level(rule),
            hit.path,
            max(hit.line, 1),
            hit.symbol,
            hit.message,
            hit.evidence,
            hit.next_step,
        )
        for rule in RULES
        if policy.level(rule) != "off"
        for hit in hits.get(rule, ())
    ]
    return sorted(findings, key=lambda finding: finding.level != "block")
