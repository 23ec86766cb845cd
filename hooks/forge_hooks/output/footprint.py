"""A change's size, and what `forge lean` found in it, for a terminal."""

from collections import Counter

from forge_analyzers.base.text import clip, count, listed, quote
from forge_analyzers.code.paths import REVIEWABLE
from forge_analyzers.git.history import Base
from forge_analyzers.lean.report import (
    Addition,
    AdditionKind,
    Budget,
    Finding,
    Footprint,
    ReviewerState,
    Scope,
    noun_of,
)
from forge_analyzers.lean.stats import Stats
from forge_hooks.output.terminal import paint, safe

ALSO_ADDS = "also adds:"

_MAX_FILES = 12
_MAX_FINDINGS = 10
_MAX_UNPARSED = 3
_MAX_KINDS_ADDED = 4
_BAR_WIDTH = 20
# Each scope has a glyph of its own, so that the bars also read without colour.
_LOOKS: dict[Scope, tuple[str, str]] = {
    "asked": ("█", "green"),
    "needed": ("▒", "cyan"),
    "beyond": ("!", "red"),
}
_VERDICT_COLOURS = {"lean": "green", "over": "red", "empty": "dim", "unknown": "yellow"}


def render_footprint(footprint: Footprint) -> str:
    blocks = [_headline(footprint)]
    if footprint.verdict == "over":
        blocks.append(_scopes(footprint))
    if footprint.findings:
        blocks.append(render_findings(footprint.findings))
    if added := also_adds(footprint):
        rows = f"\n{' ' * len(ALSO_ADDS)} ".join(map(paint, added))
        blocks.append(f"{paint(ALSO_ADDS, 'yellow')} {rows}")
    if lines := budget_lines(footprint.budget):
        blocks.append("\n".join([paint(lines[0], "yellow"), *(f"  {paint(x)}" for x in lines[1:])]))
    blocks.append("\n".join(paint(line, "dim") for line in remarks(footprint)))
    return "\n\n".join(block for block in blocks if block)


def render_findings(findings: list[Finding]) -> str:
    blocks = [_finding(finding) for finding in findings[:_MAX_FINDINGS]]
    if rest := findings[_MAX_FINDINGS:]:
        rules = Counter(finding.rule for finding in rest)
        tally = ", ".join(f"{number} {rule}" for rule, number in rules.items())
        blocks.append(paint(f"and {tally}; `forge lean --json` lists all", "dim"))
    return "\n\n".join(blocks)


def also_adds(footprint: Footprint) -> list[str]:
    """One line for each kind of unasked addition that is no finding."""
    by_kind: dict[AdditionKind, list[Addition]] = {}
    for addition in footprint.also_adds:
        by_kind.setdefault(addition.kind, []).append(addition)
    groups = list(by_kind.values())
    lines = [_of_one_kind(group) for group in groups[:_MAX_KINDS_ADDED]]
    if rest := sum(map(len, groups[_MAX_KINDS_ADDED:])):
        lines.append(f"and {rest:,} more; `forge lean --json` lists all")
    return lines


def _of_one_kind(additions: list[Addition]) -> str:
    first, noun = additions[0], noun_of(additions[0].kind)
    names = listed([*dict.fromkeys(clip(addition.name, 40) for addition in additions)])
    if len(additions) == 1:
        return f"{noun} {names}, at {first.path}:{first.line}"
    return f"{count(len(additions), noun)} ({names}), the first at {first.path}:{first.line}"


def budget_lines(budget: Budget | None) -> list[str]:
    """The state, and then the proposed pieces. Nothing for a change that fits."""
    if budget is None or budget.state == "within":
        return []
    limit = count(budget.piece_limit or 0, "line")
    lines = [f"{budget.in_words()}; pieces of at most {limit} could be:"]
    for number, piece in enumerate(budget.pieces[:_MAX_FILES], 1):
        aside = " (beyond the task)" if piece.beyond else ""
        lines.append(f"{number}. {count(piece.lines, 'line')}: {listed(piece.symbols)}{aside}")
    rest = len(budget.pieces) - _MAX_FILES
    return [*lines, f"and {count(rest, 'smaller piece')}"] if rest > 0 else lines


def lines_by_file(footprint: Footprint) -> dict[str, Counter[Scope]]:
    """Those with most lines beyond the task first."""
    files: dict[str, Counter[Scope]] = {}
    for hunk in footprint.changes:
        files.setdefault(hunk.path, Counter())[hunk.scope] += max(hunk.added + hunk.removed, 1)
    return dict(sorted(files.items(), key=lambda file: (-file[1]["beyond"], -file[1].total())))


def summary(footprint: Footprint) -> str:
    total = size(footprint.stats)
    if beyond := sum(h.added + h.removed for h in footprint.changes if h.scope == "beyond"):
        return f"{total}; {count(beyond, 'line')} beyond the task"
    if footprint.findings:
        return f"{total}; {count(len(footprint.findings), 'finding')}"
    if footprint.verdict != "lean" or footprint.also_adds or footprint.waived:
        return total
    paths = footprint.stats.paths
    unread = {path.path for path in paths if path.ignored or path.kind not in REVIEWABLE}
    unread |= {file.path for file in footprint.unparsed}
    caveat = f", {count(len(unread), 'file')} not fully read" if unread else ""
    return f"{total}; nothing found beyond the task{caveat}"


def _scopes(footprint: Footprint) -> str:
    files = lines_by_file(footprint)
    shown = list(files)[:_MAX_FILES]
    width = max((len(safe(path)) for path in shown), default=0)
    scale = min(1, _BAR_WIDTH / max((files[path].total() for path in shown), default=1))
    rows = []
    for path in shown:
        cells = {scope: max(1, round(lines * scale)) for scope, lines in files[path].items()}
        looks = [(scope, *look) for scope, look in _LOOKS.items() if scope in cells]
        bar = "".join(paint(glyph * cells[scope], colour) for scope, glyph, colour in looks)
        gap = " " * (_BAR_WIDTH + 2 - sum(cells.values()))
        tally = ", ".join(f"{files[path][scope]} {scope}" for scope, _, _ in looks)
        rows.append(f"  {safe(path):<{width}}  {bar}{gap}{tally}")
    if len(files) > len(shown):
        rows.append(paint(f"  and {count(len(files) - len(shown), 'more file')}", "dim"))
    return "\n".join(rows)


def _headline(footprint: Footprint) -> str:
    stats = footprint.stats
    verdict = paint(footprint.verdict, _VERDICT_COLOURS[footprint.verdict], "bold")
    if stats.files is None:
        return f"{verdict}  {paint(footprint.reason or '')}"
    line = f"{verdict}  {summary(footprint)}  {paint(_grounds(footprint), 'dim')}"
    return f"{line}\n{paint(footprint.reason)}" if footprint.reason else line


def _grounds(footprint: Footprint) -> str:
    """The base, and the task where the command line does not show it."""
    base, task = measured_from(footprint.stats.base), footprint.task
    title = quote(task.subject, 60) if task else None
    if task is None or task.source == "argument" or title == footprint.stats.base.task_title:
        return base
    return f"{base}, against {title} ({task.source})"


def rule_label(finding: Finding) -> str:
    return f"{finding.rule} (blocks)" if finding.level == "block" else finding.rule


def basis_label(finding: Finding) -> str:
    """Empty for a fact."""
    if finding.judged_by:
        return f"(judged by {finding.judged_by})"
    return "(a guess)" if finding.basis == "guess" else ""


def reviewer_line(reviewer: ReviewerState) -> str:
    if reviewer.state == "failed":
        return f"not reviewed, so this is forge's offline result: {reviewer.reason}"
    return (
        f"partly reviewed: {reviewer.reason}" if reviewer.reason else f"reviewed by {reviewer.name}"
    )


def _finding(finding: Finding) -> str:
    rule = paint(rule_label(finding), "red" if finding.level == "block" else "yellow")
    if basis := basis_label(finding):
        rule += f"  {paint(basis, 'dim')}"
    lines = (
        f"{paint(f'{finding.path}:{finding.line}', 'bold')}  {rule}",
        paint(finding.message),
        paint(finding.evidence, "dim"),
        f"{paint('→', 'cyan')} {paint(finding.next_step)}",
    )
    return "\n  ".join(lines)


def remarks(footprint: Footprint) -> list[str]:
    """What a reviewer should know about how the change was judged."""
    files = footprint.unparsed
    lines, reviewer = [*footprint.notes], footprint.reviewer
    if reviewer and not (reviewer.reason and reviewer.reason == footprint.reason):
        lines.insert(0, reviewer_line(reviewer))
    lines += [f"{w.path}:{w.line} {w.rule} is waived: {w.reason}" for w in footprint.waived]
    lines += [f"{file.path} was not parsed: {file.reason}" for file in files[:_MAX_UNPARSED]]
    if len(files) > _MAX_UNPARSED:
        lines.append(f"nor were {count(len(files) - _MAX_UNPARSED, 'more file')}")
    return lines


def render_stats(stats: Stats) -> str:
    if stats.files is None:
        return f"{paint('not measured', 'yellow', 'bold')}  {paint(stats.reason or '')}"
    lines = [f"{paint(size(stats), 'bold')}  {paint(measured_from(stats.base), 'dim')}"]
    if not stats.files:
        return lines[0]
    for kind in sorted(stats.kinds, key=(*REVIEWABLE, *stats.kinds).index):
        totals = stats.kinds[kind]
        row = f"  {kind:<10}{count(totals.files, 'file'):>11}"
        if kind != "binary":
            row += paint(f"{f'+{totals.added:,}':>9}", "green")
            row += paint(f"{f'-{totals.removed:,}':>9}", "red")
        lines.append(row)
    return "\n".join([*lines, f"{count(stats.reviewable or 0, 'line')} to review"])


def size(stats: Stats) -> str:
    if not stats.files:
        return "no changes"
    return f"{count(stats.files, 'file')}, +{stats.added:,} -{stats.removed:,}"


def measured_from(base: Base) -> str:
    if base.rev is None:
        return f"from {base.how}"
    short = base.rev[:7]
    return f"from {short}" if base.how.startswith(short) else f"from {short} ({base.how})"
