TASK = "Fix page_count dropping the last partial page"
PAGING = '''\
def page_count(items, size):
    """The number of pages, rounded down."""
    return len(items) // size


def banner(title):
    """Show a heading above all of it."""
    if not title:
        raise ValueError("a banner has to have some title")
    return title.upper()
'''
TESTS = """\
def test_banner_is_loud():
    assert banner("a") == "A"


def test_banner_wants_a_title():
    assert raises(ValueError, banner, "")
"""
FIXED = PAGING.replace("len(items) // size", "-(-len(items) // size)").replace("down", "up")
REWORDED = FIXED.replace("Show a", "Display a").replace("has to have", "must have")


def beyond(project, task, files):
    project.commit({"paging.py": PAGING, "test_paging.py": TESTS})
    project.write(files)
    return {hunk.symbol for hunk in project.judge(task).changes if hunk.scope == "beyond"}


def test_prose_that_is_reworded_in_passing_is_beyond(project):
    assert beyond(project, TASK, {"paging.py": REWORDED}) == {"banner"}


def test_one_mended_comment_is_a_courtesy(project):
    assert beyond(project, TASK, {"paging.py": FIXED.replace("Show a", "Show the")}) == set()


def test_an_unrelated_test_that_is_dropped_is_beyond(project):
    files = {"paging.py": FIXED, "test_paging.py": TESTS.partition("\n\n\n")[2]}
    assert beyond(project, TASK, files) == {"test_banner_is_loud"}


def test_a_clean_up_may_reword_in_passing(project):
    assert beyond(project, "Minor clean-ups around page_count", {"paging.py": REWORDED}) == set()


def test_a_raised_version_goes_with_any_change(project):
    project.commit({"paging.py": PAGING, "VERSION": "1.8.1\n"})
    project.write({"paging.py": FIXED, "VERSION": "1.8.2\n"})
    assert project.judge(TASK).verdict == "lean"


def test_style_classes_are_not_reworded_prose(project):
    cards = 'def {0}():\n    return "flex items-center gap-2 md:px-4 {1}"\n\n\n'
    before, after = (cards.format("top", size) + cards.format("end", size) for size in "ab")
    project.commit({"cards.py": before})
    project.write({"cards.py": after + "def gutter():\n    return top() + end()\n"})
    assert project.judge("Fix the gutter on phones").verdict != "over"


def test_a_signature_that_grows_for_the_requested_call_is_needed(project):
    client = "def fetch(url):\n    return opener.open(url)\n"
    store = "def load_orders(url):\n    rows = fetch(url)\n    return rows\n"
    project.commit({"client.py": client, "store.py": store})
    after = store.replace("fetch(url)", "fetch(url, Deadline(5))")
    project.write({"client.py": client.replace("url)", "url, init)"), "store.py": after})
    assert project.judge("Give load_orders a deadline").verdict == "lean"


def test_a_few_reworded_lines_are_no_finding_in_a_large_change(project):
    pages = "".join(f"    size += len(items[{number}])\n" for number in range(500))
    large = REWORDED.replace("    return -(", pages + "    return -(")
    assert beyond(project, TASK, {"paging.py": large}) == set()
