"""What the README shows is what happens."""

import re
from pathlib import Path

import pytest

from forge_hooks.cli.commands import COMMANDS

CHECKOUT = Path(__file__).parent.parent
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
README = PAGES[0].read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


def test_the_example_is_the_demos_output(project):
    def without_commit(text):
        return re.sub(r"from \w{7} ", "", text)

    assert without_commit(blocks("text")[0]) in without_commit(project.forge("demo").stdout)


def test_each_command_runs(fees):
    fees.mend()
    for line in blocks("sh")[1].splitlines():
        done = fees.run("sh", "-c", line)
        assert (done.returncode, bool(done.stdout), done.stderr) == (0, True, ""), line
    assert fees.data("doctor")["healthy"]


def test_the_walkthrough_shows_what_happens(project_at, tmp_path):
    page = (CHECKOUT / "docs/walkthrough.md").read_text(encoding="utf-8")
    steps = re.findall(r"(?s)```sh\n(.*?)```(?:\s+```text\n(.*?)```)?", page)
    script = "echo END-OF-STEP\n".join(commands for commands, _ in steps)
    done = project_at(tmp_path).run("sh", "-ec", f"exec 2>&1\n{script}")
    assert done.returncode == 0, done.stdout
    for (commands, shown), output in zip(steps, done.stdout.split("END-OF-STEP"), strict=True):
        assert [line for line in shown.splitlines() if line not in output] == [], commands + output


def test_ci_runs_the_readmes_test_command(project_at):
    [extract] = re.findall(r"(?m)^tests=\$\((.*)\)$", (CHECKOUT / ".ci/run").read_text())
    found = project_at(CHECKOUT).run("sh", "-c", extract).stdout
    assert found.splitlines() == blocks("sh")[0].splitlines()[1:]


def test_forges_own_pre_commit_configuration_reaches_forge(fees, monkeypatch, tmp_path):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "store"))
    fees.commit({".pre-commit-config.yaml": (CHECKOUT / ".pre-commit-config.yaml").read_bytes()})
    fees.run("pre-commit", "install")
    fees.edit("breakpoint()")
    assert "debug-leftover" in fees.run("git", "commit", "-am", "Fix the fee").stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
        slugs = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
        assert not anchor or anchor in slugs, f"{path}#{anchor}"


def test_every_page_is_listed_and_every_command_is_described():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README] == []
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in COMMANDS if f"forge {name}" not in manual] == []


def test_every_error_code_is_described():
    sources = [*CHECKOUT.glob("analyzers/**/*.py"), *CHECKOUT.glob("hooks/**/*.py")]
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    names = set(re.findall(r'ForgeError\(\s*"([a-z-]+)"', code))
    page = (CHECKOUT / "docs/json.md").read_text(encoding="utf-8")
    assert names and [name for name in names if f"`{name}`" not in page] == []
