"""What `forge lean` found, for a pull request."""

import re
from collections.abc import Iterable, Sequence

from forge_analyzers.lean.report import Finding, Footprint
from forge_hooks.output.footprint import (
    ALSO_ADDS,
    also_adds,
    basis_label,
    budget_lines,
    lines_by_file,
    measured_from,
    remarks,
    rule_label,
    summary,
)
from forge_hooks.output.terminal import safe

_MAX_ROWS = 30  # a comment may hold 65,536 characters


def render(footprint: Footprint) -> str:
    blocks = [f"### forge lean: {footprint.verdict}"]
    if footprint.stats.files is not None:
        blocks.append(text(f"{summary(footprint)}, {measured_from(footprint.stats.base)}."))
    if footprint.reason:
        blocks.append(text(footprint.reason))
    if footprint.verdict == "over":
        rows = [
            (text(path), *(str(lines[scope] or "") for scope in ("asked", "needed", "beyond")))
            for path, lines in lines_by_file(footprint).items()
        ]
        blocks.append(table(("File", "Asked", "Needed", "Beyond"), rows))
    blocks.append(bullets([_finding(finding) for finding in footprint.findings]))
    if added := also_adds(footprint):
        blocks += [ALSO_ADDS.capitalize(), bullets([text(line) for line in added])]
    if lines := budget_lines(footprint.budget):
        blocks += [text(lines[0]), bullets([text(line) for line in lines[1:]])]
    blocks.append(bullets([text(remark) for remark in remarks(footprint)]))
    return "\n\n".join(block for block in blocks if block)


def text(words: str) -> str:
    """Other people's text, which can then neither format, link, embed nor mention."""
    escaped = re.sub(r"[\\`*_\[\]<>|#~&!$]|^[-+]|(?<=^\d)[.)]", r"\\\g<0>", safe(words))
    return re.sub(r"@|:(?=//)|(?<=www)\.", "\\g<0>&#8203;", escaped)


def table(heading: Sequence[str], rows: Sequence[Iterable[str]]) -> str:
    lines = [
        f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows[:_MAX_ROWS])
    ]
    return "\n".join(lines) + _rest(rows)


def bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items[:_MAX_ROWS]) + _rest(items)


def _rest(items: Sequence[object]) -> str:
    return f"\n\nand {len(items) - _MAX_ROWS:,} more" if len(items) > _MAX_ROWS else ""


def _finding(finding: Finding) -> str:
    basis = f" {text(basis_label(finding))}".rstrip()
    where = text(f"{finding.path}:{finding.line}")
    parts = (finding.message, finding.evidence, f"Next: {finding.next_step}")
    return f"**{rule_label(finding)}**{basis} at {where}: " + "\\\n  ".join(map(text, parts))
