"""When the scope model speaks, and when the task gives it no right to."""

import pytest

BEFORE = {
    "paging.py": "def page_count(items, size):\n    return len(items) // size\n",
    "mailer.py": "def send_mail(server, body):\n    server.deliver(body, timeout=5)\n",
}
PAGING = {"paging.py": "def page_count(items, size):\n    return -(-len(items) // size)\n"}
MAILER = {
    "mailer.py": "def send_mail(server, body):\n    server.starttls()\n"
    "    server.deliver(body.encode(), timeout=30)\n"
}
FIX = "Fix page_count dropping the last partial page"
NARRATION = "Reading it now. The first point is that page_count drops the last partial page."
GUIDE = "# Seating\n\n" + "Guests sit by the window and the stove.\n" * 30


def off_task(footprint):
    return [found.path for found in footprint.findings if found.rule == "off-task-change"]


@pytest.mark.parametrize(
    "task",
    [
        "address the pr feedback",
        "fix ticket SHOP-41",
        "/deliver last-page",
        "go ahead",
        "follow plan.md",
    ],
)
def test_narration_does_not_stand_in_for_what_the_task_points_at(project, task):
    project.commit(BEFORE)
    project.write(PAGING | MAILER)
    footprint = project.judge(task, NARRATION)
    assert (footprint.verdict, footprint.findings) == ("unknown", [])
    assert "cannot see" in footprint.reason


def test_a_fact_is_still_found_where_the_task_points_elsewhere(project):
    project.commit(BEFORE)
    project.write({"paging.py": PAGING["paging.py"] + "    breakpoint()\n"})
    [finding] = project.judge("address the review comments").findings
    assert (finding.rule, finding.basis) == ("debug-leftover", "fact")


@pytest.mark.parametrize(
    ("steps", "expected"), [(FIX, ["mailer.py"]), (f"- {FIX}\n- Use TLS in send_mail", [])]
)
def test_a_plan_file_that_the_task_names_is_part_of_it(project, steps, expected):
    project.commit(BEFORE | {"plans/next.md": f"{steps}\n"})
    project.write(PAGING | MAILER)
    footprint = project.judge("implement plans/next.md")
    assert off_task(footprint) == expected
    assert footprint.verdict == ("over" if expected else "lean")


def test_editing_the_plan_approves_nothing(project):
    project.commit(BEFORE | {"plan.md": f"{FIX}. Only touch paging.py.\n"})
    project.write(PAGING | MAILER | {"plan.md": f"{FIX}, and use TLS in send_mail.\n"})
    assert "outside-stated-scope" in {f.rule for f in project.judge("Follow plan.md").findings}


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        (FIX, ["docs/seating.md"]),
        (f"{FIX}, and delete the old docs", []),
        (f"{FIX}. The seating page is out of date", []),
    ],
)
def test_a_deleted_document_needs_a_reason(project, task, expected):
    project.commit(BEFORE | {"docs/seating.md": GUIDE})
    project.write(PAGING | {"docs/seating.md": None})
    assert off_task(project.judge(task)) == expected


def test_a_shared_filler_word_is_never_given_as_a_reason(project):
    project.commit(BEFORE | {"docs/seating.md": "# Seating\n"})
    commented = {"paging.py": PAGING["paging.py"].replace("size)\n", "size)  # and the rest\n")}
    project.write(commented | {"docs/seating.md": GUIDE})
    [page] = [hunk for hunk in project.judge(FIX).changes if hunk.path == "docs/seating.md"]
    assert "page_count" not in page.why or page.scope == "beyond"


def test_one_edit_in_several_files_is_one_finding(project):
    names = ("mail", "fax", "post")
    senders = {f"{name}.py": BEFORE["mailer.py"].replace("mail", name) for name in names}
    project.commit(BEFORE | senders)
    project.write(PAGING | {f"{n}.py": MAILER["mailer.py"].replace("mail", n) for n in names})
    footprint = project.judge(FIX)
    assert [finding.basis for finding in footprint.findings] == ["guess"]
    assert {hunk.path for hunk in footprint.changes if hunk.scope == "beyond"} == set(senders)
