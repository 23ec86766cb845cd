"""The size of a change, for a terminal."""

from forge_analyzers.base.text import count
from forge_analyzers.code.paths import REVIEWABLE
from forge_analyzers.git.history import Base
from forge_analyzers.lean.stats import Stats
from forge_hooks.output.terminal import paint


def render_stats(stats: Stats) -> str:
    if stats.files is None:
        return f"{paint('not measured', 'yellow', 'bold')}  {paint(stats.reason or '')}"
    lines = [f"{paint(size(stats), 'bold')}  {paint(measured_from(stats.base), 'dim')}"]
    if not stats.files:
        return lines[0]
    for kind in sorted(stats.kinds, key=(*REVIEWABLE, *stats.kinds).index):
        totals = stats.kinds[kind]
        row = f"  {kind:<10}{count(totals.files, 'file'):>11}"
        if kind != "binary":
            row += paint(f"{f'+{totals.added:,}':>9}", "green")
            row += paint(f"{f'-{totals.removed:,}':>9}", "red")
        lines.append(row)
    return "\n".join([*lines, f"{count(stats.reviewable or 0, 'line')} to review"])


def size(stats: Stats) -> str:
    if not stats.files:
        return "no changes"
    return f"{count(stats.files, 'file')}, +{stats.added:,} -{stats.removed:,}"


def measured_from(base: Base) -> str:
    if base.rev is None:
        return f"from {base.how}"
    short = base.rev[:7]
    return f"from {short}" if base.how.startswith(short) else f"from {short} ({base.how})"
