import json
from pathlib import Path

import pytest

from forge_analyzers.base.config import RULES
from forge_analyzers.lean.rules import manual

HOSTILE = "é a,b:100%[x](y)<img>@all\x1b[31m.py"


@pytest.fixture
def lean(project):
    project.commit({HOSTILE: "def f():\n    return 1\n"})
    project.write({HOSTILE: "def f():\n    breakpoint()\n    return 1\n"})
    return lambda form: project.forge("lean", "--format", form).stdout


def test_sarif_points_at_an_added_line_of_a_listed_rule(lean):
    [run] = json.loads(lean("sarif"))["runs"]
    [result] = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"].startswith("%C3%A9%20a%2Cb%3A100%25%5Bx")
    assert (result["level"], place["region"]["startLine"]) == ("warning", 2)
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert result["ruleId"] in rules
    assert all(0 < len(rule["fullDescription"]["text"]) <= 1024 for rule in rules.values())


def test_an_annotation_is_one_line_with_its_properties_escaped(lean):
    line = lean("github").splitlines()[0]
    assert line.startswith("::warning file=é a%2Cb%3A100%25[x](y)<img>@all\\x1b[31m.py,line=2,")


def test_markdown_neither_links_embeds_nor_mentions(lean):
    text = lean("markdown")
    assert "**debug-leftover**" in text
    assert not any(live in text for live in ("[x](y)", "<img>", "@all", "\x1b"))


def test_json_and_a_format_conflict(project):
    assert project.forge("lean", "--json", "--format", "sarif").returncode == 2


def test_explain_needs_no_repository_and_suggests_a_name(project):
    said = project.forge("lean", "--explain", "large-diff", cwd="..").stdout
    assert manual("large-diff").partition("\n")[2] in said and "It rests on a guess" in said
    assert "did you mean 'large-diff'" in project.forge("lean", "--explain", "large_diff").stderr


def test_the_rule_reference_is_current():
    page = (Path(__file__).parent.parent / "docs/rules.md").read_text(encoding="utf-8")
    rows = [f"| `{rule}` | {manual(rule).splitlines()[0]} | {RULES[rule]} |" for rule in RULES]
    assert [line for line in page.splitlines() if line.startswith("| `")] == rows


@pytest.mark.parametrize("form", ["text", "markdown", "github", "gitlab", "sarif"])
def test_only_a_guess_says_that_it_is_one(project, form):
    def report(rule):
        return project.forge("lean", "Fix `f`", "--select", rule, "--format", form).stdout

    project.commit({"app.py": "def f():\n    return 1\n", "requirements.txt": "flask\n"})
    project.write({"app.py": "def f():\n    breakpoint()\n", "requirements.txt": "flask\nrich\n"})
    assert "(a guess)" in report("new-dependency")
    assert "breakpoint()" in (fact := report("debug-leftover")) and "(a guess)" not in fact
