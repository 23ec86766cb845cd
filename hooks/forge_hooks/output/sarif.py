"""Findings as SARIF 2.1.0, for code scanning."""

import json
import os
from urllib.parse import quote

from forge_analyzers import __version__
from forge_analyzers.base.config import RULES
from forge_analyzers.lean.report import Finding, Footprint
from forge_analyzers.lean.rules import manual
from forge_hooks.output.footprint import remarks
from forge_hooks.output.terminal import safe

_MAX_DESCRIPTION = 1024  # GitHub's limit


def render(footprint: Footprint) -> str:
    said = [text for text in (footprint.reason, *remarks(footprint)) if text]
    run = {
        "tool": {
            "driver": {"name": "forge", "version": __version__, "rules": [*map(_rule, RULES)]}
        },
        "invocations": [
            {
                "executionSuccessful": footprint.examined,
                "toolExecutionNotifications": [
                    {"level": "note", "message": _text(t)} for t in said
                ],
            }
        ],
        "results": [_result(finding) for finding in footprint.findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(name: str) -> dict[str, object]:
    text = manual(name)
    return {
        "id": name,
        "shortDescription": {"text": text.partition("\n")[0]},
        "fullDescription": {"text": text.partition("\n\n#")[0][:_MAX_DESCRIPTION]},
        "help": {"text": text, "markdown": text},
    }


def _result(finding: Finding) -> dict[str, object]:
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(finding.path))},
        "region": {"startLine": finding.line, "endLine": finding.line},
    }
    return {
        "ruleId": finding.rule,
        "level": "error" if finding.level == "block" else "warning",
        "message": _text(f"{finding.message}: {finding.evidence}. Next: {finding.next_step}."),
        "locations": [{"physicalLocation": location}],
    }


def _text(text: str) -> dict[str, str]:
    """In a SARIF message `[a](b)` is a link, unless its brackets are escaped."""
    return {"text": safe(text).replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}
