"""What a git hook says. Usually nothing."""

from forge_analyzers.runs.history import test_label
from forge_analyzers.text import clip, count
from forge_hooks.git.judgement import Judgement
from forge_hooks.output.footprint import render_findings
from forge_hooks.output.loop import render_loop
from forge_hooks.output.terminal import Paint

_MAX_TESTS = 3


def render_verdicts(verdicts: list[Judgement], action: str, strict: bool, paint: Paint) -> str:
    """`action` is "commit" or "push"."""
    blocks = []
    for verdict in verdicts:
        where = f"{(verdict.commit or '')[:8]} {clip(verdict.subject or '', 60)}".strip()
        if verdict.findings:
            tally = count(len(verdict.findings), "finding")
            against = f", against the open task {verdict.task}" if verdict.task else ""
            blocks.append(paint(f"forge: {tally} in {where or 'this commit'}{against}", "bold"))
            blocks.append(render_findings(verdict.findings, paint))
        if verdict.loop:
            blocks.append(f"forge: {render_loop(verdict.loop, paint)}")
        if verdict.tests:
            blocks += _tests(verdict, paint)
        if verdict.refusal:
            blocks.append(paint(f"forge: {action} stopped: {verdict.refusal}", "red", "bold"))
        if verdict.unknown:
            blocks.append(paint(f"forge: unknown: {where and where + ': '}{verdict.unknown}"))
        blocks += [paint(f"forge: {where and where + ': '}{note}") for note in verdict.notes]
    outcome = "FORGE_STRICT=1 stops it" if strict else "it was not checked"
    for error in dict.fromkeys(verdict.error for verdict in verdicts if verdict.error):
        blocks.append(paint(f"forge: trouble with this {action}, so {outcome}: {error}"))
    if rules := {f.rule for verdict in verdicts for f in verdict.findings if f.level == "block"}:
        stop = f"forge: {action} stopped, as this repository blocks {', '.join(sorted(rules))}"
        blocks.append(paint(stop, "red", "bold"))
    return "\n\n".join(blocks)


def _tests(verdict: Judgement, paint: Paint) -> list[str]:
    head = (
        f"forge: no passing run is recorded for {(verdict.commit or '')[:8]}; likeliest to break:"
    )
    rows = [f"  {paint(test_label(test.path, test.name))}" for test in verdict.tests[:_MAX_TESTS]]
    step = f"forge tests --run --base {(verdict.base or '')[:8]}"
    return ["\n".join([paint(head, "bold"), *rows, f"  {paint('→', 'cyan')} {step}"])]
