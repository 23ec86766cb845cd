"""A review as one HTML page, with no script and nothing to fetch."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby

from forge_analyzers.actions.excerpts import Excerpt, Line
from forge_analyzers.actions.prove.proof import Part
from forge_analyzers.actions.review import Predicted, Review
from forge_analyzers.actions.seal import HTML_START
from forge_analyzers.base.text import clip, count, listed, start_of_file
from forge_analyzers.evidence.runs import Run, test_label
from forge_analyzers.lean.report import Finding, Footprint, Scope
from forge_hooks.output import review as phrases
from forge_hooks.output.footprint import (
    also_adds,
    basis_label,
    budget_lines,
    lines_by_file,
    measured_from,
    remarks,
    rule_label,
)
from forge_hooks.output.proof import of_hunk
from forge_hooks.output.review import tone
from forge_hooks.output.terminal import percent, visible

_OPEN_ROWS = 8
_MAX_ROWS = 50
_MAX_TASK_CHARACTERS = 5000
_HEAD = """
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""
_ALSO_ADDS = "The task does not ask for these, and the change also adds:"
_MAX_FILES = 25
_MAX_CHARACTERS = 250_000  # of markup
_HEADING_CHARACTERS = 300  # the markup around one hunk
_MEANINGS: dict[Scope, str] = {
    "beyond": "Not accounted for by the task",
    "asked": "What the task asks for",
    "needed": "In support of what was asked",
}
_LINES = {"+": "ins", "-": "del", " ": "div"}


class Html(str):
    """Markup, as against text."""


def tag(selector: str, *children: str | None, **attributes: str) -> Html:
    """`tag("p.note.dim", ...)`. Only children and attribute values may come from users."""
    name, *classes = selector.split(".")
    attributes = ({"class": " ".join(classes)} if classes else {}) | attributes
    written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{written}>{join(*children)}</{name}>")


def join(*children: str | None) -> Html:
    return Html("".join(c if isinstance(c, Html) else _escaped(c) for c in children if c))


def prose(words: str) -> Html:
    """One of forge's sentences, which put code between backticks."""
    parts = words.split("`")
    if len(parts) % 2 == 0:
        return join(words)
    return join(*(tag("code", part) if index % 2 else part for index, part in enumerate(parts)))


def _escaped(text: str) -> str:
    # The page may be printed into a CI log, where `##[` starts a command.
    return escape(visible(text), quote=False).replace("##", "#&#35;")


def render_page(review: Review, excerpts: Iterator[Excerpt]) -> str:
    footprint = review.footprint
    findings = [_finding(finding) for finding in footprint.findings]
    added = also_adds(footprint)
    sections = {
        "Files": _files(footprint) if footprint.stats.paths else None,
        "Findings": _rows("findings", findings, len(findings)),
        "Additions": _list(added and [_ALSO_ADDS, *added]),
        "Budget": _list(budget_lines(footprint.budget)),
        "Diff": _diff(excerpts, review.proof.parts if review.proof else ()),
        "Tests": _tests(review),
        "Runs": _timeline(review),
    }
    shown = {name: body for name, body in sections.items() if body}
    links = (tag("a", name, href=f"#{name.lower()}") for name in shown)
    bodies = (tag("section", tag("h2", n), body, id=n.lower()) for n, body in shown.items())
    style = start_of_file(os.path.join(os.path.dirname(__file__), "page.css"))
    parts = [
        tag("title", f"forge review: {clip(review.task or review.branch or 'a change', 80)}"),
        tag("style", Html(style)),
        tag("nav", tag("b", "forge ", tag("span", "review")), *links),
        _header(review),
        tag("main", *bodies),
        _footer(review),
    ]
    return HTML_START + _HEAD + "\n".join(parts)


def _header(review: Review) -> Html:
    footprint = review.footprint
    task = (review.task or "A change with no stated task").strip()
    heading = clip(task.partition("\n")[0], 160)
    whole = join(tag("summary", "The whole task"), tag("p", clip(task, _MAX_TASK_CHARACTERS)))
    base = footprint.stats.base
    if base.task_title:  # the heading has the task, which the base would quote again
        base = base._replace(how="the start of the task")
    facts = (review.branch, measured_from(base) if base.rev else None)
    tiles = [
        tag(f"div.{tone(state)}", tag("dt", topic), tag("dd", state), tag("dd", prose(text)))
        for topic, state, text in phrases.statuses(review)
    ]
    notes = [*filter(None, [footprint.reason]), *remarks(footprint)][:_MAX_ROWS]
    return tag(
        "header",
        tag("h1", prose(heading)),
        _facts((*facts, phrases.when(review.created))),
        tag("details.task", whole) if task != heading else None,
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
    rule = tag(f"span.pill.{'bad' if finding.level == 'block' else 'doubt'}", rule_label(finding))
    basis = tag("span.dim", basis_label(finding)) if finding.basis != "fact" else None
    return tag(
        "li",
        tag("p.lead", rule, tag("span.path", f"{finding.path}:{finding.line}"), basis),
        tag("p.message", prose(finding.message)),
        tag("p.dim", finding.evidence),
        tag("p.next", prose(finding.next_step)),
    )


def _list(lines: list[str]) -> Html | None:
    """The first line introduces the others."""
    items = tag("ul.card", *(tag("li", line) for line in lines[1:]))
    return join(tag("p.legend", lines[0]), items) if lines else None


def _tests(review: Review) -> Html:
    def row(test: Predicted, why_above: str) -> Html:
        name = tag("b", clip(test.name or "the whole file", 200))
        why = "likewise" if test.why == why_above else clip(test.why, 200)
        where = tag("p.dim", tag("span.path", test.path), " · ", prose(why))
        chance = tag("span.size", percent(test.score), title="the chance that it breaks")
        outcome = tag(f"span.pill.{tone(test.outcome)}", test.outcome)
        return tag("li", outcome, tag("div", name, where), chance)

    tests = review.tests
    reasons = ["", *(test.why for test in tests.predicted)]
    return join(
        tag("p.legend", phrases.predicted_summary(review)),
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
    return join(
        tag("p.legend", tag("span", prose("Oldest first. `forge gate --candidate` takes an id."))),
        tag("ol.timeline", *items),
        _advice(review.loop.advice) if review.loop.advice != review.runs[-1].advice else None,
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
    lead = tag("p.lead", tag("b.state", state), here, tag("span.path", clip(run.command, 200)))
    stamp = tag("p.stamp", tag("code", run.id), tag("time", clock, title=day))
    body = tag("div", lead, _facts(facts), *failures, _advice(run.advice))
    return tag(f"li.{tone(state)}", stamp, body)


def _facts(facts: Iterable[str | None]) -> Html:
    return tag("p.facts", *(tag("span", fact) for fact in facts if fact))


def _advice(advice: str | None) -> Html | None:
    return tag("aside", *(tag("p", prose(x)) for x in advice.split("\n"))) if advice else None


def _footer(review: Review) -> Html:
    seal = review.seal
    how = "Signed (HMAC-SHA-256)" if seal.signed else "Unsigned"
    rows = {
        "Tree": tag("span.path", seal.tree),
        "Evidence": tag("span.path", seal.evidence),
        "Seal": prose(f"{how}. Check this page with `forge review --verify FILE`."),
    }
    return tag("footer", tag("dl", *(join(tag("dt", k), tag("dd", v)) for k, v in rows.items())))


def _files(footprint: Footprint) -> Html:
    scopes = lines_by_file(footprint)
    ranks = {path: rank for rank, path in enumerate(scopes)}
    paths = sorted(footprint.stats.paths, key=lambda file: ranks.get(file.path, len(ranks)))
    most = max((lines.total() for lines in scopes.values()), default=1)
    rows = []
    for file in paths[:_MAX_FILES]:
        added, removed = tag("ins", f"+{file.added or 0:,}"), tag("del", f"-{file.removed or 0:,}")
        size = tag("span.size", None if file.added is None else join(added, " ", removed))
        kind = tag("span.kind", "ignored" if file.ignored else file.kind)
        bar = _bar(scopes.get(file.path, Counter()), most)
        rows.append(tag("li", _path(file.path), kind, bar, size))
    if rest := paths[_MAX_FILES:]:
        rows.append(tag("li.more", f"and {count(len(rest), 'more file')}"))
    total = sum(scopes.values(), Counter[Scope]())
    legend = [tag("span", _mark(s), f" {count(total[s], 'line')}") for s in _MEANINGS if total[s]]
    return join(tag("p.legend", *legend) if legend else None, tag("ul.card.files", *rows))


def _diff(excerpts: Iterator[Excerpt], tried: Sequence[Part]) -> Html:
    shown: list[tuple[Excerpt, Html]] = []
    room, cut = _MAX_CHARACTERS, None
    for excerpt in excerpts:
        body = join(*map(_line, excerpt.lines))
        room -= len(body.encode("ascii", "xmlcharrefreplace"))
        room -= len(excerpt.path) + len(excerpt.why or "") + _HEADING_CHARACTERS
        if room < 0 and shown:
            among = f", among the {excerpt.scope}" if excerpt.scope else ""
            rest = f"from {excerpt.path} on{among}"
            cut = tag("p.note", f"The diff is too long for one page. Hunks are left out {rest}.")
            break
        shown.append((excerpt, body))
    parts = []
    for scope, group in groupby(shown, lambda pair: pair[0].scope):
        heading = tag("h3", _mark(scope), tag("span", _MEANINGS[scope])) if scope else None
        files = groupby(group, lambda pair: pair[0].path)
        cards = (_file([*hunks], tried) for _, hunks in files)
        parts.append(tag(f"div.scope.{scope or 'unlabelled'}", heading, *cards))
    return join(*parts, cut)


def _file(hunks: list[tuple[Excerpt, Html]], tried: Sequence[Part]) -> Html:
    first = hunks[0][0]
    status = None if first.status == "modified" else tag("span.kind", first.status)
    head = tag("summary", _path(first.path), status, _mark(first.scope) if first.scope else None)
    parts = []
    for excerpt, body in hunks:
        name = tag("b", excerpt.symbol) if excerpt.symbol else None
        why = tag("span", prose(excerpt.why)) if excerpt.why else None
        said = of_hunk(tried, excerpt.path, excerpt.span)
        proven = tag(f"span.pill.{said[0]}", said[1]) if said else None
        parts += [tag("p.why", name, why, proven), tag("div.code", body)]
    return tag("details.card.file", head, *parts, open="")


def _line(line: Line) -> Html:
    if line.sign == "…":
        return tag("p", line.text)
    numbers = (tag("i", str(number or "")) for number in (line.old, line.new))
    return Html(tag(_LINES[line.sign], *numbers, tag("code", line.text.expandtabs(4))) + "\n")


def _bar(lines: Counter[Scope], most: int) -> Html:
    scopes = [scope for scope in _MEANINGS if lines[scope]]
    parts = (tag(f"i.{scope}", style=f"width:{lines[scope] / most:.1%}") for scope in scopes)
    label = ", ".join(f"{lines[scope]:,} {scope}" for scope in scopes)
    return tag("span.bar", *parts, role="img", title=label) if scopes else tag("span.bar")


def _mark(scope: Scope) -> Html:
    return tag(f"span.mark.{scope}", scope)


def _path(path: str) -> Html:
    folder, slash, name = path.rpartition("/")
    return tag("span.path", folder + slash, tag("b", name))
