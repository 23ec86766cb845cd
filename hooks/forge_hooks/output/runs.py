"""For a terminal: a run's output and forge's words after it, the loop, and the gate's decision."""

import sys
from typing import TYPE_CHECKING

from forge_analyzers.base.text import listed
from forge_analyzers.evidence.loops import Diagnosis, Loop
from forge_analyzers.evidence.runs import test_label
from forge_hooks.output.terminal import paint, say, show

if TYPE_CHECKING:  # a commit's hook shows the loop, and has no time to load these
    from forge_analyzers.evidence.execution import Ran
    from forge_analyzers.evidence.predicted_runs import PredictedRun
    from forge_analyzers.evidence.verdict import Gate
    from forge_analyzers.predict.command import TestSteps

_LOOP_COLOURS = {"clear": "green", "repeating": "yellow", "flaky": "yellow"}
_GATE_COLOURS = {"pass": "green", "fail": "red", "undecided": "yellow"}
_MAX_TESTS = 8


def report(ran: "Ran") -> None:
    """What went wrong around the run, and the loop if there is one. Usually nothing."""
    if ran.run.stopped:
        say(f"not a pass; stopped by {ran.run.stopped}", "red")
    for trouble in ran.troubles:
        say(trouble)
    if ran.run.advice:
        show(f"\nforge: {render_loop(ran.loop)}", sys.stderr)


def report_plan(plan: "TestSteps") -> None:
    for line in plan.run_whole:
        say(f"`{line}` runs whole; to narrow it, put its runner's command in a profile named test")
    if plan.left_out:
        say(f"not run, as the project's own command leaves them out: {listed(plan.left_out)}")
    if plan.unrunnable:
        say(f"left out, as no runner is known: {listed(plan.unrunnable)}")


def report_predicted(done: "PredictedRun") -> None:
    report_plan(done.plan)
    if done.ran is None:
        return
    if done.skipped:
        names = listed([test.name or test.path for test in done.skipped])
        say(f"not run, as the project skips or deselects them: {names}")
    run = done.ran.run
    if run.outcome == "passed" and not run.executed:
        say("no test was seen to run, so this is not a pass")
    report(done.ran)


def run_data(ran: "Ran") -> dict[str, object]:
    more = {"results": ran.results, "loop": ran.loop, "troubles": ran.troubles}
    return ran.run.summary() | {"doubt": ran.run.doubt} | more


def render_loop(loop: Loop) -> str:
    state = "weakened" if loop.weakened else loop.state
    headline, facts, next_step = loop.diagnosis or Diagnosis("no failure keeps coming back")
    lines = [f"{paint(state, _LOOP_COLOURS.get(state, 'red'), 'bold')}  {paint(headline)}"]
    width = max((len(label) for label, _ in facts), default=0)
    for label, fact in facts:
        lines.append(f"  {paint(f'{label:<{width}} ', 'dim')} {paint(fact)}")
    if next_step:
        lines.append(f"  {paint('→', 'cyan')} {paint(next_step)}")
    if loop.note:
        lines.append(paint(f"  {loop.note}", "dim"))
    return "\n".join(lines)


def render_gate(gate: "Gate") -> str:
    tally = f"{gate.passed:,} passed, {gate.failed:,} failed" if gate.candidate else ""
    sources = " against ".join(filter(None, (gate.candidate, gate.baseline)))
    verdict = paint(gate.verdict, _GATE_COLOURS[gate.verdict], "bold")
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
