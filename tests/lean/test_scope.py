"""The scope model, on small changes whose right answer is plain."""

import pytest

PAGING = """\
def page_count(items, size):
    return len(items) // size


def page(items, number, size):
    start = (number - 1) * size
    return items[start : start + size]
"""
MAILER = """\
import smtplib


def send_mail(host, sender, recipient, body):
    with smtplib.SMTP(host) as server:
        server.sendmail(sender, [recipient], body)
"""
VIEW = """\
from paging import page_count


def footer(rows):
    return f"{page_count(rows, 20)} in all"
"""
TASK = "Fix page_count dropping the last partial page"
FIX = {"paging.py": PAGING.replace("len(items) // size", "(len(items) + size - 1) // size")}
RETRIES = MAILER.replace(
    "        server.sendmail(sender, [recipient], body)\n",
    """\
        for attempt in range(3):
            try:
                return server.sendmail(sender, [recipient], body)
            except smtplib.SMTPServerDisconnected:
                server.connect(host)
""",
)
SECURED = MAILER.replace("        server.send", "        server.starttls()\n        server.send")


@pytest.fixture
def judge(project):
    project.commit({"paging.py": PAGING, "mailer.py": MAILER, "view.py": VIEW})

    def scopes(task, files):
        project.write(files)
        footprint = project.judge(task)
        return footprint, {hunk.path: hunk.scope for hunk in footprint.changes}

    return scopes


def test_a_focused_fix_is_lean(judge):
    footprint, scopes = judge(TASK, FIX)
    assert (footprint.verdict, footprint.findings, scopes) == ("lean", [], {"paging.py": "asked"})


def test_an_unrelated_edit_is_beyond_and_says_why(judge):
    footprint, scopes = judge(TASK, FIX | {"mailer.py": SECURED})
    assert scopes == {"paging.py": "asked", "mailer.py": "beyond"}
    [finding] = footprint.findings
    assert (finding.rule, finding.symbol) == ("off-task-change", "send_mail")
    assert "page_count" in finding.evidence


def test_the_task_decides_which_part_is_the_extra(judge):
    _, scopes = judge("Retry send_mail when the server disconnects", FIX | {"mailer.py": RETRIES})
    assert scopes == {"paging.py": "beyond", "mailer.py": "asked"}


def test_a_task_may_ask_for_both(judge):
    task = f"{TASK}, and retry send_mail when the server disconnects"
    assert judge(task, FIX | {"mailer.py": RETRIES})[0].verdict == "lean"


def test_tests_changelog_and_lock_file_are_needed(judge):
    test = "from paging import page_count\n\ndef test_rest():\n    assert page_count([1], 5) == 1\n"
    support = {
        "tests/test_paging.py": test,
        "CHANGES.md": "- Count the last page.\n",
        "uv.lock": "1",
    }
    _, scopes = judge(TASK, FIX | support)
    assert scopes == {"paging.py": "asked"} | dict.fromkeys(support, "needed")


def test_a_caller_of_a_changed_signature_is_within_the_task(judge):
    files = {
        "paging.py": PAGING.replace("page_count(items, size)", "page_count(items, *, size)"),
        "view.py": VIEW.replace("rows, 20", "rows, size=20"),
    }
    assert judge("Make size keyword-only in paging", files)[0].verdict == "lean"


def test_a_change_about_something_else_is_not_called_lean(judge):
    footprint, _ = judge(TASK, {"mailer.py": SECURED})
    assert footprint.verdict == "unknown"
    assert "matches the task" in footprint.reason


def test_a_signature_that_grows_for_the_requested_call_is_needed(project):
    client = "def fetch(url):\n    return opener.open(url)\n"
    store = "def load_orders(url):\n    rows = fetch(url)\n    return rows\n"
    project.commit({"client.py": client, "store.py": store})
    after = store.replace("fetch(url)", "fetch(url, Deadline(5))")
    project.write({"client.py": client.replace("url)", "url, init)"), "store.py": after})
    assert project.judge("Give load_orders a deadline").verdict == "lean"
