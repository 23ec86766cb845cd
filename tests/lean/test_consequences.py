"""The edits that stay within the task, however much the scope model doubts them."""

import pytest

from forge_analyzers.base.config import Policy
from forge_analyzers.git.diff import read_worktree
from forge_analyzers.git.history import head_base
from forge_analyzers.git.repo import open_repo
from forge_analyzers.lean.files import load_files
from forge_analyzers.lean.scope.assess import link_graph
from forge_analyzers.lean.scope.corrections import corrected
from forge_analyzers.lean.segments import cut_segments
from forge_analyzers.lean.stats import measure
from forge_analyzers.task.task import read_task

WORK = {"a.ts": ("function run() {\n  slow()\n}\n", "function run() {\n  quick()\n}\n")}


@pytest.fixture
def strays(project):
    """Whether the last hunk is still a stray, once it is doubted. Files are (before, after)."""

    def ask(task, files):
        project.commit({path: before for path, (before, _) in files.items()})
        project.write({path: after for path, (_, after) in files.items()})
        repo = open_repo(str(project.root))
        change = read_worktree(repo, head_base(repo))
        segments = cut_segments(load_files(repo, change, measure(repo, change, Policy()))[0])
        return bool(corrected(link_graph(read_task(task), segments), [[len(segments) - 1]], set()))

    return ask


def in_function(before, after):
    return tuple(f"function later() {{\n  {line}\n}}\n" for line in (before, after))


@pytest.mark.parametrize(
    ("task", "before", "after", "expected"),
    [
        ("run quicker, on 0.38.0", "need('0.37.0')", "need('0.38.0')", False),
        ("run quicker; it still says 3.0.0", "show('3.0.0')", "show(release)", False),
        ("run quicker, and allow 300s, not 120s", "wait(120_000)", "wait(300_000)", False),
        ("run quicker, and retry 5 times", "retry(3)", "retry(5)", False),
        ("run quicker, with 5 workers", "retry(3)", "retry(5)", True),
        ("run quicker and retry less, see #5", "retry(9)", "retry(5)", True),
        ("run quicker\n5. retry less", "retry(9)", "retry(5)", True),
        ("run quicker", "need('0.37.0')", "need('0.38.0')", True),
    ],
)
def test_a_number_that_the_task_states(strays, task, before, after, expected):
    assert strays(task, {**WORK, "z.ts": in_function(before, after)}) == expected


@pytest.mark.parametrize(("size", "expected"), [(4, False), (8, True)])
def test_the_same_exchange_of_numbers(strays, size, expected):
    files = {"a.ts": in_function("keys(3)", "keys(4)"), "z.ts": ("n = 3\n", f"n = {size}\n")}
    assert strays("add a key", files) == expected


@pytest.mark.parametrize(("name", "expected"), [("SCHEMA_VERSION", False), ("NODE_VERSION", True)])
def test_a_raised_version(strays, name, expected):
    constant = tuple(f"export const {name} = {number}\n" for number in (17, 18))
    assert strays("run quicker", {**WORK, "z.ts": constant}) == expected


@pytest.mark.parametrize(
    ("name", "manifest", "expected"),
    [("vendorHash", "go.mod", False), ("apiKey", "go.mod", True), ("vendorHash", "main.go", True)],
)
def test_a_checksum_of_the_dependencies(strays, name, manifest, expected):
    files = {
        manifest: ("// one\n", "// two\n"),
        "z.nix": tuple(f'{name} = "{letter * 40}=";\n' for letter in "ab"),
    }
    assert strays("bump the packages", files) == expected


VIEW = "function view() {{\n  return <a>{{{} (\n    <b/>\n  {}}}\n  </a>\n}}\n"


@pytest.mark.parametrize(("closing", "expected"), [(") : null", False), (") : other()", True)])
def test_the_end_of_a_requested_edit(strays, closing, expected):
    files = {"a.tsx": (VIEW.format("step &&", ")"), VIEW.format("step ?", closing))}
    assert strays("show it only in that step", files) == expected


@pytest.mark.parametrize(("field", "expected"), [("api_key", False), ("base_url", True)])
def test_a_user_of_a_field_that_gets_another_type(strays, field, expected):
    files = {
        "a.rs": tuple(f"struct Config {{\n    api_key: {t},\n}}\n" for t in ("String", "Secret")),
        "z.rs": tuple(f"fn main() {{\n    send(c.{field}.{m}());\n}}\n" for m in ("clone", "get")),
    }
    assert strays("keep credentials secret", files) == expected


@pytest.mark.parametrize(
    ("user", "expected"),
    [
        (in_function("send()", "simulate()"), False),
        (in_function("send()", "post()"), True),
        (("\n", "\nfunction report() { simulate() }\n"), True),
    ],
)
def test_existing_code_that_uses_a_new_definition(strays, user, expected):
    files = {"a.ts": ("\n", "\nfunction simulate() {}\n"), "z.ts": user}
    assert strays("add a dry mode", files) == expected


PAGE = "def page(request):\n    values = {}\n    pause()\n    return render('z.html', values)\n"


@pytest.mark.parametrize(("shown", "expected"), [("toc", False), ("banner", True)])
def test_a_template_that_shows_what_its_view_now_gives(strays, shown, expected):
    files = {
        "a.py": (PAGE.format("{}"), PAGE.format("{'toc': 1}")),
        "z.html": ("<p></p>\n", f"<p>{{{{ {shown} }}}}</p>\n"),
    }
    assert strays("list the sections", files) == expected


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("run quicker, and just say 'open in new tab'", False),
        ('run quicker, and drop "Having trouble viewing?"', False),
        ("run quicker, and keep 'in new tab'", True),
        ("run quicker, it's open in new tab that's slow", True),
    ],
)
def test_a_text_that_the_task_quotes(strays, task, expected):
    page = tuple(f"<a>\n{text}Open in new tab\n</a>\n" for text in ("Having trouble viewing? ", ""))
    assert strays(task, {**WORK, "z.html": page}) == expected


@pytest.mark.parametrize(
    ("task", "expected"), [("close help on Q", False), ("test that help closes on Q", True)]
)
def test_the_only_code_beside_tests(strays, task, expected):
    files = {
        "a.test.ts": ("\n", "\nit('closes help on Q', () => { press('Q') })\n"),
        "z.ts": in_function("on(q)", "on(q, Q)"),
    }
    assert strays(task, files) == expected
