"""`forge prove` with real pytest and unittest."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest

SHOP = """
    import logging


    def fee(amount):
        return amount // 10


    def bill(amount):
        return amount + fee(amount)
"""
TESTS = """
    from shop import bill, fee


    def test_bill():
        assert bill(100) == 110
"""
CAPPED = "\n\ndef test_cap():\n    assert fee(900) == 50\n"


@pytest.fixture
def shop(project, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    project.commit({".gitignore": ".venv\n.env\n", "shop.py": SHOP, "test_shop.py": TESTS})
    return project


def edit(project, path, old, new):
    text = (project.root / path).read_text()
    assert old in text
    (project.root / path).write_text(text.replace(old, new))


def append(project, path, text):
    with open(project.root / path, "a") as file:
        file.write(text)


def cap(project, source="shop.py"):
    edit(project, source, "amount // 10", "min(amount // 10, 50)")
    append(project, "test_shop.py", CAPPED)


def prove(project, *options):
    return project.data("prove", "--base", "HEAD", *options)


def states(data):
    return {part["symbol"]: part["state"] for part in data["parts"]}


def files_of(project):
    paths = (path for path in project.root.rglob("*") if ".git" not in path.parts)
    return {path: path.lstat().st_mtime_ns for path in paths}


def test_a_tested_helper_and_its_untested_caller_also_in_a_review(shop, tmp_path):
    cap(shop)
    edit(shop, "shop.py", "return amount + fee", 'return amount + len("hunter2hunter2") * 0 + fee')
    edit(shop, "shop.py", "def fee(amount):", "def fee(amount: int) -> int:\n    # Rounded.\n")
    append(shop, "shop.py", '\n\nlogging.info("ready")\n')
    shop.write({".env": "API_TOKEN=hunter2hunter2\n"})
    before, shown = files_of(shop), shop.forge("prove", "--base", "HEAD").stdout
    assert shown.startswith("no test notices  1 of 2 parts")
    assert "bill" in shown and "hunter2" not in shown
    assert files_of(shop) == before and not os.listdir(tmp_path / "temporary")

    review = shop.data("review", "--base", "HEAD")
    assert [part["missed_by"] for part in review["proof"]["parts"]] == [
        ["test_shop.py::test_cap"],
        [],
    ]
    assert (review["runs"], review["gate"]["verdict"]) == ([], "undecided")
    page = shop.forge("review", "--base", "HEAD", "--format", "html").stdout
    assert ">noticed by test_cap<" in page and ">no test notices<" in page
    assert "the change to bill in shop.py" in shop.forge("review", "--base", "HEAD").stdout
    append(shop, "shop.py", "LATER = 1\n")
    assert shop.data("review", "--base", "HEAD")["proof"] is None


def test_a_missing_name_proves_nothing_and_a_loosened_test_is_told(shop):
    append(shop, "shop.py", "\n\ndef tip(amount):\n    return 2\n")
    edit(shop, "shop.py", "amount + fee(amount)", "amount + fee(amount) + tip(amount)")
    edit(shop, "test_shop.py", "== 110", ">= 110")
    append(shop, "test_shop.py", "\n\ndef test_tip():\n    import shop\n    assert shop.tip(1)\n")
    data = prove(shop)
    assert [(t["name"], t["before"], t["loosened"]) for t in data["tests"]] == [
        ("test_bill", "passes", True),
        ("test_tip", "cannot-load", False),
    ]
    assert states(data) == {"bill": "unnoticed", "tip": "needed"}


def test_two_parts_that_each_break_a_test_are_both_blamed(shop):
    edit(shop, "shop.py", "// 10", "// 5")
    edit(shop, "shop.py", "amount + fee", "2 * amount + fee")
    data = prove(shop)
    [failure] = data["failures"]
    assert failure["cause"] == "change"
    assert {part["symbol"] for part in failure["parts"]} == {"fee", "bill"}
    assert [part["missed_by"] for part in data["parts"]] == [None, None]


def environment(project):
    """Gives its site-packages."""
    project.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    site = next(project.root.glob(".venv/lib/*/site-packages"))
    (site / "pytest.pth").write_text(sysconfig.get_path("purelib"))
    return site


@pytest.mark.skipif(os.name == "nt", reason="the environment has another layout")
def test_an_editable_finder_leads_into_the_copy_and_an_install_stays_there(shop):
    wheels = pytest.importorskip("setuptools.command.editable_wheel")
    shop.commit({"shop.py": None, "lib/shop.py": SHOP})
    site = environment(shop)
    finder = wheels._finder_template("shop", {"shop": str(shop.root / "lib/shop")}, {})
    (site / "__editable___shop_finder.py").write_text(finder)
    (site / "shop.pth").write_text("import __editable___shop_finder as f; f.install()")
    cap(shop, "lib/shop.py")
    install = "import sysconfig\nopen(sysconfig.get_path('purelib') + '/new.py', 'w').close()\n"
    append(shop, "test_shop.py", install)
    before = files_of(shop)
    assert states(prove(shop)) == {"fee": "noticed"}
    assert files_of(shop) == before


@pytest.mark.skipif(os.name == "nt", reason="the environment has another layout")
def test_tests_of_an_installed_copy_accuse_nothing(shop):
    shop.commit({"shop.py": None, "lib/shop.py": SHOP})
    cap(shop, "lib/shop.py")
    (environment(shop) / "shop.py").write_text((shop.root / "lib/shop.py").read_text())
    data = prove(shop)
    assert "installed copy" in data["reason"]
    assert (data["tests"][0]["before"], data["parts"][0]["missed_by"]) == ("unknown", None)


CASE = """
    from {package} import {base}
    from shop import fee

    class FeeTest({base}):
        def test_a_cap(self):
            self.assertEqual(fee(900), 50)

        def test_small(self):
            "With a description."
            self.assertEqual(fee(10), 1)
"""
MANAGE = """
    import django.conf, django.core.management
    django.conf.settings.configure()
    django.core.management.execute_from_command_line()
"""


@pytest.mark.parametrize("package", ["unittest", "django.test"])
def test_unittest_and_django_go_on_after_a_failure(shop, package):
    pytest.importorskip(package)
    is_django = package != "unittest"
    shop.commit({"test_shop.py": None} | ({"manage.py": MANAGE} if is_django else {}))
    edit(shop, "shop.py", "amount // 10", "min(amount // 10, 50)")
    base = "SimpleTestCase" if is_django else "TestCase"
    shop.write({"test_fee.py": CASE.format(package=package, base=base)})
    data = prove(shop)
    assert [test["before"] for test in data["tests"]] == ["fails", "passes"]
    assert data["parts"][0]["missed_by"] == ["test_fee.py::FeeTest::test_a_cap"]


def test_an_unknown_runner_is_judged_by_its_exit_code(shop):
    check = "import sys, test_shop\nsys.excepthook = lambda *_: None\ntest_shop.test_cap()\n"
    profile = '[profiles.test]\ncommand = ["python", "check.py"]\n'
    shop.commit({"check.py": check, ".forge.toml": profile})
    cap(shop)
    edit(shop, "shop.py", "amount + fee", "abs(amount) + fee")
    assert states(prove(shop)) == {"fee": "noticed", "bill": "unnoticed"}


WAITS = """

def test_waits():
    import subprocess, sys, time
    if bill(-10) == -11:
        server = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(200)"], start_new_session=True)
        open({marker!r}, "w").write(str(server.pid))
        time.sleep(200)
"""  # noqa: E501


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(sys.platform != "linux", reason="it looks for the process in /proc")
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_leaves_no_process_and_no_copy(shop, tmp_path, how):
    marker, temporary = tmp_path / "pid", tmp_path / "temporary"
    (temporary / "forge-prove-old/copy").mkdir(parents=True)
    edit(shop, "shop.py", "amount + fee", "abs(amount) + fee")
    append(shop, "test_shop.py", WAITS.format(marker=str(marker)))
    command = ["forge", "prove", "--base", "HEAD", "--json"]
    with subprocess.Popen(command, cwd=shop.root, stdout=subprocess.PIPE) as forge:
        until(lambda: marker.exists() and marker.read_text())
        assert [folder.stat().st_mode & 0o777 for folder in temporary.glob("forge-*")] == [0o700]
        forge.send_signal(getattr(signal, how))
        output = forge.stdout.read()
    until(lambda: not [*temporary.glob("forge-*")])
    server = Path("/proc", marker.read_text(), "stat")
    until(lambda: not server.exists() or ") Z " in server.read_text())
    if how != "SIGKILL":
        data = json.loads(output)["data"]
        assert (forge.returncode, data["stopped"]) == (130, "interrupt")
        assert (data["tests"][0]["after"], data["parts"][0]["missed_by"]) == ("passes", None)


def test_when_time_is_up_nothing_is_accused(shop):
    cap(shop)
    append(shop, "test_shop.py", "    import time\n    time.sleep(200)\n")
    data = prove(shop, "--seconds", "1")
    assert (data["stopped"], states(data)) == ("time", {"fee": "unknown"})


def test_a_renamed_or_unused_variable_is_no_part_but_a_removed_guard_is(shop):
    guard = "unused = 1\n    fee(0)\n    if amount < 0:\n        return 0\n    return amount +"
    edit(shop, "shop.py", "return amount +", guard)
    shop.commit()
    edit(shop, "shop.py", "    unused = 1\n", "")
    edit(shop, "shop.py", "    if amount < 0:\n        return 0\n", "")
    edit(shop, "shop.py", "fee(amount):\n    return amount", "fee(cents):\n    return cents")
    assert [part["quote"] for part in prove(shop)["parts"]] == [["- if amount < 0:"]]


def test_a_new_module_that_no_test_loads_is_unnoticed(shop):
    cap(shop)
    shop.write({"mail.py": "def send(text):\n    return text.strip()\n"})
    assert states(prove(shop)) == {"fee": "noticed", "send": "unnoticed"}


def test_half_an_edit_is_not_taken_for_noticed_where_the_code_hides_the_error(shop):
    body = (
        "try:\n        {}\n        fee(0)\n        return {}\n    except Exception:\n        pass"
    )
    edit(shop, "shop.py", "return amount + fee(amount)", body.format("pass", "amount + 10"))
    shop.commit()
    edit(shop, "shop.py", "pass\n        fee", "extra = 10\n        fee")
    edit(shop, "shop.py", "amount + 10", "amount + extra")
    assert [part["state"] for part in prove(shop)["parts"]] == ["unnoticed", "unnoticed"]
