"""`forge tests --learn`, with real runs."""

import shutil

import pytest

from forge_analyzers import api

SHOP = """
    import functools

    RATE = 3

    class Cart:
        def fee(self):
            return RATE

        def tip(self):
            return 1

        def total(self, how):
            return getattr(self, how)()

    def currency():
        return "EUR"

    @functools.cache
    def sign():
        return currency()

    def default():
        return 0

    DEFAULT = default()

    def unused():
        return Cart()
"""
TESTS = """
    import unittest
    from shop import DEFAULT, Cart, default, sign

    class TestCart(unittest.TestCase):
        def test_fee(self):
            assert Cart().total("fee") == 3

        def test_tip(self):
            assert Cart().total("tip") == 1

        def test_sign(self):
            assert sign() == "EUR"

        def test_sign_again(self):
            assert sign() == "EUR"

        def test_default(self):
            assert default() == 0

        def test_what_was_loaded(self):
            assert DEFAULT == 0
"""


def edit(project, old, new, path="shop.py"):
    file = project.root / path
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def selected(project):
    tests = api.tests(base="HEAD", folder=str(project.root)).tests
    return {(test.name or test.path).rpartition("::")[2]: test.why for test in tests}


def learn(project, **options):
    done = project.forge("tests", "--learn", **options)
    assert "forge: recorded" in done.stderr, done.stdout + done.stderr
    return done


@pytest.fixture
def shop(project):
    project.commit({"shop.py": SHOP, "test_shop.py": TESTS, ".gitignore": "__pycache__\nenv\n"})
    return project


@pytest.mark.parametrize("way", ["unittest", "xdist", "3.12"])
def test_an_edit_inside_a_body_selects_the_tests_that_entered_it(shop, way):
    env = {}
    if way == "xdist":
        shop.commit({"pytest.ini": "[pytest]\naddopts = -n 2\n"})
    elif way == "3.12":
        if not shutil.which("python3.12"):
            pytest.skip("Python 3.12 is not installed")
        shop.run("python3.12", "-m", "venv", "--without-pip", "env")
        env = {"VIRTUAL_ENV": str(shop.root / "env")}
    edit(shop, "return 1", "return 2")
    assert "test_fee" in selected(shop)
    shop.git("checkout", ".")
    assert learn(shop, env=env).returncode == 0

    edit(shop, "return 1", "return 2")
    [(name, why)] = selected(shop).items()
    assert name == "test_tip" and why.startswith("seen to enter Cart.tip, on 20")
    for old, new, breaks in [
        ('return "EUR"', 'return "GBP"', {"test_sign", "test_sign_again"}),
        ("return 0", "return 9", {"test_default", "test_what_was_loaded"}),
        ("RATE = 3", "RATE = 4", {"test_fee"}),
    ]:
        shop.git("checkout", "."), edit(shop, old, new)
        assert breaks <= selected(shop).keys()
    assert "test_tip" not in selected(shop), "a constant is followed to the functions that read it"


def test_what_is_new_or_changed_since_is_selected_by_reading(shop):
    learn(shop)
    edit(shop, "def tip(self)", "def tip(self, more)")
    assert "test_fee" in selected(shop), "a signature is no body"
    shop.git("checkout", "."), edit(shop, "return Cart()", "return None")
    assert selected(shop), "code that no test entered is not said to affect none"

    shop.git("checkout", "."), edit(shop, "return RATE", "return RATE * self.tip()")
    shop.commit(
        {"test_new.py": "from shop import Cart\ndef test_new():\n    assert Cart().tip()\n"}
    )
    edit(shop, "return 1", "return 2")
    assert selected(shop).keys() == {"test_tip", "test_fee", "test_new"}


def test_a_run_keeps_the_record_fresh(shop):
    learn(shop)
    edit(shop, "return RATE", "return RATE * self.tip()")
    assert shop.forge("tests", "--run", "--base", "HEAD").returncode == 0
    shop.commit(), edit(shop, "return 1", "return 2")
    assert selected(shop)["test_fee"].startswith("seen to enter Cart.tip")


def test_what_tests_share_or_hide_counts_for_them(shop):
    conftest = "import pytest, shop\n@pytest.fixture(scope='session')\n"
    conftest += "def tip():\n    return shop.Cart().tip()\n"
    more = """
        import os, subprocess, sys
        from shop import Cart
        def test_one(tip): assert tip == 1
        def test_two(tip): assert tip == 1
        def test_fails_early(): assert 0 and Cart().tip()
        def test_child():
            assert "FORGE_LEARN_ROOT" not in os.environ and "PYTEST_PLUGINS" not in os.environ
            subprocess.run([sys.executable, "-c", "import shop; shop.Cart().tip()"], check=True)
    """
    shop.commit({"conftest.py": conftest, "test_more.py": more})
    done = learn(shop)
    assert done.returncode == 1 and "1 failed, 9 passed" in done.stdout
    edit(shop, "return 1", "return 2")
    expected = {"test_tip", "test_one", "test_two", "test_fails_early", "test_child"}
    assert selected(shop).keys() == expected


@pytest.mark.parametrize(
    "getter",
    [
        "def get(self):\n  if self.n is None: self.n = count()\n  return self.n",
        "def get(self):\n  if self.n is None: self.fill()\n  return self.n",
        "def get(self):\n  if 0 not in self.by: self.by[0] = count()\n  return self.by[0]",
        "def get(self):\n  if not hasattr(self, 'k'): v = count(); self.k = v\n  return self.k",
        "def get(self): return self.m\n @functools.cached_property\n def m(self): return count()",
    ],
)
def test_a_value_that_an_earlier_test_worked_out(project, getter):
    code = "import functools\ndef count():\n return 5\nclass B:\n n = None\n by = {}\n"
    code += f" def fill(self): self.n = count()\n {getter}\nMAIN = B()\n"
    tests = "from shop import MAIN\ndef test_a(): assert MAIN.get()\ndef test_b(): MAIN.get()\n"
    project.commit({"shop.py": code, "test_shop.py": tests, ".gitignore": "__pycache__\n"})
    learn(project), edit(project, "5", "6")
    assert selected(project).keys() == {"test_a", "test_b"}


@pytest.mark.parametrize(
    ("since", "stays"),
    [({"README.md": "Hi"}, False), ({"data/how.csv": "tip"}, True), ({"conftest.py": ""}, True)],
)
def test_what_the_recorder_cannot_see_has_changed(shop, since, stays):
    learn(shop), shop.commit(since), edit(shop, "return 1", "return 2")
    assert ("test_fee" in selected(shop)) == stays


def test_the_projects_own_sitecustomize_still_runs(shop):
    check = "import builtins, unittest\nclass T(unittest.TestCase):\n"
    check += "    def test_it(self):\n        assert builtins.OURS\n"
    own = "import builtins\nbuiltins.OURS = 1\n"
    shop.commit({"site/sitecustomize.py": own, "test_site.py": check})
    assert learn(shop, env={"PYTHONPATH": str(shop.root / "site")}).returncode == 0


def test_a_damaged_record_is_as_none(shop):
    learn(shop)
    record = shop.root / ".git/forge/cache/learned"
    record.write_bytes(record.read_bytes()[:-9])
    edit(shop, "return 1", "return 2")
    assert "test_fee" in selected(shop)


def test_what_cannot_be_learned_is_explained(shop):
    shop.write({"test_z.py": TESTS + "\n        def test_z(self): __import__('os')._exit(3)\n"})
    done = shop.forge("tests", "--learn")
    assert (done.returncode, "nothing was recorded" in done.stderr) == (3, True)
    assert "give it no target" in shop.forge("tests", "--learn", "shop.py").stderr
    shop.commit({"test_shop.py": None, "test_z.py": None})
    assert "no Python tests were found" in shop.forge("tests", "--learn").stderr


def test_djangos_runner_is_recorded(shop):
    pytest.importorskip("django")
    manage = """
        import sys
        from django.conf import settings
        from django.core.management import execute_from_command_line
        settings.configure()
        execute_from_command_line(sys.argv)
    """
    tests = TESTS.replace("unittest.TestCase", "SimpleTestCase")
    tests = tests.replace("import unittest", "from django.test import SimpleTestCase")
    tests += "\n    class TestMore(SimpleTestCase):\n        def test_more(self): assert Cart()\n"
    profile = '[profiles.test]\ncommand = ["python", "manage.py", "test", "--parallel", "2"]\n'
    shop.commit({"manage.py": manage, "test_shop.py": tests, ".forge.toml": profile})
    assert learn(shop).returncode == 0
    edit(shop, "return 1", "return 2")
    assert selected(shop).keys() == {"test_tip"}
