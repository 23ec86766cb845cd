import json

import pytest

from forge_analyzers import api


@pytest.fixture
def observe(project):
    """Runs a line as an agent does, and tells forge's hook. `output` replaces what it printed."""

    def run(line, output=None, code=0):
        if output is None:
            done = project.run("bash", "-c", line)
            output, code = done.stdout + done.stderr, done.returncode
        payload = {"session_id": "one", "cwd": str(project.root), "tool_name": "Bash"}
        payload |= {"hook_event_name": "PostToolUse", "tool_input": {"command": line}}
        payload |= {"tool_response": {"stdout": output}}
        if code:
            payload |= {"hook_event_name": "PostToolUseFailure"}
            payload |= {"error": f"Exit code {code}\n{output}"}
        done = project.forge("hook", "claude", stdin=json.dumps(payload), env={"FORGE_DEBUG": "1"})
        assert (done.returncode, done.stderr) == (0, "")

    return run


@pytest.fixture
def answer(project):
    """The gate's verdict and its reasons, as one text."""

    def ask(*options):
        gate = (
            project.data("gate", *options)
            if options
            else api.gate(folder=str(project.root))._asdict()
        )
        return " / ".join([gate["verdict"], *gate["reasons"]])

    return ask
