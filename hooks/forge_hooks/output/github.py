"""Findings as GitHub Actions annotations."""

from forge_analyzers.lean.report import Finding, Footprint
from forge_hooks.output.footprint import remarks
from forge_hooks.output.terminal import safe


def render(footprint: Footprint) -> str:
    lines = [*map(_annotation, footprint.findings)]
    if footprint.reason:
        lines.append(remark("notice" if footprint.examined else "warning", footprint.reason))
    return "\n".join([*lines, *(remark("notice", text) for text in remarks(footprint))])


def remark(level: str, text: str) -> str:
    """An annotation on no line."""
    return f"::{level} title=forge::{_message(text)}"


def _annotation(finding: Finding) -> str:
    command = "error" if finding.level == "block" else "warning"
    title = _property(f"forge: {finding.rule}")
    body = _message(finding.message, finding.evidence, f"Next: {finding.next_step}")
    return f"::{command} file={_property(finding.path)},line={finding.line},title={title}::{body}"


def _message(*lines: str) -> str:
    return "%0A".join(safe(line).replace("%", "%25") for line in lines)


def _property(text: str) -> str:
    for character in "%\r\n:,":
        text = text.replace(character, f"%{ord(character):02X}")
    return safe(text)
