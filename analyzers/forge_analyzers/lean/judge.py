"""A change held against its task."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from forge_analyzers.base.config import RULES, Policy
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.redaction import redacted
from forge_analyzers.base.text import clip, count, listed
from forge_analyzers.git.change import Change
from forge_analyzers.git.history import messages_between
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.facts.additions import find_additions
from forge_analyzers.lean.files import BaseTree, ChangedFile, load_files
from forge_analyzers.lean.opinion import cut_at_spans
from forge_analyzers.lean.parsed import Added, ParsedChange
from forge_analyzers.lean.report import (
    Addition,
    Finding,
    Footprint,
    Hit,
    Opinion,
    ScopedHunk,
    Verdict,
    Waived,
)
from forge_analyzers.lean.rules import run_rule
from forge_analyzers.lean.scope.labels import Label, Scoping, label_segments
from forge_analyzers.lean.segments import Segment
from forge_analyzers.lean.stats import Stats, measure
from forge_analyzers.lean.waivers import trailer_waivers, waiver_for
from forge_analyzers.task.task import Task, read_task

_Found = TypeVar("_Found")
# Asks a reviewer about a change, with what the rules of fact have found in it.
Ask = Callable[[Task, ParsedChange, list[Hit]], Opinion]

MAX_FILES = 5000
MAX_HUNKS = 20_000

_MODEL_RULE = "off-task-change"
_NO_TASK = 'there is no task to hold the change against; give one: forge lean "<task>"'
_MISMATCH = (
    "little in the change matches the task; check that it is the right one, name the code, or have"
    " a model read it with --reviewer"
)
_NOT_KNOWN = "the task does not say what it asks for"
_POINTS_ELSEWHERE = (
    "the task points at something that forge cannot see; say what it asks for, put that"
    " in a file for --task-file, or have a model read it with --reviewer"
)


def judge(
    repo: Repo | None,
    change: Change,
    task: str | None,
    policy: Policy,
    message: str = "",
    context: str = "",
    plan: str = "",
    ask: Ask | None = None,
) -> Footprint:
    """With no task, only the rules that need none run, and the verdict is `unknown`.

    `message` is that of a commit in the making, for its waivers. `context` is what the agent said
    around the task, and `plan` what the person accepted of it.
    """
    stats = measure(repo, change, policy)
    if not change.files:
        return Footprint("empty", [], [], stats, [])
    if limit := _limit_passed(change):
        return _over_limit(stats, limit)
    files, unparsed = load_files(repo, change, stats)
    base = BaseTree(repo, change)
    read = read_task(task or "", context, plan, partial(_plan_text, base, files))
    only_points = read is not None and read.only_points
    parsed = ParsedChange(None if only_points else read, stats, files, base)
    if len(parsed.segments) > MAX_HUNKS:  # one of git's hunks may hold any number of definitions
        limit = f"the change is over the limit of {MAX_HUNKS:,} hunks, counting each definition"
        return _over_limit(stats, limit)
    crashes: list[str] = []
    additions = _guarded("the search for additions", crashes, lambda: find_additions(parsed))
    parsed.take_additions(additions)
    hits = _hits(parsed, crashes)
    opinion = None
    if ask and read and parsed.segments:
        facts = [hit for rule in hits if RULES[rule] == "fact" for hit in hits[rule]]
        opinion = ask(read, parsed, facts)
    if opinion and opinion.reviewer.state != "failed":
        parsed.opinion, only_points = opinion, False
        parsed.take_segments(cut_at_spans(parsed.segments, opinion.beyond))
        hits = _hits(parsed, crashes)
    scoping = _scope(parsed, hits)
    parsed.strays = scoping.strays
    hits[_MODEL_RULE] = _check(_MODEL_RULE, parsed, crashes)
    if parsed.opinion:
        hits = _without_guesses(hits, parsed.opinion)

    messages = [message]
    if any(hits.values()) and repo and change.base.rev and change.tip:
        messages.append(messages_between(repo, change.base.rev, change.tip))
    findings, waived, settled = _settle(hits, parsed, policy, messages)
    labels = scoping.labels if only_points else scoping.labels | settled
    if parsed.opinion:
        labels |= _as_reviewed(parsed, parsed.opinion, hits, labels)
    segments = parsed.segments if read else []
    changes = [_scoped(segment, labels[segment.number]) for segment in segments]
    certain = _certain(hits, findings)

    reason = parsed.opinion.reviewer.reason if parsed.opinion else _why_unknown(read, scoping)
    reason = reason or next(iter(crashes), None)
    verdict: Verdict = "unknown" if reason else "lean"
    too_large = hits["large-diff"] and all(waiver.rule != "large-diff" for waiver in waived)
    has_lost_code = read and any(finding.rule == "lost-code" for finding in findings)
    if (
        too_large
        or has_lost_code
        or (parsed.opinion and certain)
        or any(h.scope == "beyond" for h in changes)
    ):
        verdict, reason = "over", None
    notes = [policy.note, *_notes_on_unread_files(stats), *crashes]
    footprint = Footprint(
        verdict,
        changes,
        findings,
        stats,
        unparsed,
        reason,
        waived=waived,
        notes=[note for note in notes if note and note != reason],
        additions=[added.public() for added in additions],
        requests=scoping.requests,
        segments=segments,
        reviewer=opinion.reviewer if opinion else None,
        certain=certain,
        also_adds=[] if parsed.opinion else _only_listed(additions, hits),
    )
    harmless: Footprint = redacted(footprint)
    return harmless


def _hits(parsed: ParsedChange, crashes: list[str]) -> dict[str, list[Hit]]:
    return {rule: _check(rule, parsed, crashes) for rule in RULES if rule != _MODEL_RULE}


def _without_guesses(hits: dict[str, list[Hit]], opinion: Opinion) -> dict[str, list[Hit]]:
    """They stay for the files that the reviewer has not read."""
    return {
        rule: [hit for hit in found if RULES[rule] != "guess" or hit.path in opinion.unread]
        for rule, found in hits.items()
    }


def _as_reviewed(
    parsed: ParsedChange, opinion: Opinion, hits: dict[str, list[Hit]], labels: dict[int, Label]
) -> dict[int, Label]:
    """In the files that the reviewer has read, only the lines that it names are beyond the task."""
    named = {segment.number for hit in hits["beyond-task"] for segment in hit.beyond}
    within = Label("needed", f"{opinion.reviewer.name} did not put it beyond the task")
    read = (each.number for each in parsed.segments if each.file.path not in opinion.unread)
    return {n: within for n in read if n not in named and labels[n].scope == "beyond"}


def _scope(parsed: ParsedChange, hits: dict[str, list[Hit]]) -> Scoping:
    """The scope model's view of the segments that no rule has put beyond the task."""
    if parsed.task is None:
        labels = dict.fromkeys(range(len(parsed.segments)), Label("needed", _NOT_KNOWN))
        return Scoping(labels, [], False, [])
    every_hit = (hit for found in hits.values() for hit in found)
    claimed = {segment.number: hit.message for hit in every_hit for segment in hit.beyond}
    return label_segments(parsed.task, parsed.segments, claimed)


def _why_unknown(task: Task | None, scoping: Scoping) -> str | None:
    if task is None:
        return _NO_TASK
    if task.points_elsewhere:
        fits = task.answers_context and not (scoping.strays or scoping.mismatch)
        return None if fits else _POINTS_ELSEWHERE
    return _MISMATCH if scoping.mismatch else None


def _plan_text(base: BaseTree, files: list[ChangedFile], name: str) -> str | None:
    """A plan is read as it was before the change, so that editing it approves nothing."""

    def is_meant(path: str) -> bool:
        return f"/{path}".endswith(f"/{name}")

    stored = sorted(filter(is_meant, base.paths), key=len)[:1]
    added = ("\n".join(file.new.lines) for file in files if is_meant(file.path))
    return next((text for _, text in base.texts(stored)), None) or next(added, None)


def _certain(hits: dict[str, list[Hit]], findings: list[Finding]) -> dict[int, str]:
    """A hit that was waived, or whose rule is off, has no finding."""
    upheld = {(finding.rule, finding.path, finding.message) for finding in findings}
    return {
        segment.number: rule
        for rule in RULES
        for hit in hits.get(rule, ())
        if hit.certain and (rule, hit.path, hit.message) in upheld
        for segment in hit.beyond
    }


def _only_listed(additions: list[Added], hits: dict[str, list[Hit]]) -> list[Addition]:
    every_hit = [hit for found in hits.values() for hit in found]
    covered = {(hit.path, hit.line) for hit in every_hit}
    covered |= {(s.file.path, line) for hit in every_hit for s in hit.beyond for line in s.new}
    return [a.public() for a in additions if not a.asked and (a.file.path, a.line) not in covered]


def _over_limit(stats: Stats, limit: str) -> Footprint:
    return unexamined(stats, f"{limit}; judge a smaller range")._replace(passed_limit=limit)


def unexamined(stats: Stats, reason: str | None) -> Footprint:
    return Footprint("unknown", [], [], stats, [], reason, examined=False)


def _limit_passed(change: Change) -> str | None:
    if len(change.files) > MAX_FILES:
        return f"the change is over the limit of {MAX_FILES:,} files"
    if sum(len(file.hunks) for file in change.files) > MAX_HUNKS:
        return f"the change is over the limit of {MAX_HUNKS:,} hunks"
    return change.hunks_missing


def _check(name: str, parsed: ParsedChange, crashes: list[str]) -> list[Hit]:
    return _guarded(f"the rule {name}", crashes, lambda: run_rule(name, parsed))


def _guarded(what: str, crashes: list[str], find: Callable[[], Iterable[_Found]]) -> list[_Found]:
    """A bug in one rule must not cost the findings of the others."""
    try:
        return list(find())
    except ForgeError:
        raise
    except Exception as error:
        cause = clip(f"{type(error).__name__}: {error}", 120)
        crashes.append(f"{what} crashed and found nothing ({cause}); please report this")
        return []


def _settle(
    hits: dict[str, list[Hit]], parsed: ParsedChange, policy: Policy, messages: list[str]
) -> tuple[list[Finding], list[Waived], dict[int, Label]]:
    """Each hit becomes a finding or is waived, which gives its segments their labels."""
    trailers = trailer_waivers(messages)
    files = {file.path: file for file in parsed.files}
    findings, waived = [], []
    excused: dict[int, Label] = {}
    upheld: dict[int, Label] = {}
    for rule, hit in [(name, found) for name in RULES for found in hits.get(name, ())]:
        waiver, line = waiver_for(rule, hit, files, trailers), max(hit.line, 1)
        if waiver and waiver.reason:
            waived.append(Waived(rule, hit.path, line, waiver.reason))
            excused |= {u.number: Label("needed", f"waived: {waiver.reason}") for u in hit.beyond}
            continue
        why = hit.evidence if rule == _MODEL_RULE else hit.message
        for segment in hit.beyond:
            upheld.setdefault(segment.number, Label("beyond", why))
        step = f"its waiver needs a reason: {rule} -- <why>" if waiver else hit.next_step
        if (level := policy.level(rule)) != "off":
            said = (hit.message, hit.evidence, step)
            found = Finding(rule, level, hit.path, line, hit.symbol, *said, RULES[rule])
            if parsed.opinion and found.basis == "judgement":
                found = found._replace(judged_by=parsed.opinion.reviewer.name)
            findings.append(found)
    return sorted(findings, key=lambda finding: finding.level != "block"), waived, excused | upheld


def _scoped(segment: Segment, label: Label) -> ScopedHunk:
    symbol = segment.symbol.qualified if segment.symbol else None
    sizes = (len(segment.new), len(segment.old))
    return ScopedHunk(segment.file.path, segment.start, segment.end, symbol, *label, *sizes)


def _notes_on_unread_files(stats: Stats) -> Iterator[str]:
    """Marking a file as generated or binary hides it as surely as ignoring it does."""
    edited = [path.path for path in stats.paths if path.path.endswith(".gitattributes")]
    if edited and (unread := sum(path.kind in ("generated", "binary") for path in stats.paths)):
        yield f"this change edits {edited[0]}, and {count(unread, 'file')} of it went unread"
    if stats.claimed_generated:
        paths = listed(stats.claimed_generated)
        yield f"this change adds a header to {paths} that marks it as generated; it was read anyway"
