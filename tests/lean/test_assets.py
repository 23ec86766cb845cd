"""Styles, templates and translations go with the code that uses them."""

import pytest

VIEW = "def basket(request):\n    return render(request)\n"
TASK = "Show the coupon in the basket"
ASSETS = [
    (
        "site.css",
        "body {\n  margin: 0;\n}\n",
        ".pill-x {\n  color: teal;\n  gap: 4px;\n}\n",
        "pill-x",
    ),
    ("locales/de.yml", "hello: Hallo\n", "saved_so_far: Bisher gespart\n", "saved_so_far"),
    ("templates/_strip.html", "<hr>\n", "<p>{{ amount }} off</p>\n", "_strip.html"),
]


def judged(project, path, before, added, handle):
    project.commit({"views.py": VIEW, path: before})
    view = VIEW.replace("render(request)", f'render(request, "{handle}", coupon=request.coupon)')
    project.write({"views.py": view, path: before + added})
    return project.judge(f"- {TASK}\n- Speed up the search")


@pytest.mark.parametrize(("path", "before", "added", "handle"), ASSETS)
def test_an_asset_serves_the_request_of_its_user(project, path, before, added, handle):
    footprint = judged(project, path, before, added, handle)
    assert footprint.verdict == "lean"
    assert footprint.requests[0].paths == sorted([path, "views.py"])


def test_a_style_that_the_change_does_not_use_serves_no_request(project):
    footprint = judged(project, *ASSETS[0][:3], "other-name")
    assert footprint.requests[0].paths == ["views.py"]


def test_tests_move_with_their_code(project):
    code = "def slug(text):\n    return text.lower()\n"
    test = "def test_lower():\n    assert run('A') == 'a'\n"
    project.commit({"slugs.py": code, "tests/test_slugs.py": test})
    for path in ("slugs.py", "tests/test_slugs.py"):
        project.git("rm", "-q", path)
    project.write(
        {"text/slugs.py": code, "tests/text/test_slugs.py": test + "    assert run('') == ''\n"}
    )
    assert project.judge("Move slug into the text package").verdict == "lean"
