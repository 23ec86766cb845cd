"""The state of a streak, for a terminal."""

from forge_analyzers.evidence.loops import Diagnosis, Loop
from forge_hooks.output.terminal import Paint

_COLOURS = {"clear": "green", "repeating": "yellow", "flaky": "yellow"}


def render_loop(loop: Loop, paint: Paint) -> str:
    state = "weakened" if loop.weakened else loop.state
    headline, facts, next_step = loop.diagnosis or Diagnosis("no failure keeps coming back")
    lines = [f"{paint(state, _COLOURS.get(state, 'red'), 'bold')}  {paint(headline)}"]
    width = max((len(label) for label, _ in facts), default=0)
    for label, fact in facts:
        lines.append(f"  {paint(f'{label:<{width}} ', 'dim')} {paint(fact)}")
    if next_step:
        lines.append(f"  {paint('→', 'cyan')} {paint(next_step)}")
    if loop.note:
        lines.append(paint(f"  {loop.note}", "dim"))
    return "\n".join(lines)
