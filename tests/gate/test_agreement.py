"""Every way to ask whether the work is done gives the gate's answer, with its reasons."""

import json

import pytest

from forge_analyzers import api

PROFILE = '[profiles.unit]\ncommand = ["pytest", "-v", "{}"]\n'
SKIPPED = "import pytest\nfrom fees import tip\n@pytest.mark.skip\ndef test_fee(): pass\n"
SKIPPED += "def test_tip():\n    assert tip(200) == 20\n"
# What the work does after a failing run, what the last run is narrowed to, and the answer.
STORIES = {
    "mended": ("6", {}, ".", "pass"),
    "still failing": ("2", {}, ".", "fail"),
    "skipped": ("2", {"test_fees.py": SKIPPED}, ".", "undecided"),
}


@pytest.mark.parametrize("story", STORIES)
def test_all_agree(fees, story):
    body, files, target, verdict = STORIES[story]
    fees.commit({".forge.toml": PROFILE.format(target)})
    fees.forge("task", "Make the fee three percent"), fees.pytest()
    fees.edit(f"amount * {body} // 200"), fees.write(files)
    drive = fees.data("drive", "--act", "true", "--verify", "unit", "--max-iterations", "1")

    gate = fees.data("gate")
    answer = {"verdict": verdict, "reasons": gate["reasons"]}
    assert gate["verdict"] == verdict and bool(gate["reasons"]) is (verdict != "pass")
    assert drive["gate"] == answer == fees.data("review")["gate"]
    assert api.gate(folder=str(fees.root))[:2] == tuple(answer.values())

    stop = {"session_id": "one", "cwd": str(fees.root), "hook_event_name": "Stop"}
    stopped = fees.forge("hook", "claude", stdin=json.dumps(stop)).stdout
    line = f"refs/heads/main {fees.commit()} refs/heads/main {'0' * 40}\n"
    pushed = fees.forge("hook", "push-gate", stdin=line)
    closed = fees.data("task", "--close")
    assert (closed["gate"], closed["outcome"] == "done") == (answer, verdict == "pass")
    assert pushed.returncode == int(verdict != "pass")
    assert (f"The gate says {verdict}" in stopped) is (verdict != "pass")
    for reason in gate["reasons"]:
        # At a stop, the rule that finds the same edit is named beside its place.
        assert reason in stopped.replace("` weakened-test)", "`)") and reason in closed["reason"]
        assert reason in " ".join(pushed.stderr.split())
