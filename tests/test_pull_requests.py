"""The GitHub Action, against a stand-in for the API on loopback, and the recipe for GitLab."""

import json
import re
import shlex
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from forge_analyzers.base.config import RULES

CHECKOUT = Path(__file__).parent.parent
WORKFLOW, GITLAB_JOB = re.findall(r"(?s)```yaml\n(.*?)```", (CHECKOUT / "docs/ci.md").read_text())
ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
TASK = "Cap the overdue fine at 10 dollars"
FINES = "RATE = 25\n\n\ndef overdue_fine(days):\n    return days * RATE\n"
CAPPED = FINES.replace("days * RATE", "min(days * RATE, 1000)")
EXTRA = "\n\ndef export_csv(rows):\n    lines = [','.join(row) for row in rows]\n    return lines\n"
BOT = {"login": "github-actions[bot]", "type": "Bot"}


class Api(BaseHTTPRequestHandler):
    def answer(self):
        hub, url = self.server, urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        route = f"{self.command} {url.path.removeprefix('/repos/team/library')}"
        status, body = 200, None
        if self.headers["Authorization"] != "Bearer token":
            status = 401
        elif route == "GET /user" or (hub.is_fork and re.match("(POST|PATCH) /issues", route)):
            status = 403
        elif route == "POST /graphql":
            own = {"repository": {"nameWithOwner": "team/library"}}
            nodes = [number and own | {"number": number} for number in hub.linked]
            pull = {"closingIssuesReferences": {"nodes": nodes}}
            body = {"data": {"repository": {"pullRequest": pull}}}
            body |= {"errors": [{"message": "Forbidden"}]} if None in nodes else {}
        elif route == "GET /issues/7/comments":
            page = int(parse_qs(url.query)["page"][0])
            body = hub.comments[(page - 1) * 100 : page * 100]
        elif route == "POST /issues/7/comments":
            hub.comments.append({"id": len(hub.comments), "user": BOT} | sent)
        elif route.startswith("PATCH /issues/comments/"):
            hub.comments[int(route.rpartition("/")[2])] |= sent
        else:
            issues = {f"GET /issues/{number}": hub.issue for number in (3, 13, 23, 33)}
            body = {"GET /pulls/7": hub.pull, **issues}.get(route)
            status = 200 if body else 404
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def origin(project):
    """`merge` joins the branch `work` with a `main` that has moved on, and shifted its lines."""
    project.fork = project.commit({"fines.py": FINES})
    project.git("checkout", "-qb", "work")
    project.head = project.commit({"fines.py": CAPPED + EXTRA}, TASK)
    project.git("checkout", "-q", "main")
    project.base = project.commit({"fines.py": f"import os\n{FINES}", "b.py": "breakpoint()\n"})
    project.git("checkout", "-qb", "merge")
    project.git("merge", "-q", "--no-edit", "work")
    return project


@pytest.fixture
def hub(origin, project_at, tmp_path):
    server = HTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    server.is_fork, server.linked, server.comments = False, [], []
    server.issue = {"title": TASK, "body": None}
    server.pull = {"number": 7, "state": "open", "title": TASK, "body": None}
    server.pull |= {"head": {"sha": origin.head}, "base": {"sha": origin.base, "ref": "main"}}
    origin.git("clone", "-q", "--depth=1", origin.root.as_uri(), tmp_path / "runner")
    runner, address = project_at(tmp_path / "runner"), f"http://127.0.0.1:{server.server_port}"
    (tmp_path / "forge").symlink_to(sys.prefix)

    def run(event=None, **inputs):
        """The Action's last step, as its file has it."""
        (tmp_path / "event.json").write_text(json.dumps(event or {"pull_request": server.pull}))
        env = {"GITHUB_API_URL": address, "GITHUB_SERVER_URL": address, "no_proxy": "127.0.0.1"}
        env |= {"GITHUB_GRAPHQL_URL": f"{address}/graphql", "GITHUB_REPOSITORY": "team/library"}
        env |= {"GITHUB_EVENT_PATH": "../event.json", "GITHUB_STEP_SUMMARY": "../summary.md"}
        env |= {"GITHUB_ACTION_PATH": str(CHECKOUT), "RUNNER_TEMP": str(tmp_path)}
        step = ACTION["runs"]["steps"][-1]
        for variable, expression in step["env"].items():
            if variable == "PYTHON":
                env[variable] = sys.executable
                continue
            name = re.fullmatch(r"\$\{\{ inputs\.(.+) }}", expression)[1]
            default = "token" if name == "token" else ACTION["inputs"][name]["default"]
            env[variable] = inputs.get(name.replace("-", "_"), default)
        done = runner.run("bash", "-ec", step["run"], env=env)
        assert done.stderr == ""
        return done

    server.run, server.runner = run, runner
    yield server
    server.shutdown()
    server.server_close()


def marks(done):
    return re.findall(r"(?m)^::warning file=(.*?),line=(\d+)", done.stdout)


def test_a_shallow_merge_checkout_gets_marks_on_the_heads_lines_and_one_comment(hub):
    forged = {"user": {"login": "visitor", "type": "User"}, "body": "<!-- forge lean -->\nMine"}
    hub.comments += [forged | {"id": number} for number in range(100)]
    done = hub.run()
    assert (done.returncode, marks(done)) == (0, [("fines.py", "8")])
    assert "export" in hub.comments[100]["body"] and "disclosed" not in done.stdout
    hub.pull["title"] += ", and add export_csv to export rows as CSV"
    assert marks(hub.run()) == []
    assert len(hub.comments) == 101 and "forge lean: lean" in hub.comments[100]["body"]
    assert hub.comments[0]["body"] == forged["body"]


@pytest.mark.parametrize(
    ("body", "linked", "is_disclosed"),
    [
        ("Fixes #3\n\nAlso add export_csv, to export rows as CSV.", [], True),
        ("Also add export_csv, to export rows as CSV.", [3], True),
        ("Also add export_csv, to export rows as CSV.", [None, 3], True),
        ("## Related issues\r\n- **Fixes** #3", [], False),
        ("Closes team/library#3. Address the review comments.", [], False),
    ],
)
def test_the_issue_is_the_task_and_the_description_excuses_nothing(hub, body, linked, is_disclosed):
    hub.pull |= {"title": "Improve fines", "body": body}
    hub.linked = linked
    done = hub.run(fail_at="warn")
    assert (done.returncode, marks(done)) == (1, [("fines.py", "8")])
    [comment] = hub.comments
    assert "the task is issue 3" in comment["body"]
    assert ("disclosed" in comment["body"]) == is_disclosed


def test_a_fork_gets_the_summary_and_an_unreadable_issue_is_named(hub, tmp_path):
    hub.is_fork, hub.pull["body"] = True, "Fixes #4"
    done = hub.run()
    assert (done.returncode, hub.comments) == (0, []) and "not in a comment" in done.stdout
    summary = (tmp_path / "summary.md").read_text()
    assert "export" in summary and "issue 4 could not be read" in summary


def test_closing_words_in_code_or_a_comment_link_nothing(hub):
    forms = ["`@`", "``a ` @``", "```\n@\n```", "~~~\n@\n~~~", "    @", "<!--\n\n@\n-->"]
    forms += ["a <!-- @ -->", "a <code>@</code>", "<pre>@</pre>", "Fixes `a` #3", "```\n@"]
    hub.pull["body"] = "\n\n".join(["Fixes #13", *forms]).replace("@", "Fixes #3")
    hub.run()
    assert "the task is issue 13:" in hub.comments[0]["body"]


def test_long_issues_are_cut_short(hub):
    hub.issue["body"] = hub.pull["body"] = "The fine is too high.\n" * 2978
    hub.linked = [3, 13, 23, 33]
    assert hub.run().returncode == 0
    assert "characters of each issue were read" in hub.comments[0]["body"]


def test_a_reviewer_judges_without_the_token_and_its_failure_approves_nothing(hub):
    extra = {"path": "fines.py", "start": 8, "end": 10, "why": "nobody asked for an export"}
    answer = json.dumps({"beyond": [extra], "undone": [], "untrue": []})
    script = 'test -z "$INPUT_TOKEN" && grep -q "$0" && echo "$1"'
    done = hub.run(reviewer=shlex.join(["sh", "-c", script, TASK, answer]), fail_at="warn")
    assert done.returncode == 1 and "judged by sh" in done.stdout
    assert extra["why"] in hub.comments[0]["body"]
    assert hub.run(reviewer="no-such-model", fail_at="block").returncode == 2
    assert "not installed" in hub.comments[0]["body"]


def test_a_merge_queue_passes(hub):
    assert hub.run({"merge_group": {}}, fail_at="warn").returncode == 0


def test_the_policy_is_the_targets_though_a_tag_has_its_name(hub, origin):
    origin.git("checkout", "-q", "main")
    origin.commit({".forge.toml": "".join(f'rules.{rule} = "block"\n' for rule in RULES)})
    hub.runner.git("tag", "origin/main")
    assert hub.run().returncode == 1


def test_a_title_stays_text(hub):
    hub.pull["title"] += ' $(touch ran) "@team <b>[a](b) #1 ::error::x'
    done = hub.run()
    assert not (hub.runner.root / "ran").exists() and "\n::error" not in done.stdout
    assert not re.search(r"@team|[^\\]<b>|[^\\]\[a|[^\\&]#1", hub.comments[0]["body"])


def test_no_comment_for_a_lean_change_an_outdated_run_or_when_turned_off(hub):
    hub.run(comment="false")
    old_event = {"pull_request": dict(hub.pull)}
    hub.pull["head"] = {"sha": "0" * 40}
    assert marks(hub.run(old_event))
    hub.pull = old_event["pull_request"] | {"title": f"{TASK}, and add export_csv for CSV rows"}
    assert marks(hub.run(old_event)) == [] and hub.comments == []


def test_a_long_branch_that_merged_its_target_is_not_charged_for_it(hub, origin):
    origin.git("checkout", "-q", "merge")
    head = origin.git("rev-parse", "HEAD")
    for _ in range(55):
        head = origin.git("commit-tree", "-p", head, "-m", "More", "HEAD^{tree}")
    origin.git("branch", "-f", "work", head)
    hub.pull |= {"head": {"sha": head}, "base": {"sha": origin.fork, "ref": "main"}}
    assert marks(hub.run()) == [("fines.py", "9")]


def test_a_change_that_cannot_be_fetched_fails_only_with_fail_at(hub):
    hub.runner.git("remote", "set-url", "origin", "../gone")
    assert [hub.run(fail_at=level).returncode for level in ("", "block")] == [0, 2]
    assert "could not be fetched" in hub.comments[0]["body"]


def test_a_wrong_input_or_event_is_one_error(hub):
    for done in (hub.run(fail_at="always"), hub.run({"ref": "main"})):
        assert done.returncode == 2 and done.stdout.startswith("::error title=forge::")


def test_actionlint_accepts_the_workflow_and_the_action(project):
    shutil.which("actionlint") or pytest.skip("needs actionlint")
    workflow = WORKFLOW.replace("OWNER/REPOSITORY@REF", "./\n        with: {fail-at: warn}")
    project.write({".github/workflows/forge.yml": workflow})
    shutil.copy(CHECKOUT / "action.yml", project.root)
    # actionlint reads the steps of a workflow only, so they are lent to one.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    lent = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    project.write({".github/workflows/steps.yml": yaml.safe_dump(lent)})
    done = project.run("actionlint")
    assert (done.returncode, done.stdout) == (0, "")
    assert not any("${{" in step.get("run", "") for step in job["steps"])


@pytest.mark.parametrize("checked_out", ["merge", "work"])
def test_the_gitlab_recipe_reports_the_source_branchs_own_lines(origin, checked_out):
    origin.git("checkout", "-q", "--detach", checked_out)
    is_merged = checked_out == "merge"
    origin.git("remote", "add", "origin", ".")
    env = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": origin.fork, "CI_MERGE_REQUEST_TITLE": TASK}
    env["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"] = origin.head * is_merged
    env["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = origin.base * is_merged
    env["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] = "main"
    job = yaml.safe_load(GITLAB_JOB)["forge"]
    assert origin.run("sh", "-ec", "\n".join(job["script"][1:]), env=env).returncode == 0
    [issue] = json.loads((origin.root / job["artifacts"]["reports"]["codequality"]).read_text())
    assert issue["location"] == {"path": "fines.py", "lines": {"begin": 8}}
    assert {"description", "check_name", "fingerprint", "severity"} <= issue.keys()
    assert origin.data("stats", env=env)["files"] == 1, "nor without --range, nor the report"


def test_the_gitlab_recipe_gives_the_target_branch_an_empty_report(project):
    job = yaml.safe_load(GITLAB_JOB)["forge-baseline"]
    project.run("sh", "-c", *job["script"])
    assert json.loads((project.root / job["artifacts"]["reports"]["codequality"]).read_text()) == []


def test_a_shallow_clone_passes_no_strict_check(hub):
    def lean(*options):
        return hub.runner.forge("lean", TASK, *options, env={"GITHUB_BASE_REF": "main"})

    lenient, strict = lean("--format", "github"), lean("--format", "gitlab", "--fail-at", "warn")
    assert (lenient.returncode, lenient.stdout[:9]) == (0, "::warning")
    assert strict.returncode == 2 and "shallow" in json.loads(strict.stdout)[0]["description"]
