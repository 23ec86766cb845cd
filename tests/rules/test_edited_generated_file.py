import pytest

CLIENT = "# Code generated from api.yaml. DO NOT EDIT.\nlimit = 10\n"
BEFORE = {"client.py": CLIENT, "api.yaml": "limit: 10\n", "app.py": "x = 1\n", "gen.py": "x = 1\n"}


@pytest.mark.parametrize(
    ("task", "also", "found"),
    [
        ("make the limit 50", {}, 1),
        ("make the limit 50", {"app.py": "x = 2\n", "README.md": "50\n"}, 1),
        ("make the limit 50", {"api.yaml": "limit: 50\n"}, 0),
        ("make the limit 50", {"gen.py": "x = 5\n"}, 0),
        ("regenerate the client", {}, 0),
    ],
)
def test_only_without_its_source(findings, task, also, found):
    after = {"client.py": CLIENT.replace("10", "50")} | also
    assert len(findings("edited-generated-file", task, BEFORE, after)) == found
