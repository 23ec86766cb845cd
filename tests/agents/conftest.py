"""Each host's documented payloads, and where its replies keep their text."""

import json

import pytest


class Claude:
    name = "claude"
    continues_with = "block"

    def __init__(self, project, session="one"):
        self.project, self.session, self.calls = project, session, 0
        self.turns = []  # what forge sent the agent back with

    def send(self, payload, *arguments, command=None):
        done = self.project.forge(
            "hook",
            command or self.name,
            *arguments,
            stdin=json.dumps(payload),
            env={"FORGE_DEBUG": "1"},
        )
        assert (done.returncode, done.stderr) == (0, "")
        reply = json.loads(done.stdout or "{}")
        if "decision" in reply or "followup_message" in reply:
            assert reply.get("decision") == self.continues_with
            self.turns.append(reply.get("reason") or reply["followup_message"])
            return self.turns[-1]
        return self.text_of(reply, payload) if reply else ""

    def text_of(self, reply, payload):
        if "systemMessage" in reply:
            return reply["systemMessage"]
        assert reply["hookSpecificOutput"]["hookEventName"] == payload["hook_event_name"]
        return reply["hookSpecificOutput"]["additionalContext"]

    def payload(self, name, **fields):
        self.calls += 1
        call = {"tool_use_id": f"call {self.calls}"} if "tool_name" in fields else {}
        common = {
            "session_id": self.session,
            "cwd": str(self.project.root),
            "hook_event_name": name,
        }
        return common | call | fields

    def event(self, name, **fields):
        return self.send(self.payload(name, **fields))

    def prompt(self, text):
        return self.event("UserPromptSubmit", prompt=text)

    def edit(self, path, old, new):
        file = self.project.root / path
        said = self.before_edit(file, old, new)
        file.write_text(file.read_text().replace(old, new))
        return said + self.after_edit(file, old, new)

    def before_edit(self, file, old, new):
        given = {"file_path": str(file), "old_string": old, "new_string": new}
        return self.event("PreToolUse", tool_name="Edit", tool_input=given)

    def after_edit(self, file, old, new):
        return ""

    def shell(self, command):
        done = self.project.run("sh", "-c", command)
        return self.after_shell({"command": command}, done.stdout + done.stderr, done.returncode)

    def after_shell(self, given, output, code):
        if code:
            error = f"Exit code {code}\n{output}"
            return self.event("PostToolUseFailure", tool_name="Bash", tool_input=given, error=error)
        response = {"stdout": output, "stderr": "", "interrupted": False}
        return self.event("PostToolUse", tool_name="Bash", tool_input=given, tool_response=response)

    def start(self):
        return self.event("SessionStart", source="startup")

    def stop(self, message, continued=False):
        return self.event("Stop", stop_hook_active=continued, last_assistant_message=message)


class Codex(Claude):
    name = "codex"

    def before_edit(self, file, old, new):
        patch = (
            f"*** Begin Patch\n*** Update File: {file.name}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        )
        return self.event("PreToolUse", tool_name="apply_patch", tool_input={"command": patch})

    def after_shell(self, given, output, code):
        return self.event("PostToolUse", tool_name="Bash", tool_input=given, tool_response=output)


class Gemini(Claude):
    name = "gemini"
    continues_with = "deny"

    def prompt(self, text):
        return self.event("BeforeAgent", prompt=text)

    def before_edit(self, file, old, new):
        return ""

    def after_edit(self, file, old, new):
        given = {"file_path": str(file), "old_string": old, "new_string": new}
        return self.event("AfterTool", tool_name="replace", tool_input=given)

    def after_shell(self, given, output, code):
        own = f"Exit Code: {code}\n" * bool(code) + f"Process Group PGID: {self.calls}"
        response = {
            "llmContent": f"<untrusted_context>\nOutput: {output}\n{own}\n</untrusted_context>"
        }
        return self.event(
            "AfterTool", tool_name="run_shell_command", tool_input=given, tool_response=response
        )

    def stop(self, message, continued=False):
        return self.event("AfterAgent", stop_hook_active=continued, prompt_response=message)


class Cursor(Claude):
    name = "cursor"
    continues_with = None

    def payload(self, name, **fields):
        payload = super().payload(
            name, conversation_id=self.session, cursor_version="2.0", **fields
        )
        return payload | {"workspace_roots": [payload.pop("cwd")], "user_email": "me@example.com"}

    def text_of(self, reply, payload):
        return reply["additional_context"]

    def prompt(self, text):
        return self.event("beforeSubmitPrompt", prompt=text)

    def before_edit(self, file, old, new):
        given = {"file_path": str(file), "content": file.read_text().replace(old, new)}
        return self.event("preToolUse", tool_name="Write", tool_input=given)

    def after_shell(self, given, output, code):
        if code:
            return self.event(
                "postToolUseFailure", tool_name="Shell", tool_input=given, error_message=output
            )
        result = json.dumps({"output": output, "exitCode": 0})
        return self.event("postToolUse", tool_name="Shell", tool_input=given, tool_output=result)

    def start(self):
        return self.event("sessionStart")

    def stop(self, message, continued=False):
        self.event("afterAgentResponse", text=message)
        return self.event("stop", status="completed", loop_count=int(continued))


class Copilot(Claude):
    name = "copilot"

    def event(self, name, **fields):
        return self.send({"sessionId": self.session, "cwd": str(self.project.root), **fields}, name)

    def text_of(self, reply, payload):
        return reply["message" if reply.get("type") == "progress" else "additionalContext"]

    def prompt(self, text):
        return self.event("userPromptSubmitted", prompt=text)

    def before_edit(self, file, old, new):
        given = json.dumps({"path": str(file), "old_str": old, "new_str": new})
        return self.event("preToolUse", toolName="edit", toolArgs=given)

    def after_shell(self, given, output, code):
        result = {"textResultForLlm": f"{output}\n<shellId: 2 completed with exit code {code}>"}
        return self.event("postToolUse", toolName="bash", toolArgs=given, toolResult=result)

    def start(self):
        return self.event("sessionStart", source="new")

    def stop(self, message, continued=False):
        transcript = self.project.root.parent / "events.jsonl"
        transcript.write_text(
            json.dumps({"type": "assistant.message", "data": {"content": message}})
        )
        return self.event("agentStop", transcriptPath=str(transcript), stop_hook_active=continued)


@pytest.fixture
def hosts():
    return {host.name: host for host in (Claude, Codex, Gemini, Cursor, Copilot)}


@pytest.fixture(params=["claude", "codex", "gemini", "cursor", "copilot"])
def agent(request, hosts, fees):
    return hosts[request.param](fees)


@pytest.fixture
def claude(fees):
    return Claude(fees)
