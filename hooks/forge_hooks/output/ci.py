"""Findings for a CI service: GitHub's annotations, GitLab's Code Quality report, and SARIF."""

import json
import os
import re
from collections import Counter
from hashlib import sha256
from urllib.parse import quote

from forge_analyzers import __version__
from forge_analyzers.base.config import RULES
from forge_analyzers.lean.report import Finding, Footprint
from forge_analyzers.lean.rules import manual
from forge_hooks.output.footprint import basis_label, remarks
from forge_hooks.output.terminal import safe

_MAX_DESCRIPTION = 1024  # GitHub's limit


def _claim(finding: Finding) -> str:
    return f"{finding.message} {basis_label(finding)}".rstrip()


def _in_full(finding: Finding) -> str:
    return f"{_claim(finding)}: {finding.evidence}. Next: {finding.next_step}."


def render_github(footprint: Footprint) -> str:
    lines = [*map(_annotation, footprint.findings)]
    if footprint.reason:
        lines.append(github_remark("notice" if footprint.examined else "warning", footprint.reason))
    return "\n".join([*lines, *(github_remark("notice", text) for text in remarks(footprint))])


def github_remark(level: str, text: str) -> str:
    """An annotation on no line."""
    return f"::{level} title=forge::{_github_message(text)}"


def _annotation(finding: Finding) -> str:
    command = "error" if finding.level == "block" else "warning"
    title = _github_property(f"forge: {finding.rule}")
    body = _github_message(_claim(finding), finding.evidence, f"Next: {finding.next_step}")
    place = f"file={_github_property(finding.path)},line={finding.line}"
    return f"::{command} {place},title={title}::{body}"


def _github_message(*lines: str) -> str:
    return "%0A".join(safe(line).replace("%", "%25") for line in lines)


def _github_property(text: str) -> str:
    return safe(re.sub(r"[%\r\n:,]", lambda found: quote(found[0]), text))


def _gitlab(footprint: Footprint) -> str:
    issues = []
    seen: Counter[str] = Counter()
    for finding in footprint.findings:
        # GitLab shows one issue for each fingerprint, and takes a changed one for a new issue.
        identity = repr((finding.rule, finding.path, finding.symbol))
        seen[identity] += 1
        severity = "blocker" if finding.level == "block" else "minor"
        identity, place = f"{identity}{seen[identity]}", (finding.path, finding.line)
        issues.append(_issue(finding.rule, _in_full(finding), severity, identity, *place))
    if not footprint.examined:  # an empty report would read as a clean one
        words = f"The change was not examined: {footprint.reason}."
        issues.append(_issue("not-examined", words, "major", "", ".gitlab-ci.yml", 1))
    return json.dumps(issues, indent=2)


def _issue(rule: str, words: str, severity: str, identity: str, path: str, line: int) -> object:
    return {
        "check_name": f"forge/{rule}",
        "description": safe(words),
        "severity": severity,
        "fingerprint": sha256(f"forge{identity}".encode()).hexdigest(),
        "location": {"path": path, "lines": {"begin": line}},
    }


def _sarif(footprint: Footprint) -> str:
    said = [text for text in (footprint.reason, *remarks(footprint)) if text]
    notes = [{"level": "note", "message": _sarif_text(text)} for text in said]
    driver = {"name": "forge", "version": __version__, "rules": [*map(_sarif_rule, RULES)]}
    invocation = {"executionSuccessful": footprint.examined, "toolExecutionNotifications": notes}
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": [_sarif_result(finding) for finding in footprint.findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_rule(name: str) -> object:
    text = manual(name)
    return {
        "id": name,
        "shortDescription": {"text": text.partition("\n")[0]},
        "fullDescription": {"text": text.partition("\n\n#")[0][:_MAX_DESCRIPTION]},
        "help": {"text": text, "markdown": text},
    }


def _sarif_result(finding: Finding) -> dict[str, object]:
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(finding.path))},
        "region": {"startLine": finding.line, "endLine": finding.line},
    }
    return {
        "ruleId": finding.rule,
        "level": "error" if finding.level == "block" else "warning",
        "message": _sarif_text(_in_full(finding)),
        "locations": [{"physicalLocation": location}],
    }


def _sarif_text(text: str) -> dict[str, str]:
    """In a SARIF message `[a](b)` is a link, unless its brackets are escaped."""
    return {"text": safe(text).replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}


FORMATS = {"github": render_github, "gitlab": _gitlab, "sarif": _sarif}
