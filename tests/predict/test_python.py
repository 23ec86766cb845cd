import pytest

from forge_analyzers.git.diff import Selection, read_change
from forge_analyzers.git.repo import open_repo
from forge_analyzers.predict.impact import predict_change

SHOP = {
    "pyproject.toml": "[project]\nname = 'shop'\n",
    "README.md": "A shop.\n",
    "src/shop/__init__.py": "from .money import *\nfrom .basket import Basket as Cart\n",
    "src/shop/money.py": '''
        RATE = 20

        def tax(price):
            """In percent."""
            return price * RATE / 100  # rounded later

        def label(price):
            return "EUR %s" % (price,)

        def unused():
            return "never"
    ''',
    "src/shop/basket.py": """
        class Basket:
            def total(self):
                from . import money
                return money.tax(5)
    """,
    "src/shop/mail.py": "def send():\n    return 'sent'\n",
    "tests/conftest.py": """
        import pytest
        from shop import Cart

        @pytest.fixture(name="cart")
        def make_cart():
            return Cart()
    """,
    "tests/test_prices.py": """
        import shop

        def test_tax():
            assert shop.tax(5) == 1

        def test_label():
            assert shop.label(5)
    """,
    "tests/test_orders.py": """
        class TestOrder:
            def test_total(self, cart):
                assert cart.total()

            def test_nothing(self):
                assert 1
    """,
    "tests/test_post.py": """
        from shop.mail import send

        def test_send():
            assert send() == open("tests/data/letter.txt").read()
    """,
    "tests/data/letter.txt": "sent",
}
EVERY_TEST = {
    "test_tax",
    "test_label",
    "TestOrder::test_total",
    "TestOrder::test_nothing",
    "test_send",
}
MONEY = "src/shop/money.py"


@pytest.fixture(autouse=True)
def shop(project):
    project.commit(SHOP)


def test_follows_star_imports_aliases_local_imports_and_fixtures(after):
    assert after(MONEY, "/ 100", "/ 10") == ["test_tax", "TestOrder::test_total"]
    assert after(MONEY, "= 20", "= 21") == ["test_tax", "TestOrder::test_total"]
    assert after(MONEY, "EUR", "USD") == ["test_label"]


def test_the_reason_names_each_step(project, impact):
    project.write({"src/shop/basket.py": SHOP["src/shop/basket.py"].replace("total", "sum")})
    project.write({"src/shop/mail.py": "def send():\n    return 'lost'\n"})
    whys = {test.name: test.why for test in impact().tests}
    assert whys["test_send"] == "calls send, which you changed (src/shop/mail.py:2)"
    assert whys["TestOrder::test_total"] == "calls total, which you removed (src/shop/basket.py)"
    project.git("checkout", ".")
    project.write({"tests/conftest.py": SHOP["tests/conftest.py"].replace("Cart()", "None")})
    (test,) = impact().tests
    assert test.why == "uses the fixture cart, which you changed (tests/conftest.py:6)"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("rounded later", "not rounded"),
        ("In percent.", "In\n    hundredths."),
        ("price * RATE / 100", "(\n        price * RATE / 100\n    )"),
        ('"never"', "'never'"),
        ("RATE = 20", "\n\n# The rate.\nRATE=20"),
        ("\n", "\r\n"),
    ],
)
def test_comments_and_layout_select_nothing(after, old, new):
    assert after(MONEY, old, new) == []


@pytest.mark.parametrize(("old", "new"), [("EUR %s", "EUR  %s"), ("(price,)", "(price)")])
def test_spaces_in_a_string_and_a_tuples_comma_are_not_layout(after, old, new):
    assert after(MONEY, old, new) == ["test_label"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_any_encoding_gives_the_same(project, impact, encoding):
    project.commit({"src/shop/mail.py": "def send():\r\n    return 'é'\r\n".encode(encoding)})
    project.write({"src/shop/mail.py": "def send():\r\n    return 'è'\r\n".encode(encoding)})
    assert [test.why for test in impact().tests] == [
        "calls send, which you changed (src/shop/mail.py:2)"
    ]


def test_a_deleted_or_renamed_module_selects_what_imported_it(project, impact):
    project.git("mv", "src/shop/mail.py", "src/shop/courier.py")
    assert [test.name for test in impact().tests] == ["test_send"]
    project.write({"src/shop/courier.py": None})
    assert [test.name for test in impact().tests] == ["test_send"]


def test_a_removed_name_breaks_every_test_of_a_file_that_imports_it(project, after):
    project.commit({"tests/test_two.py": "from shop.mail import send\ndef test_other(): pass\n"})
    assert after("src/shop/mail.py", "def send", "def post") == ["test_send", "test_other"]


def test_an_edited_test_is_listed_and_a_deleted_one_is_not(project, after):
    project.write({"tests/test_post.py": None})
    assert after("tests/test_prices.py", "== 1", "== 2") == ["test_tax"]


def test_data_configuration_and_documents(after):
    assert after("tests/data/letter.txt", "sent", "lost")[0] == "test_send"
    assert set(after("pyproject.toml", "shop", "store")) == EVERY_TEST
    assert after("README.md", "shop", "store") == []


def test_says_what_no_test_reaches(project, impact):
    project.write({MONEY: SHOP[MONEY].replace("never", "still").replace("EUR", "USD")})
    found = impact()
    assert found.unreached == [(MONEY, 11, "unused")]
    assert found.tests[0].name == "test_label"


def test_unreached_code_keeps_its_importers(after):
    assert set(after(MONEY, "never", "still")) == EVERY_TEST
    assert "test_label" in after(MONEY, "RATE = 20", "RATE = 20\ndef fresh(): pass")


def test_inherited_tests_run_under_each_heir(project, after):
    project.commit(
        {
            "tests/checks.py": "class Checks:\n    def test_shared(self):\n        assert 1\n",
            "tests/test_heir.py": "from checks import Checks as Base\nclass TestHeir(Base): pass\n",
        }
    )
    assert after("tests/checks.py", "1", "0") == ["TestHeir::test_shared"]


def test_a_method_that_calls_a_function_of_its_own_name(project, after):
    post = "def send():\n    return 'sent'\nclass Box:\n    def send(self):\n        send()\n"
    box = "from shop.mail import Box\ndef test_box():\n    Box()\n"
    project.commit({"src/shop/mail.py": post, "tests/test_box.py": box})
    assert "test_box" in after("src/shop/mail.py", "sent", "lost")


@pytest.mark.parametrize(
    "body",
    [
        "import subprocess\ndef test_far():\n    subprocess.run(['shop'])\n",
        "from importlib import import_module\ndef test_far(name):\n    import_module(name)\n",
        "from unittest.mock import patch\ndef test_far():\n    patch('shop.mail.send')\n",
        "from shop import mail\ndef test_far():\n    assert vars(mail)\n",
        "from shop.mail import send\nSENT = send()\ndef test_far():\n    pass\n",
        "from shop.mail import send\n@send\ndef helper(): pass\ndef test_far():\n    pass\n",
        "import pytest, shop.mail\n@pytest.fixture(autouse=True)\ndef before():\n"
        "    shop.mail.send()\ndef test_far():\n    pass\n",
    ],
    ids=["process", "dynamic", "patched", "whole module", "constant", "decorator", "autouse"],
)
def test_indirect_ways_to_reach_code(project, after, body):
    project.commit({"tests/test_far.py": body})
    assert after("src/shop/mail.py", "sent", "lost") == ["test_send", "test_far"]


def test_a_fixture_that_overrides_one_further_up(project, after):
    asks = "\n        @pytest.fixture\n        def till(cart):\n            return cart\n"
    own = "import pytest\n@pytest.fixture\ndef cart():\n    return 1\ndef test_till(till): pass\n"
    project.commit({"tests/conftest.py": SHOP["tests/conftest.py"] + asks, "tests/test_t.py": own})
    assert after("tests/test_t.py", "1", "2") == ["test_till"]


def test_a_test_that_reaches_the_edit_outranks_its_files_sibling(project, after):
    project.commit({"tests/test_mail.py": "def test_mail_send():\n    pass\n"})
    assert after("src/shop/mail.py", "sent", "lost") == ["test_send", "test_mail_send"]


@pytest.mark.parametrize("path", ["tests/test_orders.py", None])
def test_a_test_that_failed_lately_rises(project, impact, path):
    project.write({MONEY: SHOP[MONEY].replace("/ 100", "/ 10")})
    before = {test.name: test for test in impact().tests}
    repo = open_repo(str(project.root))
    change = read_change(repo, Selection(base="HEAD"), None)
    risen = {
        t.name: t for t in predict_change(repo, change, [(path, "TestOrder::test_total")]).tests
    }
    assert risen["test_tax"] == before["test_tax"]
    assert risen["TestOrder::test_total"].score > before["TestOrder::test_total"].score + 0.2
    assert risen["TestOrder::test_total"].why.endswith("; it failed lately")
