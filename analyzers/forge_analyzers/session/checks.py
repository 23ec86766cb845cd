"""At a stop: what the recorded runs show, and what the closing message claims beyond that."""

import os
import re
import time
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import listed, quote
from forge_analyzers.code.languages import family_of
from forge_analyzers.code.paths import is_test_file, kind_of
from forge_analyzers.evidence.claims import (
    MAX_SUMMARY_CHARACTERS,
    Claim,
    Facts,
    says_tests_pass,
    unsupported_claims,
)
from forge_analyzers.evidence.runs import Run, read_runs
from forge_analyzers.evidence.snapshots import tree_if_possible
from forge_analyzers.git.repo import Repo
from forge_analyzers.runners.command_line import sorts_of_check
from forge_analyzers.session.event import Event
from forge_analyzers.session.record import Point, SeenCommand, Session
from forge_analyzers.session.stored import newest_task

if TYPE_CHECKING:
    from forge_analyzers.evidence.gate import Evidence

# The hosts' tools that check nothing, and their shells, whose commands forge hears of.
_SEEN_OR_HARMLESS = (
    r"(?i)read(?:_?(?:many_)?files?)?|view|grep\w*|rg|glob|ls|list\w*|delete"
    r"|task(?:create|update|list|get)|report_intent|multiedit|ask\w+"
    r"|(?=\w*(?:search|todo|plan|bash|shell))\w++|exec_command"
)
_LEAVES_TESTS_UNRUN = (
    r"(?i)(?:n't|\b(?:not|never|unable|cannot|without|no need))\b[\w ]{0,20} (?:run|ran\b|execut)"
    r"|\buntested|\bI(?:'ll| will) run"
)


class Runs:
    """What the runs show of the present files. Each part is costly, and is made when needed."""

    def __init__(self, repo: Repo, session: str) -> None:
        self._repo, self._session = repo, session
        self.newest = next(Journal(repo.git_dir).read("run"), {})

    @cached_property
    def tree(self) -> str | None:
        return tree_if_possible(self._repo)

    @cached_property
    def evidence(self) -> "Evidence":
        from forge_analyzers.evidence.coverage import trees_like
        from forge_analyzers.evidence.gate import Evidence

        trees = trees_like(self._repo, self.tree) if self.tree else {}
        return Evidence(self._repo, trees, self._session)


class _Turn:
    """What the conversation did, as far as it bears on the closing message."""

    def __init__(self, event: Event, repo: Repo, session: Session, runs: Runs) -> None:
        self._event, self._repo, self._session, self._runs = event, repo, session, runs
        self._changed = session.turn["changed"]

    @cached_property
    def _facts(self) -> Facts:
        from forge_analyzers.evidence.facts import facts_of

        return facts_of(self._runs.evidence)

    def facts(self) -> Facts:
        return Facts(
            tests=lambda: self._facts.tests(),
            against_check=self._against_check,
            against_verified=self._against_verified,
            regressed=lambda: self._facts.regressed(),
            touched=self._touched,
        )

    def _touched(self) -> set[str] | None:
        from forge_analyzers.evidence.facts import touched

        turns = self._session.turns
        paths = touched(self._runs.evidence, turns[0]["at"]) if turns[0]["prompt"] else None
        if paths is None or self._has_edited_elsewhere():
            return None
        return paths.union(*(turn["changed"] + turn["announced"] for turn in turns))

    def _has_edited_elsewhere(self) -> bool:
        """The file that is meant may be a namesake outside the repository."""
        return not self._changed and any(who == "edit" for who, _ in self._event.since_prompt())

    def _against_check(self, sort: str) -> str | None:
        from forge_analyzers.evidence.facts import failed_check

        code = [path for path in self._changed if family_of(path) and kind_of(path) == "source"]
        if not code:
            return None
        # A check of one language holds while the code of another is edited.
        edited = min(
            {family_of(p): self._written(p) for p in sorted(code, key=self._written)}.values()
        )
        alike = {sort, "any", *(() if sort == "lint" else ("types", "build"))}
        commands = [c for c in self._commands_since(edited) if alike.intersection(c["sorts"])]
        if not commands:
            return "no such check ran after the last edit; run it"
        run, last = failed_check(self._runs.evidence, sort), commands[-1]
        if run and run.at >= last["at"]:
            return f"{quote(run.command, 80)} failed on these files"
        return "its last run failed" if last["failed"] and last["sorts"] == [sort] else None

    def _against_verified(self) -> str | None:
        if not any(map(family_of, self._changed)):
            return None
        commands = self._commands_since(self._session.turn["at"])
        if not commands:
            return "nothing was run; run it, or say that it is untested"
        if any(command["sorts"] != ["tests"] for command in commands):
            return None
        evidence = self._runs.evidence
        return evidence.in_words(evidence.of_runs) if evidence.of_runs.verdict == "fail" else None

    def unrun_tests(self) -> Iterator[Point]:
        """New and changed tests that nothing has run since they were written."""
        paths = [
            path for path in self._changed if is_test_file(path, True) and self._is_unrun(path)
        ]
        task = newest_task(Journal(self._repo.git_dir), self._session.id) if paths else None
        if task is None or not self._runs.tree:
            return
        from forge_analyzers.evidence.edits import Edits

        try:
            edits = Edits(self._repo, task.tree, self._runs.tree)
            tests = [test for test in edits.written if test.path in paths]
        except ForgeError:  # the task's snapshot is gone
            return
        if files := [*dict.fromkeys(test.path for test in tests)]:
            is_new = any(test in edits.gained for test in tests)
            names = listed([quote(path, 80) for path in files], 2)
            line = (
                f"The {'new' if is_new else 'changed'} tests in {names} were never run; run them."
            )
            is_open = is_new and not re.search(_LEAVES_TESTS_UNRUN, task.text)
            yield Point(line=line, identity=line, weight="open" if is_open else "note")

    def _is_unrun(self, path: str) -> bool:
        since = self._written(path)
        commands = [c for c in self._commands_since(since) if {"any", "tests"} & {*c["sorts"]}]
        if not commands or any("any" in command["sorts"] for command in commands):
            return not commands
        from forge_analyzers.evidence.results import covers
        from forge_analyzers.runners.selection import hides_its_choice, narrowings

        runs = [run for run in self._journal_runs if run.at >= since]
        # Of a command that left no record, nobody knows which tests it ran.
        return len(runs) >= len(commands) and not any(
            hides_its_choice(run.command) or narrowings(run.command) or covers(run, {}, path, None)
            for run in runs
        )

    def _commands_since(self, moment: float) -> list[SeenCommand]:
        """Oldest first. What forge could not see counts as a command of any sort."""
        session = self._session
        commands = session.commands + [
            SeenCommand(at=run.at, sorts=sorted(sorts_of_check(run.command)), failed=False)
            for run in self._journal_runs
            if run.session != session.id
        ]
        tools = (name for who, name in self._event.since_prompt() if who == "tool")
        is_blind = session.jobs or not session.turn["prompt"]
        if is_blind or not all(re.fullmatch(_SEEN_OR_HARMLESS, name) for name in tools):
            commands.append(SeenCommand(at=time.time(), sorts=["any"], failed=False))
        return sorted((c for c in commands if c["at"] >= moment), key=lambda c: c["at"])

    @cached_property
    def _journal_runs(self) -> list[Run]:
        return [*read_runs(Journal(self._repo.git_dir))]

    def _written(self, path: str) -> float:
        try:
            return os.path.getmtime(os.path.join(self._repo.root, path))
        except OSError:  # it was deleted
            return self._session.turn["at"]


def of_claims(
    event: Event, repo: Repo, session: Session, runs: Runs, message: str, worked: bool
) -> list[Point]:
    turn, message = _Turn(event, repo, session, runs), message[:MAX_SUMMARY_CHARACTERS]
    points = [
        Point(line=f"In the last message, {claim.message}.", identity=None, weight="open")
        for claim in unsupported_claims(repo, message, turn.facts())
        # With nothing done, a message that names files is a plan or an answer, unless it says "I".
        if worked or claim.kind == "tests-pass" or _is_own_edit(claim)
        if runs.tree or claim.kind != "tests-pass"
    ]
    if points or not (worked and session.turn["changed"]):
        return points
    is_claimed = runs.newest and says_tests_pass(message)
    if is_claimed and runs.evidence.of_runs.verdict == "pass" and runs.evidence.unrun:
        # The list shifts with each edit, and is no more news for that.
        line = f"The gate says undecided: {runs.evidence.say_unrun()}."
        return [Point(line=line, identity="tests that did not run", weight="note")]
    unrun = [*turn.unrun_tests()]
    return [] if unrun and re.search(_LEAVES_TESTS_UNRUN, message) else unrun


def _is_own_edit(claim: Claim) -> bool:
    return claim.kind == "unchanged-file" and bool(re.search(r"\bI\b", claim.text))


def of_runs(repo: Repo, session: Session, runs: Runs, worked: bool) -> list[Point]:
    from forge_analyzers.evidence.loops import current_loop

    points = []
    loop = current_loop(repo.root, Journal(repo.git_dir), session.id)
    if loop.is_open and loop.diagnosis:
        line = loop.diagnosis.in_brief()
        points.append(Point(line=line, identity=line, weight="open" if loop.weakened else "note"))
    if not worked:
        return points
    from forge_analyzers.runners.tools import tool_named

    evidence = runs.evidence
    verdict, why = evidence.answer.verdict, evidence.in_words(evidence.answer)
    # Work that was never tested is common, and news only if the agent says otherwise.
    was_tested = any(run.ran_tests or run.stopped for run in evidence.runs)
    # Nor is it news that only some tests were run, unless the agent says that the tests pass.
    is_partly_tested = evidence.of_runs.verdict == "pass" and evidence.unrun
    is_doubted = was_tested and not is_partly_tested and evidence.of_tests.verdict != "pass"
    # Whoever explores a fault sees many a script and server fail, and knows it.
    checks = (tool_named(run.runner).kind != "runtime" for run in evidence.runs if run.runner)
    if (verdict == "fail" and (was_tested or any(checks))) or is_doubted:
        line = f"The gate says {verdict}: {why}."
        is_evaded = any(failure.evasion for failure in evidence.unsettled)
        points.append(Point(line=line, identity=why, weight="open" if is_evaded else "note"))
    return points
