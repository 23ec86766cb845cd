"""The gate's decision, for a terminal."""

from forge_analyzers.evidence.runs import test_label
from forge_analyzers.evidence.verdict import Gate
from forge_hooks.output.terminal import Paint

_COLOURS = {"pass": "green", "fail": "red", "undecided": "yellow"}
_MAX_TESTS = 8


def render_gate(gate: Gate, paint: Paint) -> str:
    tally = f"{gate.passed:,} passed, {gate.failed:,} failed" if gate.candidate else ""
    sources = " against ".join(filter(None, (gate.candidate, gate.baseline)))
    verdict = paint(gate.verdict, _COLOURS[gate.verdict], "bold")
    first, *others = gate.reasons or [tally]
    aside = f"{tally} in {sources}" if gate.reasons and tally else sources
    lines = [f"{verdict}  {paint(first)}  {paint(aside, 'dim')}".rstrip()]
    lines += [f"  {paint(reason)}" for reason in others]
    groups = (
        ("regressed", gate.regressions, "red"),
        ("failed", () if gate.baseline else gate.failures, "red"),
        ("fixed", gate.fixed, "green"),
        ("unknown", gate.unknown, "yellow"),
    )
    for word, tests, colour in groups if gate.verdict != "undecided" else ():
        for test in tests[:_MAX_TESTS]:
            lines.append(f"  {paint(f'{word:<9}', colour)}  {paint(test_label(*test))}")
        if len(tests) > _MAX_TESTS:
            lines.append(paint(f"  {'':<9}  and {len(tests) - _MAX_TESTS:,} more", "dim"))
    for claim in gate.claims:
        lines.append(f"\n{paint(f'line {claim.line}', 'bold')}  {paint(claim.kind, 'yellow')}")
        lines += [f"  {paint(claim.message)}", f"  {paint(claim.text, 'dim')}"]
    return "\n".join(lines)
