"""Each request is matched by itself, with the help of the context, a plan or a trace."""

import pytest

from forge_analyzers.task.task import read_task

BEFORE = {
    "paging.py": "def page_count(items, size):\n    return len(items) // size\n",
    "mailer.py": "def send_mail(server, body):\n    server.deliver(body, timeout=5)\n",
    "prices.py": "def gross(net):\n    return round(net * 1.19)\n",
    "README.md": "# Shop\n",
}
PAGING = {"paging.py": "def page_count(items, size):\n    return -(-len(items) // size)\n"}
MAILER = {
    "mailer.py": "def send_mail(server, body):\n    server.starttls()\n"
    "    server.deliver(body.encode(), timeout=30)\n"
}
PRICES = {"prices.py": "def gross(net):\n    cents = net * 119\n    return cents / 100\n"}
FIX = "Fix page_count dropping the last partial page"


@pytest.fixture
def judge(project):
    project.commit(BEFORE)

    def footprint(task, files, **more):
        project.write(files)
        return project.judge(task, **more)

    return footprint


def beyond(footprint):
    return {hunk.path for hunk in footprint.changes if hunk.scope == "beyond"}


def paths(footprint):
    return [request.paths for request in footprint.requests]


def test_each_request_has_its_own_files(judge):
    test = {"test_paging.py": "def test_rest():\n    assert page_count([1], 5) == 1\n"}
    footprint = judge(f"- {FIX}\n- send_mail should use TLS", PAGING | MAILER | test)
    assert footprint.verdict == "lean"
    assert paths(footprint) == [["paging.py", "test_paging.py"], ["mailer.py"]]


def test_a_request_that_nothing_serves_has_no_files(judge):
    assert paths(judge(f"- {FIX}\n- Translate the invoice to French", PAGING)) == [
        ["paging.py"],
        [],
    ]


def test_an_extra_serves_no_request(judge):
    assert paths(judge(FIX, PAGING | MAILER)) == [["paging.py"]]


def test_a_function_that_a_list_only_names_is_asked_for(judge):
    task = "small stuff: 1) page_count should round up 2) send_mail too slow 3) gross likewise"
    task = task.replace("gross", "`gross`")
    assert not beyond(judge(task, PAGING | MAILER | PRICES))


@pytest.mark.parametrize(
    "more",
    [
        " with minimal code changes",
        " and keep the linters quiet",
        ".\n\n" + "Customers wrote in about it again last week, and were not pleased. " * 40,
    ],
)
def test_neither_a_phrase_nor_length_switches_the_check_off(judge, more):
    assert beyond(judge(FIX + more, PAGING | MAILER)) == {"mailer.py"}


def test_a_task_that_matches_no_part_singles_none_out(judge):
    assert not beyond(judge("assorted tidying", PAGING | MAILER | PRICES))


def test_documents_are_within_a_task_that_asks_for_documents(judge):
    readme = {"README.md": "# Shop\n\nLong lists are shown twenty rows at a time.\n"}
    footprint = judge(f"{FIX}. Also update the docs.", PAGING | readme)
    assert (footprint.verdict, paths(footprint)) == ("lean", [["paging.py"], ["README.md"]])


def test_the_context_tells_which_code_is_meant(judge):
    task = "the last few orders never show up, can you look?"
    context = "`page_count` in paging.py divides by size and rounds down, so the last page is lost."
    assert judge(task, PAGING, context=context).verdict == "lean"
    assert beyond(judge(task, PAGING | MAILER, context=context)) == {"mailer.py"}


def test_a_task_that_only_points_needs_a_context(judge):
    assert judge("go ahead", PAGING).verdict == "unknown"
    assert judge("go ahead", PAGING, context="I will make page_count round up.").verdict == "lean"


def test_a_pasted_trace_points_at_code(judge):
    trace = 'Traceback (most recent call last):\n  File "/srv/prices.py", line 2\nOverflowError'
    footprint = judge(f"{FIX}\n\n```\n{trace}\n```", PAGING | MAILER | PRICES)
    assert beyond(footprint) == {"mailer.py"}


def test_a_source_file_that_a_plan_leaves_out_is_beyond(judge):
    plan = f"# Plan\n\n1. `paging.py`: {FIX}\n2. `prices.py`: keep the cents\n3. Run it all once"
    assert beyond(judge(plan, PAGING | MAILER | PRICES)) == {"mailer.py"}


def test_a_new_data_file_that_a_plan_leaves_out_is_beyond(judge):
    plan = f"# Plan\n\n1. `paging.py`: {FIX}\n2. `prices.py`: keep the cents\n3. Run it all once"
    footprint = judge(plan, PAGING | PRICES | {"limits.json": '{\n  "size": 10,\n  "net": 3\n}\n'})
    assert "limits.json" in beyond(footprint)


@pytest.mark.parametrize(
    "text",
    ['File "/app/cart.ts", line 12', "at total (src/cart.ts:12:5)", "src/cart.ts(12,5): error"],
)
def test_frames_are_read_in_each_tool_s_form(text):
    assert read_task(text).frames == [("cart.ts", 12)]


def test_a_function_that_the_context_names_is_not_off_task(judge):
    context = "page_count rounds down, and send_mail has to follow."
    assert not beyond(judge(FIX, PAGING | MAILER, context=context))


def test_a_type_that_a_request_names_is_asked_for(project):
    model = "class OrderRow:\n    id = Column(Integer)\n"
    project.commit(BEFORE | {"tables.py": model})
    project.write(PAGING | {"tables.py": f"{model}    memo = Column(Text)\n"})
    assert not beyond(project.judge(f"- {FIX}\n- Bring OrderRow up to date"))
