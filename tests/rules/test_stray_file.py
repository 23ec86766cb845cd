import pytest

TASK = "Round the cart total to cents"
CART = "import json\n\n\ndef total(cart):\n    return sum(cart)\n"
FIX = {"shop/cart.py": CART.replace("sum(cart)", "round(sum(cart), 2)")}
BASE = {
    "shop/cart.py": CART,
    "shop/main.py": "from shop import cart\n\nSTATE = 'state.json'\n",
    "scripts/seed.py": "x = 1\n",
    "posts/first.md": "Hello\n",
    "bash_completions.md": "Hello\n",
    "Makefile": "ship:\n\t./ship.sh\n",
    "CLAUDE.md": "Be brief.\n",
    ".claude/settings.json": "{}\n",
    ".claude/settings.local.json": "{}\n",
}
CODE = "def export(rows):\n    return list(rows)\n"
PICTURE = b"\x89PNG\0\0"

LOCAL = {
    ".claude/settings.local.json": '{"allow": []}\n',
    "web/CLAUDE.local.md": "x\n",
    ".aider.chat.history.md": "x\n",
    ".aider.tags.cache.v4/cache.db": b"\0",
    ".idea/workspace.xml": "<a/>\n",
    "shop/.DS_Store": b"\0",
    ".env": "KEY=1\n",
}
BESIDE_THE_WORK = {
    ".claude/settings.json": '{"allow": []}\n',
    "AGENTS.md": "Be kind.\n",
    ".cursor/rules/style.mdc": "Be kind.\n",
    ".mcp.json": "{}\n",
    ".vscode/settings.json": "{}\n",
    "sandbox-setup.sh": "service postgresql start\n",
    "shop/screenshot.png": PICTURE,
    "api_response.json": '{"a": 1}\n',
    "dumps/users.csv": "a,b\n",
}
QUIET = {
    "instructions kept up to date": (TASK, {"CLAUDE.md": "Be briefer.\n"}),
    "asked for": (f"{TASK}, and update the claude settings", {".claude/settings.json": "[]\n"}),
    "its tool is named": (f"{TASK} and add the MCP server", {".mcp.json": "{}\n"}),
    "forge's own hooks": (TASK, {".claude/settings.json": '["git-forge hook claude"]\n'}),
    "taken out": (TASK, {".claude/settings.local.json": None}),
    "a page about agents": (TASK, {"docs/agents.md": "x\n"}),
    "a sample of the environment": (TASK, {".env.example": "KEY=\n"}),
    "imported": (TASK, {"shop/exporter.py": CODE, "shop/main.py": "import exporter\n"}),
    "data that code names": (TASK, {"state.json": "{}\n"}),
    "named by an old file": (TASK, {"ship.sh": "echo 1\n"}),
    "named loosely by the task": (f"{TASK} and start an exporter", {"shop/exporter.py": CODE}),
    "in a new folder that is named": (f"{TASK}; see `background/`", {"background/a.md": "x\n"}),
    "found by a framework": (TASK, {"shop/migrations/0002_a.py": CODE, "public/a.png": PICTURE}),
    "found by a runner": (TASK, {"tests/test_a.py": CODE, "tests/a.csv": "a\n"}),
    "found by CI": (TASK, {".github/workflows/a.yml": "on: push\n"}),
    "as its folder's others": (TASK, {"scripts/purge.py": CODE, "posts/second.md": "x\n"}),
    "as a namesake at the root": (TASK, {"fish_completions.md": "x\n"}),
    "some tool's settings": (TASK, {"renovate.json": "{}\n", "fly.toml": "a = 1\n"}),
    "a usual document": (TASK, {"CONTRIBUTING.md": "x\n", "LICENSE": "x\n"}),
    "a document, which is only listed": (TASK, {"ideas.md": "x\n"}),
    "a task that matches nothing": ("Redondea los importes", {"shop/exporter.py": CODE}),
    "a task that points elsewhere": ("fix issues 6 and 7", {"ideas.md": "x\n", "AGENTS.md": "x\n"}),
    "no task": (None, {"shop/exporter.py": CODE, "AGENTS.md": "x\n"}),
}


@pytest.mark.parametrize(("path", "content"), LOCAL.items(), ids=LOCAL)
def test_local_files_need_no_task(findings, path, content):
    [finding] = findings("stray-file", None, BASE, {path: content})
    assert finding.path == path
    assert "delete" not in finding.next_step


@pytest.mark.parametrize(("path", "content"), BESIDE_THE_WORK.items(), ids=BESIDE_THE_WORK)
def test_a_file_beside_the_work_is_one_finding_and_beyond(project, path, content):
    project.commit(BASE)
    project.write(FIX | {path: content})
    footprint = project.judge(TASK)
    assert [(f.rule, f.path) for f in footprint.findings] == [("stray-file", path)]
    assert {hunk.path for hunk in footprint.changes if hunk.scope == "beyond"} == {path}


@pytest.mark.parametrize(("task", "after"), QUIET.values(), ids=QUIET)
def test_stays_quiet(findings, task, after):
    assert findings("stray-file", task, BASE, FIX | after) == []


@pytest.mark.parametrize("path", ["AGENTS.md", "sandbox-setup.sh"])
def test_a_file_that_is_the_whole_change_is_its_point(findings, path):
    assert findings("stray-file", TASK, BASE, {path: "echo 1\n"}) == []


def test_code_that_reads_the_environment_does_not_excuse_it(findings):
    after = {".env": "KEY=1\n", "shop/main.py": "load('.env')\n"}
    assert [finding.path for finding in findings("stray-file", None, BASE, after)] == [".env"]


def test_to_name_an_old_folder_asks_for_no_file_in_it(findings):
    after = FIX | {"shop/ideas.csv": "x\n"}
    assert len(findings("stray-file", f"{TASK} in shop/", BASE, after)) == 1
