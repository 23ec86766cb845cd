"""A review, for a pull request, which has the diff already."""

from forge_analyzers.actions.review.report import Review
from forge_analyzers.actions.review.seal import MARKDOWN_START
from forge_analyzers.base.text import clip
from forge_analyzers.evidence.runs import test_label
from forge_hooks.output import markdown as lean
from forge_hooks.output.markdown import bullets, table, text
from forge_hooks.output.review import phrases

_MAX_TESTS = 10
_MAX_RUNS = 15


def render(review: Review) -> str:
    seal = review.seal
    rows = [(s.topic, f"**{s.state}**", text(s.detail)) for s in phrases.statuses(review)]
    blocks = [
        MARKDOWN_START,
        f"> **Task:** {text(clip(review.task, 600))}" if review.task else "",
        table(("Check", "State", "Detail"), rows),
        lean.render(review.footprint),
        *_tests(review),
        *_runs(review),
        f"<sub>{phrases.when(review.created)}, tree `{seal.tree[:12]}`, evidence"
        f" `{seal.evidence[:12]}`, {'signed' if seal.signed else 'unsigned'}."
        " Check it with `forge review --verify FILE`.</sub>\n",
    ]
    return "\n\n".join(block for block in blocks if block)


def _tests(review: Review) -> list[str]:
    rows = [
        (
            text(clip(test_label(test.path, test.name), 200)),
            phrases.percent(test.score),
            test.outcome,
        )
        for test in review.tests.predicted[:_MAX_TESTS]
    ]
    return [
        f"### Tests: {review.evidence.state}",
        text(phrases.predicted_summary(review)),
        table(("Most at risk", "Chance", "On these files"), rows) if rows else "",
        bullets([text(remark) for remark in phrases.test_remarks(review)]),
    ]


def _runs(review: Review) -> list[str]:
    shown = review.runs[-_MAX_RUNS:]
    rows = [
        (
            text(run.id),
            text(clip(run.command, 100)),
            phrases.run_state(run),
            text(phrases.run_result(run)),
            "**these**" if run.id in review.evidence.runs else "others",
        )
        for run in shown
    ]
    said = [(f"After {run.id}", run.advice) for run in review.runs if run.advice][-3:]
    if review.loop.advice and all(advice != review.loop.advice for _, advice in said):
        said.append(("Now", review.loop.advice))
    notes = ["\\\n  ".join(map(text, f"{lead}: {advice}".split("\n"))) for lead, advice in said]
    which = f" (the last {len(shown)} of {len(review.runs)})" if shown != review.runs else ""
    heading = ("Run", "Command", "Outcome", "Tests", "Files")
    return [f"### Runs{which}", table(heading, rows), bullets(notes)] if rows else []
