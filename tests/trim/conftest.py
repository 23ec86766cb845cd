"""Trims whose scopes the test chooses, so that none depends on the scope model's weights."""

import os
import subprocess

import pytest

from forge_analyzers.actions.trim.plan import TrimChoice, plan_trim
from forge_analyzers.actions.trim.saved import apply, undo
from forge_analyzers.git.diff import Selection
from forge_analyzers.session.work import Work


class Trimmer:
    def __init__(self, project):
        self.project = project

    def work(self):
        return Work(str(self.project.root), selection=Selection("HEAD"))

    def plan(self, *beyond):
        """Each of `beyond` is a path, a symbol or `path:line`; all else is asked."""
        work = self.work()
        footprint = work.lean("Frobnicate")
        names = [{h.path, h.symbol, f"{h.path}:{h.start}"} for h in footprint.changes]
        assert set(beyond) <= set().union(*names), footprint.changes
        changes = [
            hunk._replace(scope="beyond" if known & set(beyond) else "asked")
            for hunk, known in zip(footprint.changes, names, strict=True)
        ]
        everything = TrimChoice({n for n, hunk in enumerate(changes) if hunk.scope == "beyond"}, {})
        return plan_trim(work.repo, work.change, footprint._replace(changes=changes), everything)

    def __call__(self, *beyond):
        """The plan, and the files as it leaves them. Both ways back are checked."""
        before, plan, repo = self.state(), self.plan(*beyond), self.work().repo
        if not plan.edits:
            return plan, self.files()
        files = self.files()
        apply(repo, plan.edits, plan.patch)
        trimmed = self.files()
        undo(repo)
        assert self.state() == before
        saved = apply(repo, plan.edits, plan.patch)
        subprocess.run(["git", "apply", saved], cwd=repo.root, check=True, capture_output=True)
        self.reapplied = self.files()
        if not self.project.run("git", "config", "core.autocrlf").stdout:
            assert self.reapplied == files
        return plan, trimmed

    def files(self):
        return {path: data for path, (_, data) in self.state().items() if isinstance(data, bytes)}

    def state(self):
        """Every file and folder with its mode, the index and the refs."""
        root = self.project.root
        index = (root / ".git/index").read_bytes().hex()
        found = {".git": (self.project.git("show-ref", "--head"), index)}
        for folder, folders, names in os.walk(root):
            folders[:] = [name for name in folders if name != ".git"]
            for path in (root / folder / name for name in folders + names):
                data = path.read_bytes() if path.is_file() and not path.is_symlink() else None
                found[path.relative_to(root).as_posix()] = (path.lstat().st_mode, data)
        return found


@pytest.fixture
def trim(project):
    return Trimmer(project)
