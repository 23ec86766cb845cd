import pytest

BEFORE = "def total(prices):\n    return sum(prices)\n"


def with_breakpoint(above="", beside=""):
    return BEFORE.replace("    return", f"{above}    breakpoint(){beside}\n    return")


@pytest.fixture
def lean(project):
    project.commit({"src/app.py": BEFORE})
    project.git("switch", "-qc", "work")
    return lambda: project.data("lean", "--select", "debug-leftover")


@pytest.mark.parametrize(
    "text",
    [
        with_breakpoint(beside="  # forge: allow debug-leftover -- it is a debugger"),
        with_breakpoint(above="    # forge: allow debug-leftover -- it is a debugger\n"),
    ],
)
def test_a_comment_waives_and_stays_in_sight(project, lean, text):
    project.write({"src/app.py": text})
    data = lean()
    assert data["findings"] == []
    assert [(w["rule"], w["reason"]) for w in data["waived"]] == [
        ("debug-leftover", "it is a debugger")
    ]
    assert "waived: it is a debugger" in project.forge("lean").stdout


@pytest.mark.parametrize(
    "text",
    [
        with_breakpoint(beside="  # forge: allow scratch-file -- another rule"),
        with_breakpoint(beside='; x = "forge: allow debug-leftover -- in a string"'),
        with_breakpoint(above="    x = 1  # forge: allow debug-leftover -- another line's\n"),
    ],
)
def test_other_comments_do_not(project, lean, text):
    project.write({"src/app.py": text})
    assert len(lean()["findings"]) == 1


def test_a_waiver_needs_a_reason(project, lean):
    project.write({"src/app.py": with_breakpoint(beside="  # forge: allow debug-leftover")})
    [finding] = lean()["findings"]
    assert "needs a reason" in finding["next_step"]


@pytest.mark.parametrize(
    ("where", "findings"),
    [("", 0), ("src", 0), ("src/app.py", 0), ("*.py", 0), ("sr", 1), ("lib/", 1)],
)
def test_a_trailer_on_the_branch_waives_its_path(project, lean, where, findings):
    message = f"Pause\n\nForge-Allow: debug-leftover {where} -- wanted"
    project.commit({"src/app.py": with_breakpoint()}, message)
    assert len(lean()["findings"]) == findings


def test_a_trailer_in_the_base_waives_nothing(project):
    project.commit({"app.py": BEFORE}, "Start\n\nForge-Allow: debug-leftover -- long ago")
    project.write({"app.py": with_breakpoint()})
    assert len(project.data("lean")["findings"]) == 1


@pytest.mark.parametrize("environment", [{}, {"FORGE_TASK": "Round the total"}])
def test_a_trailer_lets_a_blocked_commit_through(project, environment):
    project.commit({"app.py": BEFORE, ".forge.toml": '[rules]\ndebug-leftover = "block"\n'})
    project.forge("install")
    project.write({"app.py": with_breakpoint()})
    commit = ("git", "commit", "-am", "Round the total")
    assert project.run(*commit, env=environment).returncode == 1
    waiver = ("-m", "Forge-Allow: debug-leftover -- wanted")
    assert project.run(*commit, *waiver, env=environment).returncode == 0
