import json
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from forge_analyzers.base import journal as module
from forge_analyzers.base.journal import Journal

WRITER = """
import sys
from forge_analyzers.base.journal import Journal
for number in range(10):
    Journal(sys.argv[1]).append("run", "s", {"id": f"{sys.argv[2]} {number}"})
"""


def test_many_writers_lose_nothing_and_share_no_number(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path]
    writers = [subprocess.Popen([*command, str(number)]) for number in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert [record["seq"] for record in Journal(str(tmp_path)).read()] == [*range(80, 0, -1)]


@pytest.mark.parametrize(
    "damage", [b'{"schema":1,"kind":"ru', b"\0\0\xff", b"[]\n", b'{"schema":"x"}\n']
)
def test_a_torn_write_costs_only_its_own_record(tmp_path, damage):
    journal = Journal(str(tmp_path))
    journal.append("run", "s", {"id": "a"})
    with open(journal.path, "ab") as file:
        file.write(damage)
    journal.append("run", "s", {"id": "b"})
    assert [(record["id"], record["seq"]) for record in journal.read()] == [("b", 2), ("a", 1)]


def test_it_stays_bounded_and_runs_do_not_push_out_the_task(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 20_000)
    journal = Journal(str(tmp_path))
    journal.append("task", "s", {"id": "task"})
    for number in range(200):
        journal.append("run", "s", {"id": number, "padding": "x" * 300})
    assert Path(journal.path).stat().st_size <= 20_000
    assert (next(journal.read("task"))["id"], next(journal.read())["seq"]) == ("task", 201)


def test_a_newer_journal_is_refused_and_left_whole(fees):
    path = fees.root / ".git/forge/journal.jsonl"
    path.parent.mkdir()
    path.write_text(content := '{"schema": 2, "anything": true}\n')
    for command in (("loop",), ("gate",), ("task", "Fix it")):
        done = fees.forge(*command)
        assert (done.returncode, "upgrade forge" in done.stderr) == (2, True)
    done = fees.pytest()
    assert (done.returncode, "not recorded" in done.stderr) == (1, True)
    assert fees.data("lean", "Fix fee")["verdict"] == "empty"
    assert path.read_text() == content


def test_a_command_still_runs_where_nothing_can_be_written(fees):
    (fees.root / ".git/forge").write_text("in the way")
    fees.mend()
    done = fees.pytest()
    assert (done.returncode, "2 passed" in done.stdout, "not recorded" in done.stderr) == (
        0,
        True,
        True,
    )


def test_no_secret_and_no_log_is_kept(fees):
    token, plain = "ghp_" + "a1B2" * 9, "correct-horse-battery"
    noise = "print('noise ' * 9999)"
    message = f"{token} postgres://app:hunter2xyz@db/x {plain}"
    mark = f"import pytest\n@pytest.mark.parametrize('key', [{plain!r}])"
    test = f"{mark}\ndef test_it(key):\n    {noise}\n    raise OSError({message!r})\n"
    fees.commit({"test_fees.py": test})
    fees.forge("task", f"Rotate {token} and {plain}", env={"DEPLOY_TOKEN": plain})
    fees.forge("run", "--", "pytest", "-o", f"password={token}", env={"DEPLOY_TOKEN": plain})
    kept = (fees.root / ".git/forge/journal.jsonl").read_bytes()
    assert b"OSError" in kept and len(kept) < 3000
    kept += b"".join(
        zlib.decompress(p.read_bytes()) for p in fees.root.glob(".git/forge/results/*")
    )
    assert not [secret for secret in (token, "hunter2xyz", plain) if secret.encode() in kept]


def test_a_journal_of_format_1_opens_whole(project):
    """The file is as forge wrote it, and stays so: a later format has to read it."""
    project.commit({"a.py": "x = 1\n"})
    stored = Path(__file__).with_name("journal-1.jsonl").read_text()
    (project.root / ".git/forge").mkdir()
    (project.root / ".git/forge/journal.jsonl").write_text(stored)
    assert len([*Journal(str(project.root / ".git")).read()]) == len(stored.splitlines())
    assert project.data("calibrate")["estimates"]["rows"] == [{"estimate": 10, "actual": 2}]
    first = next(json.loads(line) for line in stored.splitlines() if '"kind":"run"' in line)
    gate = project.data("gate", "--candidate", first["id"], "--allow-unverified")
    assert gate["failures"] == [{"path": "test_fees.py", "name": "test_fee"}]
