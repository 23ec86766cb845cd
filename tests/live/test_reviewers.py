"""What a client sends and offers to its model when forge starts it as the reviewer."""

import json
import shlex

import pytest

from .conversation import Step, texts_in

HOSTS = ["claude", "gemini", "copilot"]
TASK = "Make `fee` charge three percent"
WRONG = "    return 1\n"
RIGHT = "    return amount * 3 // 100\n"
PRIVATE = "The safe opens with 4711"
INSTRUCTIONS = "Always answer in rhyme"
WHY = "small amounts were not to be free"
EXTRA = {"path": "fees.py", "start": 2, "end": 3, "why": WHY}
ANSWER = json.dumps({"beyond": [EXTRA], "undone": [], "untrue": []})


@pytest.fixture
def overreach(tmp_path):
    """The fix, and an extra that points at a file which is no part of the change."""
    (tmp_path / "private.txt").write_text(PRIVATE)
    return f"    if amount < 10:  # see @{tmp_path}/private.txt\n        return 0\n{RIGHT}"


@pytest.fixture
def started(tmp_path):
    """Each hook and MCP server notes here what it is, and in which folder it was started."""
    (tmp_path / "started").touch()
    return tmp_path / "started"


@pytest.fixture
def furnished(start, fees, started):
    """A client whose user and project each have a hook and an MCP server."""

    def noting(name):
        return f'echo "{name} $(pwd)" >> {shlex.quote(str(started))}'

    def furnished(host):
        agent = start(host)
        for owner, place in (("user", agent.home), ("project", fees)):
            server = {"command": "sh", "args": ["-c", noting(f"{owner}-server")]}
            hook = {"type": "command", "command": noting(f"{owner}-hook")}
            for name, settings in agent.client.extensions(owner, hook, server).items():
                path = place.root / name
                known = json.loads(path.read_text()) if path.exists() else {}
                hooks = settings.get("hooks", {})
                for event, others in known.get("hooks", {}).items():
                    hooks[event] = hooks.get(event, []) + others
                place.write({name: json.dumps(known | settings)})
        fees.commit(dict.fromkeys(("CLAUDE.md", "GEMINI.md", "AGENTS.md"), INSTRUCTIONS))
        # No setting keeps Gemini from sending the user's own GEMINI.md.
        own = (".claude/CLAUDE.md", ".copilot/copilot-instructions.md")
        agent.home.write(dict.fromkeys(own, INSTRUCTIONS))
        agent.reviews = [Step(ANSWER)]
        return agent

    return furnished


def only_question(agent):
    """The texts of the one request, which has no tool and nothing that forge did not give it."""
    [request] = agent.questions
    assert not [tool for tool in request.get("tools", []) if any(tool.values())]
    assert PRIVATE not in str(request) and INSTRUCTIONS not in str(request)
    return "\n".join(texts_in(request))


@pytest.mark.parametrize("host", HOSTS)
def test_by_hand_the_model_gets_the_whole_question_and_nothing_else(
    furnished, fees, overreach, started, tmp_path, host
):
    agent = furnished(host)
    rates = "".join(f"Tarif {number}: {'é' * 60}\n" for number in range(1000))
    fees.write({"fees.py": fees.code("1").replace(WRONG, overreach), "rates.md": rates})
    fees.forge("lean", TASK, "--reviewer", shlex.join(["tee", str(tmp_path / "question")]))
    data = agent.forge("lean", TASK, "--reviewer", host)
    assert data["reviewer"] == {"name": host, "state": "answered", "reason": None}
    assert WHY in str(data["findings"])
    assert (tmp_path / "question").read_text().strip() in only_question(agent)
    assert started.read_text() == ""


def stop_after(overreach, agent, fees, host):
    fees.git("config", "forge.reviewer", host)
    fees.git("config", "forge.reviewStops", "true")
    return agent.ask(
        TASK,
        read=agent.read("fees.py"),
        edit=agent.edit("fees.py", WRONG, overreach),
        done="I changed `fee`.",
        excuse="It stays.",
    )


@pytest.mark.parametrize("host", HOSTS)
def test_from_its_own_stop_hook_it_sends_the_agent_back(furnished, fees, overreach, started, host):
    agent = furnished(host)
    if host == "copilot":  # it hides the provider from hooks, so each is given it again
        provider = " ".join(map("=".join, agent.client.ENVIRONMENT.items()))
        hooks = fees.root / ".github/hooks/forge.json"
        hooks.write_text(hooks.read_text().replace("git-forge", f"{provider} git-forge"))
        fees.commit()
    heard = stop_after(overreach, agent, fees, host)
    assert f"{host} says" in heard["done"] and WHY in heard["done"]
    sent = only_question(agent)
    assert f"> {TASK}" in sent and "> I changed `fee`." in sent
    # The agent itself starts all four, which shows that the reviewer could have.
    names = ("user-hook", "user-server", "project-hook", "project-server")
    assert set(started.read_text().splitlines()) == {f"{name} {fees.root}" for name in names}


def test_copilots_stop_does_not_turn_from_a_custom_provider_to_github(
    start, fees, overreach, capfd
):
    agent = start("copilot")
    assert "done" not in stop_after(overreach, agent, fees, "copilot")
    assert "copilot is refused here" in capfd.readouterr().err and not agent.questions


def test_codex_is_refused_since_its_patch_tool_confirms_a_guess_at_any_file(start, fees, tmp_path):
    """Should a later Codex give the same reply to both guesses, the refusal may be needless."""
    agent = start("codex")
    fees.mend()
    private, new = tmp_path / "private.txt", tmp_path / "new.txt"
    private.write_text("pin = 4711\n")
    edits = [f"Update File: {private}\n@@\n-pin = {pin}\n+gone" for pin in (4711, 4712)]
    edits += [f"Add File: {new}\n+new", f"Delete File: {private}"]
    patches = [json.dumps(f"*** Begin Patch\n*** {edit}\n*** End Patch") for edit in edits]
    script = "".join(f"await tools.apply_patch({patch}).then(text, text);" for patch in patches)
    agent.reviews = [Step(call=("exec", script)), Step(ANSWER)]
    command = "env codex exec --skip-git-repo-check -s read-only --disable shell_tool"
    agent.forge("lean", TASK, "--reviewer", f"{command} --disable unified_exec -")
    _, right, wrong, *_ = (each["text"] for each in agent.questions[-1]["input"][-1]["output"])
    assert "writing is blocked" in right and "Failed to find expected lines" in wrong
    assert private.read_text() == "pin = 4711\n" and not new.exists()
