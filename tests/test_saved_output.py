"""What forge printed, saved into the project, is no part of the next change."""

import json
import subprocess

import pytest

TASK = "Round the total"
FORMS = [("lean", "--format", form) for form in ("text", "markdown", "github", "sarif")]
FORMS += [("lean", "--json"), ("review",), ("review", "--format", "markdown")]


@pytest.fixture
def worked(project, monkeypatch):
    monkeypatch.setenv("FORGE_TASK", TASK)
    project.commit({"cart.py": "def total(x):\n    return x\n"})
    project.write({"cart.py": "def total(x):\n    return round(x)\n", "repro.py": "print(1)\n"})
    return project


def paths(project, *options):
    return {entry["path"] for entry in project.data("lean", *options)["stats"]["paths"]}


def test_in_any_format_under_any_name(worked):
    saved = {f"out/{n}.txt": worked.forge(*form).stdout.encode() for n, form in enumerate(FORMS)}
    sarif, coloured = saved["out/3.txt"], worked.forge("lean", env={"FORCE_COLOR": "1"}).stdout
    saved["coloured"] = coloured.encode()
    saved["compact.log"] = json.dumps(json.loads(sarif), separators=(",", ":")).encode()
    saved["pretty"] = json.dumps(json.loads(saved["out/4.txt"]), indent=2).encode()
    saved["size"] = worked.forge("stats").stdout.encode()
    worked.write(saved | {"powershell.sarif": sarif.decode().encode("utf-16")})
    assert paths(worked) == {"cart.py", "repro.py"}
    worked.git("add", "cart.py", *saved)
    assert paths(worked, "--staged") == {"cart.py"}


def test_the_file_that_it_is_printing_to(worked):
    with (worked.root / "verdict").open("wb") as file:
        subprocess.run(["forge", "lean"], cwd=worked.root, stdout=file, check=True)
    assert "2 files" in (worked.root / "verdict").read_text(encoding="utf-8")


def test_a_committed_report_that_is_made_again(worked):
    worked.write({"forge.sarif": worked.forge("lean", "--format", "sarif").stdout.encode()})
    worked.commit()
    worked.write({"forge.sarif": worked.forge("lean", "--format", "sarif").stdout.encode()})
    assert paths(worked) == set()


def test_look_alikes_are_a_part_of_the_change(worked):
    sarif = worked.forge("lean", "--format", "sarif").stdout
    files = {
        "other.sarif": sarif.replace('"name": "forge"', '"name": "eslint"').encode(),
        "ci.yml": "## forge review\n\nsteps: []\n",
        "table.py": '{"schema": 1, "data": 2}\n',
        "__init__.py": "",
    }
    worked.write(files)
    assert paths(worked) == {"cart.py", "repro.py", *files}
