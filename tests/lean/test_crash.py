from forge_analyzers.lean.rules import format_churn


def test_a_rule_that_crashes_is_reported_and_the_others_still_speak(project, monkeypatch):
    monkeypatch.setattr(format_churn, "check", lambda parsed: {}["missing"])
    project.commit({"a.py": "def total():\n    return 1\n"})
    project.write({"a.py": "def total():\n    breakpoint()\n"})
    footprint = project.judge("Fix total")
    assert [finding.rule for finding in footprint.findings] == ["debug-leftover"]
    assert footprint.verdict == "unknown"
    assert "format-churn" in footprint.reason and "KeyError" in footprint.reason
