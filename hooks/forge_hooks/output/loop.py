"""The state of a streak, for a terminal."""

from forge_analyzers.loops.detect import Loop
from forge_hooks.output.terminal import Paint

_COLOURS = {"clear": "green", "repeating": "yellow", "flaky": "yellow"}


def render_loop(loop: Loop, paint: Paint) -> str:
    state = "weakened" if loop.weakened else loop.state
    first, *details = (loop.advice or "no failure keeps coming back").split("\n")
    lines = [f"{paint(state, _COLOURS.get(state, 'red'), 'bold')}  {paint(first)}"]
    rows = [detail.partition(": ")[::2] for detail in details]
    width = max((len(label) for label, _ in rows), default=0)
    for label, text in rows:
        lead = paint("→", "cyan") if label == "Next" else paint(f"{label:<{width}} ", "dim")
        lines.append(f"  {lead} {paint(text)}")
    return "\n".join([*lines, *([paint(f"  {loop.note}", "dim")] if loop.note else [])])
