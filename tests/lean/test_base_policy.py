import json

import pytest

BLOCKING = '[rules]\ndebug-leftover = "block"\n'
LEFTOVER = {"app.py": "def f():\n    breakpoint()\n    return 1\n"}


@pytest.fixture(autouse=True)
def app(project):
    project.commit({"app.py": "def f():\n    return 1\n"})


@pytest.mark.parametrize(
    "loosened",
    ['[rules]\ndebug-leftover = "off"\n', BLOCKING.join(['ignore = ["*.py"]\n', ""]), None],
)
def test_a_change_cannot_loosen_its_own_policy(project, loosened):
    project.commit({".forge.toml": BLOCKING})
    project.write({".forge.toml": loosened, **LEFTOVER})
    done = project.forge("lean", "--json")
    assert done.returncode == 1
    assert "edits the policy in .forge.toml" in json.loads(done.stdout)["data"]["notes"][0]


def test_a_new_file_does_not_displace_the_policy_in_pyproject(project):
    project.commit({"pyproject.toml": BLOCKING.replace("[rules]", "[tool.forge.rules]")})
    project.write({".forge.toml": "", **LEFTOVER})
    assert project.forge("lean").returncode == 1


def test_the_working_tree_serves_where_the_base_has_no_policy(project):
    project.write({".forge.toml": BLOCKING, **LEFTOVER})
    done = project.forge("lean")
    assert done.returncode == 1
    assert "its base has no policy" in done.stdout


def test_the_change_that_mends_a_broken_policy_can_be_judged(project):
    project.commit({".forge.toml": "[rules\n"})
    project.write({".forge.toml": BLOCKING, **LEFTOVER})
    assert project.forge("lean").returncode == 1


def test_an_edit_elsewhere_in_pyproject_is_not_reported(project):
    policy = BLOCKING.replace("[rules]", "[tool.forge.rules]")
    project.commit({"pyproject.toml": policy})
    project.write({"pyproject.toml": f'[project]\nname = "x"\n{policy}'})
    assert project.data("lean")["notes"] == []


@pytest.mark.parametrize("selection", [[], ["--base", "main"], ["--range", "main..work"]])
def test_the_policy_is_the_one_at_the_targets_tip(project, selection):
    project.commit({".forge.toml": BLOCKING.replace("block", "off")})
    project.git("branch", "work")
    project.commit({".forge.toml": BLOCKING})
    project.git("switch", "-q", "work")
    project.commit(LEFTOVER)
    data = project.data("lean", *selection)
    assert [finding["level"] for finding in data["findings"]] == ["block"]
    assert data["notes"] == []


@pytest.mark.parametrize(
    "own",
    [
        {".forge.toml": 'ignore = ["*.py"]\n'},
        {"pyproject.toml": '[tool.forge.rules]\ndebug-leftover = "off"\n'},
        {".gitattributes": "*.py linguist-generated\n"},
        {".gitattributes": "*.py filter=lfs\n"},
        {"shop/.gitattributes": "* linguist-vendored\n"},
        {"shop/.gitattributes": "*.py binary\n"},
        {"shop/app.py": "# @generated\n" + LEFTOVER["app.py"]},
    ],
)
def test_a_pull_request_cannot_hide_its_files(project, own):
    project.git("switch", "-qc", "work")
    project.commit({"shop/app.py": LEFTOVER["app.py"]} | own)
    findings = project.data("lean", "--range", "main..work")["findings"]
    assert "debug-leftover" in [finding["rule"] for finding in findings]


@pytest.mark.parametrize("attribute", ["linguist-generated", "-diff"])
def test_the_targets_attributes_count_in_a_pull_request(project, attribute):
    project.git("branch", "work")
    project.commit({"shop/.gitattributes": f"app.py {attribute}\n"})
    project.git("switch", "-q", "work")
    project.commit({"shop/app.py": LEFTOVER["app.py"]})
    assert project.data("stats", "--range", "main..work")["reviewable"] == 0
