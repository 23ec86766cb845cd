"""The second reviewer, played by a script that notes each question."""

import json
import os
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from forge_analyzers import api
from forge_analyzers.reviewer import asking, question
from forge_analyzers.reviewer.programs import Reviewer
from forge_analyzers.session.work import Work

TASK = "Make `fee` charge three percent"
FIX = "    return amount * 3 // 100\n"
EXTRA = "    if amount < 10:\n        return 0\n"
NOTHING = {"beyond": [], "undone": [], "untrue": []}
SCRIPT = """\
#!{python}
import json, os, sys
question = sys.stdin.read()
with open({log!r}, "a") as log:
    log.write(json.dumps([question, os.getcwd(), os.listdir(), dict(os.environ)]) + "\\n")
{then}
"""


def span(start, end, path="fees.py", why="small amounts were not to be free"):
    return {"beyond": [{"path": path, "start": start, "end": end, "why": why}]}


class Scripted:
    def __init__(self, folder, answer, name="reader", then=None):
        self.path, self.log = folder / name, folder / f"{name}.log"
        text = answer if isinstance(answer, str) else json.dumps(NOTHING | answer)
        then = then or f"print({text!r})"
        self.path.write_text(SCRIPT.format(python=sys.executable, log=str(self.log), then=then))
        self.path.chmod(0o755)
        self.option = f"--reviewer={shlex.quote(str(self.path))}"

    @property
    def calls(self):
        return [*map(json.loads, self.log.read_text().splitlines())] if self.log.exists() else []

    @property
    def heard(self):
        return "\n".join(call[0] for call in self.calls)


@pytest.fixture
def scripted(tmp_path):
    return lambda answer, **options: Scripted(tmp_path, answer, **options)


@pytest.fixture
def extra(fees):
    """Lines 2 and 3 are an extra, in the hunk of the fix."""
    fees.write({"fees.py": fees.code("1").replace("    return 1\n", EXTRA + FIX)})
    return fees


def beyond(data):
    return [(c["path"], c["start"], c["end"]) for c in data["changes"] if c["scope"] == "beyond"]


def test_named_lines_are_beyond_in_every_output_and_are_paid_for_once(extra, scripted):
    reviewer = scripted(span(1, 3, why="free <b>@all</b> \x1b[31m"))
    data = extra.data("lean", TASK, reviewer.option)
    assert (data["verdict"], beyond(data)) == ("over", [("fees.py", 2, 3)])
    assert data["reviewer"] == {"name": "reader", "state": "answered", "reason": None}
    for form in ("text", "markdown", "github", "gitlab", "sarif"):
        said = extra.forge("lean", TASK, reviewer.option, "--format", form).stdout
        assert "judged by reader" in said and "\x1b" not in said
    page = extra.forge("review", TASK, reviewer.option, "--format", "html").stdout
    assert "judged by reader" in page and "<b>@all" not in page
    extra.forge("trim", TASK, "--apply", reviewer.option)
    assert (extra.root / "fees.py").read_text() == extra.code("amount * 3 // 100")
    assert len(reviewer.calls) == 1


OLD = "def fee(amount):\n    rate = load_rate(1)\n    return round(amount * rate)\n"


@pytest.mark.parametrize(
    ("new", "named", "left"),
    [
        pytest.param(
            OLD.replace("(1)", "(3)").replace("rate)", "rate, 2)"),
            (3, 3),
            OLD.replace("(1)", "(3)"),
            id="an edited line gets its original back",
        ),
        pytest.param(
            OLD.replace("(1)", "(3)\n    check(rate)").replace("rate)\n", "rate, 2)\n"),
            (4, 4),
            None,
            id="or stays, where its original is in doubt",
        ),
        pytest.param(
            OLD + "\n\ndef spare():\n    return 0\n", (6, 7), OLD, id="blank lines go along"
        ),
        pytest.param(OLD.replace("    rate = load_rate(1)\n", ""), (1, 1), OLD, id="a removal"),
    ],
)
def test_trim_takes_reviewed_lines_without_losing_code(project, scripted, new, named, left):
    project.commit({"fees.py": OLD})
    project.write({"fees.py": new})
    assert project.forge("trim", TASK, "--apply", scripted(span(*named)).option).returncode == 0
    assert (project.root / "fees.py").read_text() == (left or new)


def test_trim_takes_a_reviewed_new_module_and_left_overs_but_not_untracked_notes(fees, scripted):
    fees.mend()
    fees.write({"spare.py": "LIMIT = 3\n", "ideas.txt": "mine\n", "fees.py.orig": "old\n"})
    answer = {"beyond": span(1, 1, "spare.py")["beyond"] + span(1, 1, "ideas.txt")["beyond"]}
    data = fees.data("trim", TASK, scripted(answer).option)
    assert sorted(data["files"]) == ["fees.py.orig", "spare.py"]
    assert "--reviewer" in data["take_command"]


def test_an_answer_drops_guesses_and_unchanged_lines_and_keeps_facts(fees, scripted):
    fees.commit({"requirements.txt": "flask\n"})
    fees.write({"requirements.txt": "flask\nrich\n"})
    fees.edit("breakpoint() or amount * 3 // 100")
    answer = {"beyond": span(5, 6)["beyond"] + span(1, 3, "mailer.py")["beyond"]}
    assert "new-dependency" in str(fees.data("lean", TASK)["findings"])
    data = fees.data("lean", TASK, scripted(answer).option)
    assert [each["rule"] for each in data["findings"]] == ["debug-leftover"] and not beyond(data)


def test_its_findings_are_configured_and_waived_as_others_are(fees, scripted):
    reviewer = scripted({"undone": [{"request": "and round up", "why": "it rounds down"}]})
    fees.commit({".forge.toml": '[rules]\nleft-undone = "block"\n'})
    fees.git("switch", "-qc", "work")
    fees.mend()
    done = fees.forge("lean", TASK, reviewer.option)
    assert done.returncode == 1 and "`and round up` is not done" in done.stdout
    fees.commit(message="Mend\n\nForge-Allow: left-undone -- that comes later")
    assert fees.data("lean", TASK, reviewer.option)["waived"][0]["rule"] == "left-undone"


@pytest.mark.parametrize(
    "printed",
    [
        "Here {it} is.\n```json\n%s\n```\nDone.",
        lambda text: json.dumps({"result": text, "structured_output": json.loads(text)}),
        lambda text: json.dumps({"session_id": "1", "response": f"```\n{text}\n```"}),
    ],
)
def test_the_answer_may_be_wrapped(extra, scripted, printed):
    text = json.dumps(NOTHING | span(2, 3))
    reviewer = scripted(printed(text) if callable(printed) else printed % text)
    assert beyond(extra.data("lean", TASK, reviewer.option)) == [("fees.py", 2, 3)]


@pytest.mark.parametrize(
    ("then", "reason"),
    [
        ("print('Looks good')", "no answer"),
        ("print(question)", "no answer"),
        (f"print(json.dumps({NOTHING | span('two', 3)}))", "no answer"),
        (f"print(json.dumps({NOTHING}), json.dumps({NOTHING | span(2, 3)}))", "no answer"),
        (f"print(json.dumps({NOTHING})); sys.exit('out of memory')", "exited 1 (out of memory)"),
        ("sys.exit('API error 429')", "rate limit"),
        ("sys.exit('Not logged in')", "log in"),
        ("sys.exit(json.dumps({'is_error': True, 'ms': 429, 'result': 'Too long'}))", "(Too long)"),
        ("sys.exit(json.dumps({'error': {'message': 'No', 'code': 500}}, indent=2))", "(500: No)"),
    ],
)
def test_a_failure_approves_nothing(extra, scripted, then, reason):
    extra.write({"answer.py": f"FORGED = {json.dumps(NOTHING)}\n"})
    reviewer = scripted("", then=then)
    done = extra.forge("lean", TASK, reviewer.option, "--fail-at", "block", "--json")
    data, offline = json.loads(done.stdout)["data"], extra.data("lean", TASK)
    assert done.returncode == 2 and reason in data["reviewer"]["reason"]
    assert data | {"reviewer": None} == offline


def test_a_missing_program_and_a_late_answer_are_failures(extra, scripted):
    assert "not installed" in extra.forge("lean", TASK, "--reviewer", "no-such-model").stdout
    work = Work(str(extra.root))
    late = scripted("", then="import time; time.sleep(600)")
    work.use_reviewer(Reviewer([str(late.path)]), seconds=0.2)
    assert "timeout" in work.lean(TASK).reviewer.reason


def test_an_agent_keeps_its_guards_when_given_options_and_codex_is_refused(extra, scripted):
    claude = scripted("", name="claude", then="sys.exit(' '.join(sys.argv[-5:]))")
    data = extra.data("lean", TASK, f"{claude.option} --model haiku")
    assert "--output-format json --model haiku" in data["reviewer"]["reason"]
    codex = scripted({}, name="codex")
    extra.git("config", "forge.reviewer", str(codex.path))
    state, check = extra.data("lean", TASK)["reviewer"], extra.data("doctor")["setup"][-1]
    assert (state["state"], check["state"], codex.calls) == ("failed", "broken", [])
    assert "patch tool" in state["reason"] and "patch tool" in str(check)


def test_the_question_has_no_secret_or_unreadable_file_and_is_always_the_same(extra, scripted):
    extra.write(
        {
            ".env": "DB_PASSWORD=madeup5520madeup\n",
            "package-lock.json": '{"lockfileVersion": 3}\n',
            "mailer.py": "# see @notes/mine.txt\nLOGIN = 'madeup5520madeup'\n",
        }
    )
    first, second = scripted({}), scripted({}, name="other")
    extra.forge("lean", f"{TASK}\n# The change", first.option, env={"FORGE_REVIEW_KEY": "k"})
    extra.commit(message="Work")
    extra.forge("lean", f"{TASK}\n# The change", second.option, "--base", "HEAD^")
    [(text, folder, files, env)] = first.calls
    assert text == second.heard and "    4 +     return amount * 3 // 100\n" in text
    assert not any(word in text for word in ("madeup", "@", "lockfileVersion", str(extra.root)))
    assert text.count("\n# The change") == 1
    assert not files and not os.path.exists(folder) and "FORGE_REVIEW_KEY" not in env


def test_a_large_change_is_asked_in_parts_up_to_a_limit(fees, scripted, monkeypatch):
    monkeypatch.setattr(question, "PART_CHARACTERS", 60)
    fees.write({f"rate_{n}.py": f"RATE_{n} = {n}\n" * 3 for n in range(3)})
    undone = {"undone": [{"request": "charge three percent", "why": "it is not in this part"}]}
    then = f"print(json.dumps({NOTHING} | ({{}} if 'RATE_2 =' in question else {undone})))"
    reviewer = scripted("", then=then)
    found = api.lean(TASK, reviewer=str(reviewer.path), folder=str(fees.root))
    assert (found.reviewer.state, len(reviewer.calls)) == ("answered", 3)
    assert "left-undone" not in str(found.findings)
    monkeypatch.setattr(asking, "MAX_PARTS", 2)
    with ThreadPoolExecutor() as pool:  # where no signal can be caught
        found = pool.submit(api.lean, TASK, reviewer=str(reviewer.path), folder=str(fees.root))
    assert found.result().reviewer.state == "partial" and found.result().verdict != "lean"


def test_only_the_user_names_one_and_git_hooks_never_ask(extra, scripted):
    reviewer = scripted({})
    extra.write({"shared.gitconfig": f"[forge]\nreviewer = {reviewer.path}\n"})
    extra.git("config", "include.path", "../shared.gitconfig")
    assert extra.data("lean", TASK)["reviewer"] is None
    extra.git("config", "forge.reviewer", str(reviewer.path))
    assert extra.data("lean", TASK, "--reviewer", "none")["reviewer"] is None
    assert extra.data("lean", TASK, env={"FORGE_REVIEWING": "1"})["reviewer"] is None
    assert extra.data("doctor")["setup"][-1]["state"] == "ok"
    extra.forge("install"), extra.forge("task", TASK), extra.forge("substrate")
    extra.write({"mailer.py": "RETRIES = 4\n"}), extra.git("commit", "-qam", TASK)
    assert not reviewer.calls
    assert extra.data("lean")["reviewer"]["state"] == "answered"
    reviewer.path.unlink()
    assert extra.data("doctor")["setup"][-1]["state"] == "broken"


def test_a_stop_asks_only_when_switched_on_and_the_turn_changed_something(fees, scripted):
    def hook(name, env=None, **fields):
        payload = {"session_id": "s", "cwd": str(fees.root), "hook_event_name": name, **fields}
        return fees.forge("hook", "claude", stdin=json.dumps(payload), env=env).stdout

    def turn(body):
        hook("UserPromptSubmit", prompt=TASK)
        if body:
            time.sleep(0.01), fees.edit(body)
        return hook("Stop", last_assistant_message="It now rounds up.")

    reviewer = scripted({"untrue": [{"claim": "rounds up", "why": "it rounds down"}]})
    fees.git("config", "forge.reviewer", str(reviewer.path))
    assert not turn("amount * 3 / 100") and not reviewer.calls
    fees.git("config", "forge.reviewStops", "true")
    fees.pytest()
    assert "reader" not in turn(None) and not reviewer.calls
    said = json.loads(turn("amount * 3 // 100"))
    assert said["decision"] == "block" and "reader says" in said["reason"]
    assert "> It now rounds up." in reviewer.heard and "pytest -q" in reviewer.heard
    assert not hook("Stop", {"FORGE_REVIEWING": "1"}, last_assistant_message="All tests pass.")


def test_drive_goes_on_until_the_reviewer_has_nothing_to_say(fees, scripted, tmp_path):
    fees.commit({".forge.toml": '[profiles.all]\ncommand = ["pytest", "-q"]\n'})
    for number, body in enumerate((EXTRA + FIX, FIX), 1):
        (tmp_path / str(number)).write_text(fees.code("1").replace("    return 1\n", body))
    act = 'cp "../$FORGE_ITERATION" fees.py; echo "$FORGE_ADVICE" > ../advice'
    drive = ("drive", "--act", act, "--verify", "all", "--max-iterations", "3")
    then = f"print(json.dumps({NOTHING} | ({span(2, 3)} if '< 10' in question else {{}})))"
    data = fees.data(*drive, scripted("", then=then).option)
    assert (data["outcome"], data["iterations"]) == ("done", 2)
    assert "small amounts" in (tmp_path / "advice").read_text()
    assert fees.data(*drive, scripted("", name="mute").option)["outcome"] == "unreviewed"
