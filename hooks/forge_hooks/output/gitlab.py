"""Findings as a GitLab Code Quality report."""

import json
from collections import Counter
from hashlib import sha256

from forge_analyzers.lean.report import Footprint
from forge_hooks.output.terminal import safe


def render(footprint: Footprint) -> str:
    issues = []
    seen: Counter[str] = Counter()
    for finding in footprint.findings:
        # GitLab shows one issue for each fingerprint, and takes a changed one for a new issue.
        identity = repr((finding.rule, finding.path, finding.symbol))
        seen[identity] += 1
        words = f"{finding.message}: {finding.evidence}. Next: {finding.next_step}."
        severity = "blocker" if finding.level == "block" else "minor"
        issue = _issue(finding.rule, words, severity, f"{identity}{seen[identity]}")
        issues.append(issue | _location(finding.path, finding.line))
    if not footprint.examined:  # an empty report would read as a clean one
        words = f"The change was not examined: {footprint.reason}."
        issues.append(_issue("not-examined", words, "major", "") | _location(".gitlab-ci.yml", 1))
    return json.dumps(issues, indent=2)


def _issue(rule: str, words: str, severity: str, identity: str) -> dict[str, object]:
    return {
        "check_name": f"forge/{rule}",
        "description": safe(words),
        "severity": severity,
        "fingerprint": sha256(f"forge{identity}".encode()).hexdigest(),
    }


def _location(path: str, line: int) -> dict[str, object]:
    return {"location": {"path": path, "lines": {"begin": line}}}
