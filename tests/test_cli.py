"""Exit codes, errors and the JSON envelope, through the installed command."""

import json
import os
import subprocess
import sys

import pytest

from forge_hooks.cli.commands import COMMANDS, parser_for

PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"


@pytest.mark.parametrize(
    ("arguments", "code", "named"),
    [
        (["laen"], "usage", "did you mean 'lean'?"),
        (["lean", "fix x", "--nonsense"], "usage", "--nonsense"),
        (["lean", "--select", "scratch"], "usage", "unknown rule 'scratch'"),
        (["stats", "--staged", "--range", "a..b"], "usage", "--staged"),
        (["stats", "--base", "a", "--range", "a..b"], "usage", "leave out --base"),
        (["lean", "--patch", "-", "--task-file", "-"], "usage", "only one thing"),
        (["stats", "--base", "nowhere"], "bad-revision", "'nowhere'"),
        (["stats", "--base", ""], "bad-revision", "unknown revision"),
        (["stats", "--base=--output=x"], "bad-revision", "'--output=x'"),
        (["stats", "--range", "main"], "bad-revision", "write A..B"),
        (["stats", "--range", "main..no\x1b\nwhere"], "bad-revision", "unknown revision"),
        (["stats", "--patch", "absent"], "bad-input", "absent"),
        (["stats", "--patch", "a.py"], "bad-patch", "no unified diff"),
    ],
)
def test_bad_input_is_one_line_or_one_object_and_exit_2(project, arguments, code, named):
    project.commit({"a.py": "x = 1\n"})
    done = project.forge(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert named in done.stderr and done.stderr.removesuffix("\n").isprintable()
    done = project.forge(*arguments, "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["schema"], answer["error"]["code"]) == (2, 1, code)


def test_outside_a_repository_only_a_patch_can_be_read(project_at, tmp_path):
    folder = project_at(tmp_path)
    done = folder.forge("stats")
    assert done.returncode == 2 and "not in a git working tree" in done.stderr
    assert folder.data("stats", "--patch", "-", stdin=PATCH)["added"] == 1


def test_without_git(project):
    done = project.run(sys.executable, "-m", "forge_hooks", "stats", env={"PATH": "nowhere"})
    assert done.returncode == 2 and "is git installed" in done.stderr


def test_a_bad_configuration_stops_the_command(project):
    project.write({".forge.toml": "colour = 1"})
    assert json.loads(project.forge("stats", "--json").stdout)["error"]["code"] == "bad-config"


def test_every_command_has_help_inside_the_envelope(project):
    assert project.data("run", "--help")["help"].startswith("usage: forge run")
    assert all(
        parser_for(name).format_help().startswith(f"usage: forge {name}") for name in COMMANDS
    )


@pytest.mark.parametrize(
    ("level", "options", "exit_code", "findings"),
    [
        ("warn", [], 0, 1),
        ("warn", ["--fail-at", "warn"], 1, 1),
        ("block", [], 1, 1),
        ("block", ["--ignore", "debug-leftover"], 0, 0),
        ("block", ["--select", "large-diff,scratch-file"], 0, 0),
        ("off", ["--fail-at", "warn"], 0, 0),
        ("off", ["--select", "debug-leftover"], 0, 1),
    ],
)
def test_only_a_rule_at_the_failing_level_gives_exit_1(
    project, level, options, exit_code, findings
):
    project.commit({".forge.toml": f"rules.debug-leftover = '{level}'", "a.py": "x = 1\n"})
    project.write({"a.py": "x = 1\nbreakpoint()\n"})
    done = project.forge("lean", "--json", *options)
    assert done.returncode == exit_code
    assert len(json.loads(done.stdout)["data"]["findings"]) == findings


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe differently")
def test_a_closed_pipe_is_no_error(project):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        ["forge", "stats"], cwd=project.root, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_demo_finds_the_extras_and_leaves_the_users_repository_alone(project, tmp_path):
    project.commit({"a.py": "x = 1\n"})
    project.write({"../xdg/git/ignore": "*.py\n", "../settings": "[commit]\ngpgSign = true\n"})
    index = project.root / ".git/index"
    before = (index.read_bytes(), project.git("rev-parse", "HEAD"))
    env = {
        "GIT_DIR": str(project.root / ".git"),
        "GIT_INDEX_FILE": str(index),
        "GIT_CONFIG_GLOBAL": str(tmp_path / "settings"),
        "XDG_CONFIG_HOME": str(tmp_path / "xdg"),
        "GITHUB_BASE_REF": "release",
    }
    footprint = project.data("demo", env=env)
    assert {"swallowed-error", "scratch-file"} <= {f["rule"] for f in footprint["findings"]}
    assert {hunk["scope"] for hunk in footprint["changes"]} >= {"asked", "beyond"}
    assert (index.read_bytes(), project.git("rev-parse", "HEAD")) == before


def test_a_finding_at_the_end_of_a_2_mb_change(project):
    project.commit({"z.py": "x = 1\n"})
    project.write({"big.txt": ("word " * 20 + "\n") * 21_000, "z.py": "x = 1\nbreakpoint()\n"})
    findings = project.data("lean")["findings"]
    assert [(f["rule"], f["path"], f["line"]) for f in findings] == [("debug-leftover", "z.py", 2)]
