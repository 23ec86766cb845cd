"""A person's prompts to one client, and what forge told the model on the way."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from .clients import CLIENTS

FROM_FORGE = re.compile(r"(?<![\w-])forge: .*", re.DOTALL)


class Step(NamedTuple):
    text: str = ""
    call: tuple | None = None


class Conversation:
    def __init__(self, host, installed, project, home):
        self.client, self.project, self.home = CLIENTS[host], project, home
        self.program = min(Path(installed, "node_modules").glob(self.client.PROGRAM))
        self.folder = project.root  # where the client is started
        self.notes_so_far, self.has_begun = Counter(), False
        self.reviews, self.questions = [], []  # the model's script as a reviewer, and what it got
        link = home.root / "bin" / host  # forge looks for a reviewer on PATH
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(self.program)
        programs = (link, sys.executable, shutil.which("node"), shutil.which("git"))
        self.path = ":".join([*(os.path.dirname(path) for path in programs), "/usr/bin", "/bin"])
        home.write(self.client.home_files(project.root) | {"tmp/.keep": ""})

    def read(self, name):
        return Step(call=self.client.read(str(self.project.root / name)))

    def edit(self, name, old, new, saying=""):
        return Step(saying, self.client.edit(str(self.project.root / name), old, new))

    def shell(self, command):
        return Step(call=self.client.shell(command))

    def delegate(self, prompt):
        """The steps that follow are the subagent's, up to its first message."""
        return Step(call=self.client.delegate(prompt))

    def ask(self, prompt, **steps):
        """Each step is a tool call, or a message that ends the model's turn.

        Gives forge's words to the model by what they followed: "prompt", or a step's name. So the
        last step is there only if the model was called again after it.
        """
        answers = [Step(step) if isinstance(step, str) else step for step in steps.values()]
        command = [str(self.program), *self.client.arguments(prompt, self.has_begun)]
        requests = self._run(command, answers)
        self.has_begun = True
        moments = ["prompt", *steps]
        heard = [self._news_in(request) for request in requests]
        assert len(heard) <= len(moments), heard
        return dict(zip(moments, heard, strict=False))

    def forge(self, *arguments):
        """Run by hand, where the client can reach the model. Gives the JSON's `data`."""
        printed = self.home.root / "printed.json"
        self._run(["sh", "-c", 'forge "$@" --json > "$0"', str(printed), *arguments], [])
        return json.loads(printed.read_text())["data"]

    def _run(self, command, answers):
        # A login shell resets PATH, and then reads this.
        self.home.write({".profile": f"export PATH='{self.path}'\n"})
        environment = {
            "HOME": str(self.home.root),
            "TMPDIR": str(self.home.root / "tmp"),
            "PATH": self.path,
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        job = {
            "command": command,
            "folder": str(self.folder),
            "environment": environment | self.client.ENVIRONMENT,
            "answers": answers,
            "reviews": self.reviews,
        }
        done = subprocess.run(
            [*_new_network(), sys.executable, "-B", "-m", "live.sealed"],
            cwd=Path(__file__).parents[1],
            env={"PATH": self.path},
            input=json.dumps(job),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        requests, self.questions = json.loads(done.stdout)
        return requests

    def _news_in(self, request):
        """Each request repeats the conversation so far."""
        notes = Counter(
            found[0] for text in texts_in(request) if (found := FROM_FORGE.search(text))
        )
        news = notes - self.notes_so_far
        self.notes_so_far |= notes
        return "\n".join(news)


def _new_network():
    """Without the privilege to make one, a user namespace gives it."""
    plain = ["unshare", "--net"]
    is_allowed = subprocess.run([*plain, "true"], capture_output=True).returncode == 0
    return plain if is_allowed else [*plain, "--map-root-user"]


def texts_in(value):
    if isinstance(value, str):
        return [value]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [text for item in items for text in texts_in(item)]
