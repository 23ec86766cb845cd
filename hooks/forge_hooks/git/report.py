"""What a git hook says. Usually nothing."""

from forge_analyzers.base.text import clip, count
from forge_analyzers.evidence.runs.history import test_label
from forge_hooks.git.judgement import Judgement
from forge_hooks.output.footprint import render_findings
from forge_hooks.output.loop import render_loop
from forge_hooks.output.terminal import Paint

_MAX_TESTS = 3


def render_judgements(judgements: list[Judgement], action: str, strict: bool, paint: Paint) -> str:
    """`action` is "commit" or "push"."""
    blocks = []
    for judgement in judgements:
        where = f"{(judgement.commit or '')[:8]} {clip(judgement.subject or '', 60)}".strip()
        if judgement.findings:
            tally = count(len(judgement.findings), "finding")
            against = f", against the open task {judgement.task}" if judgement.task else ""
            blocks.append(paint(f"forge: {tally} in {where or 'this commit'}{against}", "bold"))
            blocks.append(render_findings(judgement.findings, paint))
        if judgement.loop:
            blocks.append(f"forge: {render_loop(judgement.loop, paint)}")
        if judgement.tests:
            blocks += _tests(judgement, paint)
        if judgement.refusal:
            blocks.append(paint(f"forge: {action} stopped: {judgement.refusal}", "red", "bold"))
        if judgement.unknown:
            blocks.append(paint(f"forge: unknown: {where and where + ': '}{judgement.unknown}"))
        blocks += [paint(f"forge: {where and where + ': '}{note}") for note in judgement.notes]
    outcome = "FORGE_STRICT=1 stops it" if strict else "it was not checked"
    for error in dict.fromkeys(judgement.error for judgement in judgements if judgement.error):
        blocks.append(paint(f"forge: trouble with this {action}, so {outcome}: {error}"))
    if rules := {
        f.rule for judgement in judgements for f in judgement.findings if f.level == "block"
    }:
        stop = f"forge: {action} stopped, as this repository blocks {', '.join(sorted(rules))}"
        blocks.append(paint(stop, "red", "bold"))
    return "\n\n".join(blocks)


def _tests(judgement: Judgement, paint: Paint) -> list[str]:
    head = (
        f"forge: no passing run is recorded for {(judgement.commit or '')[:8]}; likeliest to break:"
    )
    rows = [f"  {paint(test_label(test.path, test.name))}" for test in judgement.tests[:_MAX_TESTS]]
    step = f"forge tests --run --base {(judgement.base or '')[:8]}"
    return ["\n".join([paint(head, "bold"), *rows, f"  {paint('→', 'cyan')} {step}"])]
