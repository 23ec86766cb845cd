"""A review as one HTML page, with no script and nothing to fetch."""

import os
from collections.abc import Iterator, Sequence

from forge_analyzers.actions.review.excerpts import Excerpt
from forge_analyzers.actions.review.executed import Predicted
from forge_analyzers.actions.review.report import Review
from forge_analyzers.actions.review.seal import HTML_START
from forge_analyzers.base.text import clip, count, listed, start_of_file
from forge_analyzers.evidence.runs import Run, test_label
from forge_analyzers.lean.report import Finding
from forge_hooks.output.footprint import also_adds, budget_lines, remarks
from forge_hooks.output.review import phrases
from forge_hooks.output.review.diff import diff, files
from forge_hooks.output.review.tags import Html, join, prose, tag
from forge_hooks.output.stats import measured_from

_OPEN_ROWS = 8
_MAX_ROWS = 50
_MAX_TASK_LINES = 40
_HEAD = """
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""


def render(review: Review, excerpts: Iterator[Excerpt]) -> str:
    footprint = review.footprint
    sections = {
        "Files": files(footprint) if footprint.stats.paths else None,
        "Findings": _rows(
            "findings", [*map(_finding, footprint.findings)], len(footprint.findings)
        ),
        "Additions": _additions(also_adds(footprint)),
        "Budget": _budget(budget_lines(footprint.budget)),
        "Diff": diff(excerpts),
        "Tests": _tests(review),
        "Runs": _timeline(review),
    }
    shown = {name: body for name, body in sections.items() if body}
    links = (tag("a", name, href=f"#{name.lower()}") for name in shown)
    style = start_of_file(os.path.join(os.path.dirname(__file__), "page.css"))
    parts = [
        tag("title", f"forge review: {clip(review.task or review.branch or 'a change', 80)}"),
        tag("style", Html(style)),
        tag("nav", tag("b", "forge ", tag("span", "review")), *links),
        _header(review),
        tag(
            "main", *(tag("section", tag("h2", n), body, id=n.lower()) for n, body in shown.items())
        ),
        _footer(review),
    ]
    return HTML_START + _HEAD + "\n".join(parts)


def _header(review: Review) -> Html:
    footprint = review.footprint
    title, *rest = (review.task or "A change with no stated task").strip().splitlines()
    heading = clip(title, 160)
    rest = [
        clip(line, 1000) for line in ([title] if len(title) > 160 else []) + rest if line.strip()
    ]
    rest[_MAX_TASK_LINES:] = ["…"] if rest[_MAX_TASK_LINES:] else []
    whole = tag("details.task", tag("summary", "More of the task"), *(tag("p", x) for x in rest))
    base = footprint.stats.base
    if base.task_title:  # the heading has the task, which the base would quote again
        base = base._replace(how="the start of the task")
    facts = (review.branch, measured_from(base) if base.rev else None)
    tiles = [
        tag(
            f"div.{phrases.tone(state)}", tag("dt", topic), tag("dd", state), tag("dd", prose(text))
        )
        for topic, state, text in phrases.statuses(review)
    ]
    notes = [*filter(None, [footprint.reason]), *remarks(footprint)][:_MAX_ROWS]
    return tag(
        "header",
        tag("h1", prose(heading)),
        tag("p.facts", *(tag("span", x) for x in (*facts, phrases.when(review.created)) if x)),
        whole if rest else None,
        tag("dl.tiles", *tiles),
        *(tag("p.note", prose(note)) for note in notes),
    )


def _rows(kind: str, rows: Sequence[Html], total: int) -> Html | None:
    """The first few, and more behind a fold."""
    if not rows:
        return None
    folded = [*rows[_OPEN_ROWS:_MAX_ROWS]]
    if (rest := total - len(rows[:_MAX_ROWS])) > 0:
        folded.append(tag("li.more", f"and {rest:,} more"))
    fold = tag("details", tag("summary", f"{total - _OPEN_ROWS:,} more"), tag("ul", *folded))
    return tag(f"div.card.{kind}", tag("ul", *rows[:_OPEN_ROWS]), fold if folded else None)


def _finding(finding: Finding) -> Html:
    rule = tag("span.pill.doubt", finding.rule)
    if finding.level == "block":
        rule = tag("span.pill.bad", f"{finding.rule} (blocks)")
    return tag(
        "li",
        tag("p.lead", rule, tag("span.path", f"{finding.path}:{finding.line}")),
        tag("p.message", prose(finding.message)),
        tag("p.dim", finding.evidence),
        tag("p.next", prose(finding.next_step)),
    )


def _additions(lines: list[str]) -> Html | None:
    legend = tag("p.legend", "The task does not ask for these, and the change also adds:")
    return join(legend, tag("ul.card", *(tag("li", x) for x in lines))) if lines else None


def _budget(lines: list[str]) -> Html | None:
    pieces = tag("ul.card", *(tag("li", line) for line in lines[1:]))
    return join(tag("p.legend", lines[0]), pieces) if lines else None


def _tests(review: Review) -> Html:
    def row(test: Predicted, why_above: str) -> Html:
        name = tag("b", clip(test.name or "the whole file", 200))
        why = "likewise" if test.why == why_above else clip(test.why, 200)
        where = tag("p.dim", tag("span.path", test.path), " · ", prose(why))
        chance = tag("span.size", phrases.percent(test.score), title="the chance that it breaks")
        outcome = tag(f"span.pill.{phrases.tone(test.outcome)}", test.outcome)
        return tag("li", outcome, tag("div", name, where), chance)

    tests = review.tests
    reasons = ["", *(test.why for test in tests.predicted)]
    shares = [
        tag(f"i.{phrases.tone(fate)}", style=f"flex:{number}", title=f"{number:,} {fate}")
        for fate, number in tests.counts.items()
    ]
    return join(
        tag("p.legend", phrases.predicted_summary(review)),
        tag("p.tally", *shares) if shares else None,
        _rows("tests", [*map(row, tests.predicted, reasons)], sum(tests.counts.values())),
        *(tag("p.note", prose(remark)) for remark in phrases.test_remarks(review)),
    )


def _timeline(review: Review) -> Html:
    if not review.runs:
        return tag("p.legend", prose("No run has been recorded. Use `forge run -- COMMAND`."))
    items, first_seen = [], dict[str, str]()
    for run in review.runs:
        earlier = first_seen.setdefault(run.signature, run.id) if run.signature else run.id
        items.append(_run(run, run.id in review.evidence.runs, earlier))
    advice = review.loop.advice
    return join(
        tag("p.legend", tag("span", prose("Oldest first. `forge gate --candidate` takes an id."))),
        tag("ol.timeline", *items),
        _advice(advice) if advice and advice != review.runs[-1].advice else None,
    )


def _run(run: Run, present: bool, first_alike: str) -> Html:
    state, day, clock = phrases.run_state(run), *phrases.when(run.at).split(" ", 1)
    facts = [phrases.run_result(run), f"{run.seconds:.1f} s" if run.seconds is not None else None]
    if run.edits:
        facts.append(f"after edits to {listed([*dict.fromkeys(map(str, run.edits))])}")
    errors = {clip(test_label(f.path, f.name), 200): f.error for f in run.failures}
    failures = [tag("p.failure", tag("b", name), tag("span", errors[name])) for name in errors][:2]
    if first_alike != run.id:
        failures = [tag("p.again", "The same failure as in ", tag("code", first_alike))]
    elif failures and run.failing > len(failures):
        failures.append(tag("p.dim", f"and {count(run.failing - len(failures), 'other')}"))
    here = tag("span.pill.here", "these files") if present else None
    return tag(
        f"li.{phrases.tone(state)}",
        tag("p.stamp", tag("code", run.id), tag("time", clock, title=day)),
        tag(
            "div",
            tag("p.lead", tag("b.state", state), here, tag("span.path", clip(run.command, 200))),
            tag("p.facts", *(tag("span", fact) for fact in facts if fact)),
            *failures,
            _advice(run.advice) if run.advice else None,
        ),
    )


def _advice(advice: str) -> Html:
    return tag("aside", *(tag("p", prose(line)) for line in advice.split("\n")))


def _footer(review: Review) -> Html:
    seal = review.seal
    how = "Signed (HMAC-SHA-256)" if seal.signed else "Unsigned"
    rows = {
        "Tree": tag("span.path", seal.tree),
        "Evidence": tag("span.path", seal.evidence),
        "Seal": prose(f"{how}. Check this page with `forge review --verify FILE`."),
    }
    return tag("footer", tag("dl", *(join(tag("dt", k), tag("dd", v)) for k, v in rows.items())))
