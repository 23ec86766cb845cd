"""What a CI service adds to a log: its steps, their set-up, and which of them failed."""

import sys

from forge_analyzers.runners.logs.lines import LineBatch
from forge_analyzers.runners.logs.patterns import LazyPattern

_CUES = (
    *("\n##[", "\ntravis_", "\nsection_", "\nPost job", "\nCleaning up orphan", '" exited with '),
    *("and exited with", "\nDone. Your", "\nExecuting ", "\nERROR: ", "\nJob succ", "\nFinished: "),
    *("\nExited with code", "The command exited", "\nNo output has", "\nThe job exceeded"),
    *("ERR_PNPM_RECURSIVE", "run failed: ", " NX ", "\nNX ", "\nlerna ERR!", "evaluation failed"),
)
_ERROR = "##[error]"
_STEP = LazyPattern(
    r"##\[section\]Starting: |Post job cleanup\.|Cleaning up orphan|travis_time:start:"
    r"|Executing \"step_script\""
)
_MARKER = LazyPattern(r"##\[(?!error)|travis_(?:time|fold):|section_(?:start|end):")
_FAILED = LazyPattern(
    r"##\[error\](?:Process completed with|.{0,300} (?:exited|failed) with (?:exit )?code)"
    r"|(?:The command \".*)?\" (?:failed and )?exited with [1-9]"
    r"|Done\. Your build exited with [1-9]"
    r"|No output has been received|The job exceeded the maximum"  # Travis
    r"|ERROR: Job failed|ERROR: script returned exit code|Finished: (?:FAILURE|UNSTABLE|ABORTED)$"
    r"|Exited with code (?:exit status )?[1-9]|.{0,12}The command exited with status [1-9]"
    # What runs a workspace's packages has the last word too.
    r"| *+ERR_PNPM_RECURSIVE| *+ERROR ++run failed: |[ >]*+NX ++R\w++ target.* failed$"
    r"|lerna ERR! .* exited [1-9]| ++evaluation failed :\("
)
_PASSED = LazyPattern(
    r"Done\. Your build exited with 0|Job succeeded$|Finished: SUCCESS$|Cleaning up orphan"
)
_WORD = LazyPattern(r"\w")
_LAST_WORDS = 3  # lines
_MAX_FAILED_STEPS = 50


class Job:
    def __init__(self) -> None:
        self.last_words: list[str] = []  # of the first step that failed
        self._finished = False
        self._failed_steps: list[list[int]] = []  # the positions at which each starts and ends
        self._step_start = 0
        self._in_set_up = self._in_action = False

    @property
    def failed(self) -> bool:
        return bool(self._failed_steps)

    @property
    def passed(self) -> bool:
        return self._finished and not self.failed

    def may_explain(self, position: int) -> bool:
        """What the steps that succeeded printed is not why the job failed."""
        steps = self._failed_steps
        return not steps or any(start <= position < end for start, end in steps)

    def without_set_up(self, batch: LineBatch) -> LineBatch:
        """The service's own lines become empty ones."""
        marked = batch.holding(_CUES)
        if not (marked or self._in_set_up):
            return batch
        lines = [*batch.lines]
        if self._in_set_up:
            self._blank_set_up(lines, 0)
        for index in marked:
            self._read(lines, index, batch.start + index + 1)
        return LineBatch(lines, batch.start)

    def _read(self, lines: list[str], index: int, position: int) -> None:
        line, following = lines[index], "".join(lines[index + 1 : index + 2])
        self._finished |= bool(_PASSED.match(line))
        if _heads_a_step(line, following):
            self._begin_step(position, is_action=following == "with:")
            self._blank_set_up(lines, index)
        elif _STEP.match(line):
            self._begin_step(position, is_action=False)
        elif _FAILED.match(line):
            start = max(index - min(position - self._step_start, 20), 0)
            self.fail(lines[start:index])
        elif line.startswith(_ERROR) and (self._in_action or _may_end_a_step(lines, index)):
            # Elsewhere in a script's output, it only marks a line that looks like an error.
            self.fail([line.removeprefix(_ERROR)])
        lines[index] = "" if _MARKER.match(line) else line.removeprefix(_ERROR)

    def _begin_step(self, position: int, is_action: bool) -> None:
        if self._failed_steps:
            self._failed_steps[-1][1] = min(self._failed_steps[-1][1], position)
        self._step_start, self._in_action = position, is_action

    def fail(self, before: list[str]) -> None:
        """The present step, whose last lines are given."""
        if not self._failed_steps:
            self.last_words = [line for line in before if _WORD.search(line)][-_LAST_WORDS:]
        elif self._failed_steps[-1][0] == self._step_start:
            return
        if len(self._failed_steps) < _MAX_FAILED_STEPS:
            self._failed_steps.append([self._step_start, sys.maxsize])

    def _blank_set_up(self, lines: list[str], start: int) -> None:
        """A step's script, inputs and environment."""
        self._in_set_up = True
        for index in range(start, len(lines)):
            line, lines[index] = lines[index], ""
            if line == "##[endgroup]":
                self._in_set_up = False
                return


def _heads_a_step(line: str, following: str) -> bool:
    """A script may name a group of its real output `Run tests`."""
    command = line.removeprefix("##[group]Run ")
    return command != line and following.strip() in (command, "with:", "env:", "##[endgroup]")


def _may_end_a_step(lines: list[str], index: int) -> bool:
    following = next(filter(None, lines[index + 1 : index + 5]), "")
    return following.startswith(("##[group]Run ", "##[section]")) or bool(_STEP.match(following))
