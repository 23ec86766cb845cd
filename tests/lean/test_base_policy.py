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
