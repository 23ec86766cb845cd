"""What a git hook says. Usually nothing."""

from forge_analyzers.text import clip, count
from forge_hooks.git.verdict import Verdict
from forge_hooks.output.footprint import render_findings
from forge_hooks.output.terminal import Paint


def render_verdicts(verdicts: list[Verdict], action: str, strict: bool, paint: Paint) -> str:
    """`action` is "commit" or "push"."""
    blocks = []
    for verdict in verdicts:
        where = f"{verdict.commit[:8]} {clip(verdict.subject or '', 60)}" if verdict.commit else ""
        if verdict.findings:
            tally = count(len(verdict.findings), "finding")
            blocks.append(paint(f"forge: {tally} in {where or 'this commit'}", "bold"))
            blocks.append(render_findings(verdict.findings, paint))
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
