import pytest

from forge_analyzers import api


def kinds(project, target, **options):
    return [note["kind"] for note in project.data("advise", target, **options)["notes"]]


def test_there_is_silence_when_there_is_nothing_to_say(fees):
    done = fees.forge("advise", "mailer.py")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert kinds(fees, "not yet.py:3") == []
    assert fees.forge("advise", "../elsewhere.py").returncode == 2


def test_the_command_runs_with_or_without_the_index(fees):
    for expected in ("test_fees.py", "test_fees.py::test_fee"):
        (note,) = fees.data("advise", "fees.py:2")["notes"]
        command = note["message"].partition("run with: ")[2]
        assert expected in command.split()
        assert "1 failed" in fees.run("sh", "-c", command).stdout
        fees.forge("tests", "fees.py")


def test_a_file_outside_the_task_is_pointed_out_and_a_caller_is_not(fees):
    fees.commit({"cart.py": "import fees\n", "test_mailer.py": "def test_send():\n    pass\n"})
    fees.forge("task", "Fix `fee()` in fees.py, which charges too little")
    assert [kinds(fees, path) for path in ("mailer.py", "cart.py", "fees.py")] == [
        ["scope", "tests"],
        [],
        ["tests"],
    ]


def test_a_stated_limit_is_quoted(fees):
    fees.forge("task", "Fix the fee. Don't change the tests.")
    assert "don't change the tests" in fees.data("advise", "test_fees.py")["notes"][0]["message"]


def test_an_open_loop_displaces_the_rest(fees):
    fees.get_stuck()
    assert kinds(fees, "fees.py:2") == ["loop"]


def test_the_substrate_predicts_before_any_edit(fees):
    report = fees.data("substrate", "Make `tip` round up")
    assert report["references"] == [{"path": "fees.py", "line": 5, "symbol": "tip"}]
    assert fees.data("substrate", "Fix tip")["references"] == report["references"]
    assert report["impact"]["predictedTests"][0]["name"] == "test_tip"
    assert (report["minimality"]["footprint"]["verdict"], report["loop"]["state"]) == (
        "empty",
        "clear",
    )


def test_the_python_api_gives_what_the_commands_give(fees):
    fees.mend()
    where = {"folder": str(fees.root)}
    assert api.lean("Fix fee", **where).verdict == "lean"
    assert api.stats(**where).added == 1
    assert api.tests(**where).tests[0].name == api.tests("fee", **where).tests[0].name == "test_fee"
    assert api.advise("fees.py", 2, **where).symbol == "fee"
    assert api.substrate("Fix fee", **where).loop == api.loop(**where)
    with pytest.raises(api.ForgeError, match="not in a git working tree"):
        api.loop(folder=str(fees.root.parent))


DEFINITIONS = {
    "a.py": "class A:\n    def wanted(\n        self,\n    ):\n        if x:\n            here()\n",
    "b.py": 'def wanted(a):\n    if a:\n        raise Error("this function needs here")\n',
    "a.go": "package a\nfunc (c *Cart) wanted() int {\n\tfor {\n\t\there()\n\t}\n}\n",
    "A.java": "class A {\n  static int wanted(int a) {\n    synchronized (a) {\n here();\n}}}\n",
    "a.ts": "export const wanted = async (a) => {\n  each(a, () => {\n    here()\n})}\n",
}


@pytest.mark.parametrize(("path", "text"), DEFINITIONS.items(), ids=list(DEFINITIONS))
def test_advice_names_the_right_definition(project, path, text):
    line = text[: text.index("here")].count("\n") + 1
    project.commit({path: text})
    assert project.data("advise", f"{path}:{line}")["symbol"] == "wanted"
