"""What others add to a runner's output: a CI service, a workspace's labels, a dying process."""

import sys

from forge_analyzers.runners.logs.lines import LineBatch
from forge_analyzers.runners.logs.reader import LazyPattern, LogReader, Problem

_JOB_CUES = (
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
_JOB_FAILED = LazyPattern(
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
_JOB_PASSED = LazyPattern(
    r"Done\. Your build exited with 0|Job succeeded$|Finished: SUCCESS$|Cleaning up orphan"
)
_WORD = LazyPattern(r"\w")
_LAST_WORDS = 3  # lines
_MAX_FAILED_STEPS = 50


class CiJob:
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
        marked = batch.holding(_JOB_CUES)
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
        self._finished |= bool(_JOB_PASSED.match(line))
        if _heads_a_step(line, following):
            self._begin_step(position, is_action=following == "with:")
            self._blank_set_up(lines, index)
        elif _STEP.match(line):
            self._begin_step(position, is_action=False)
        elif _JOB_FAILED.match(line):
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


_MAX_LABELS = 300
_MIN_LINES = 3
_NO_LEVEL = r"(?!(?i:error|warn(?:ing)?|info|debug|trace|note|fail\w*+|success|gw\d++)[\]: ])"
_LABEL_SHAPES = (
    rf"{_NO_LEVEL}[@a-z.][\w@/.#-]{{0,80}}+(?: [a-z][\w-]*+)?(?::[\w-]++)*+:"  # pnpm, turbo, nx
    rf"|\[{_NO_LEVEL}[\w@/.:-]{{1,60}}+ *+\]:?"  # concurrently, yarn
    r"|[a-z][\w.-]{0,60}+ ++\|"  # docker compose
)
_LABEL = LazyPattern(rf"(?:##\[error\])?({_LABEL_SHAPES})(?: |$)")
_TASK = r"(?:test|lint|build|typecheck|e2e|coverage)"
# Much else has the shape of a label. One is known by its name, or by what follows it once.
_KNOWN_LABEL = LazyPattern(
    rf"\n([@a-z][\w/.-]{{0,80}}+:{_TASK}(?::[\w-]++)*+:"
    rf"|[\w.-]{{1,40}}+/[\w/.-]{{1,80}}+ {_TASK}(?::[\w-]++)*+:"
    r"|[a-z][\w.-]{0,60}+(?:(?<=[-_]\d)|(?<=[-_]\d\d)) ++\|)(?=[ \n])"
)
_LABEL_OF_A_RUN = LazyPattern(
    rf"\n({_LABEL_SHAPES}) ++(?:> \S+@\S*+ |> nx run |\$ \w|cache (?:miss|hit|bypass)"
    r"|=++ (?:test session|\d++ )"
    r"|(?:PASS|FAIL)(?:ED)? ++\S+\.\w|Test(?:s| Suites| Files):? ++\d|RUN  v\d|test result: "
    r"|\d++ (?:pass|fail)(?:ed|ing)\b|ok  \t|--- FAIL: |Ran \d++ tests? |\d++ examples?, "
    r"|TAP version |Done\n|Failed\n|.{1,200} exited with code \d)"
)
_PACKAGE_FAILED = LazyPattern(r"Failed$|.* exited (?:with code [1-9]\d*+$|\(exit code [1-9])")
_BEGINS = ("> nx run ", "\nScope: ", "Packages in scope: ", "lerna info Executing", ": commands[")
_ENDS = (
    *("\n Tasks: ", "Successfully ran target", "\nlerna success run", "\nDone in "),
    *("  congratulations :)", "  evaluation failed :("),
)


class Workspace:
    def __init__(self) -> None:
        self.may_be_cut = False  # packages take turns, and nothing has summed them up
        self.failed = False
        self._labels: set[str] = set()

    def untangled(self, batch: LineBatch) -> LineBatch:
        """Without the labels, and with each program's lines together."""
        self._learn(batch)
        # The other containers of a compose file only serve the one that tests.
        packages = [f"\n{label}" for label in self._labels if not label.endswith("|")]
        begun = max(map(batch.text.rfind, [*_BEGINS, *packages]))
        if begun >= 0 or self.may_be_cut:
            self.may_be_cut = max(map(batch.text.rfind, _ENDS)) <= begun
        return LineBatch(self._by_label(batch.lines), batch.start) if self._labels else batch

    def _learn(self, batch: LineBatch) -> None:
        found = {*_KNOWN_LABEL.findall(batch.text)}
        for label in {*_LABEL_OF_A_RUN.findall(batch.text)} - self._labels:
            if label[0] == "[" or batch.text.count(f"\n{label}") >= _MIN_LINES:
                found.add(label)
        if len(self._labels) + len(found) > _MAX_LABELS:
            self._labels.clear()  # those of packages that are done
        self._labels.update(sorted(map(str, found))[:_MAX_LABELS])

    def _by_label(self, lines: list[str]) -> list[str]:
        ordered: list[str] = []
        streams: dict[str, list[str]] = {}
        for line in lines:
            if (label := _LABEL.match(line)) and label[1] in self._labels:
                streams.setdefault(label[1], []).append(line[label.end() :])
            else:
                ordered += self._drain(streams)
                ordered.append(line)
        return ordered + self._drain(streams)

    def _drain(self, streams: dict[str, list[str]]) -> list[str]:
        lines = []
        for label, stream in streams.items():
            lines += stream
            self.failed |= not label.endswith("|") and bool(_PACKAGE_FAILED.match(stream[-1]))
        streams.clear()
        return lines


_CRASH_CUES = (
    *("Segmentation fault", "Abort", "Bus error", "Illegal instruction", "core dumped", "SIG"),
    *("Fatal Python error", "fatal exception", "FATAL ERROR: ", "[BUG] ", "Sanitizer: "),
    *("terminate called", "\nNode.js v", "A fatal error has been"),
)
_STOP_CUES = (
    *("Killed", "Terminated", "Interrupt", "^C", "imed out", "imeout", "cancel", "exceeded"),
    "\nNo output has",
)
_MAX_LOOKS = 100  # in a batch
_SHELL = r"(?:[^\s:]++: (?:line \d++: )?)? *+(?:\d++ )?"
_CRASH = LazyPattern(
    rf"{_SHELL}(?P<signal>(?i:segmentation fault|bus error|illegal (?:hardware )?instruction)"
    r"|Aborted|Abort trap)(?:$|: \d| \(core|  )|.{0,200}\(core dumped\)"
    r"|Fatal Python error: |Windows fatal exception: |FATAL ERROR: |\S++ \[BUG\] "
    r"|==\d++==ERROR: \w++: |terminate called |Node\.js v\d[\d.]*+$|# A fatal error has been"
    r"|.{0,200}\bsignal\b.{0,12}\bSIG(?:SEGV|ABRT|BUS|ILL)\b"
)
_STOP = LazyPattern(
    rf"{_SHELL}(?:Killed|Terminated)(?:$|: \d|  )|KeyboardInterrupt$|\^C|.{{0,40}}\] Interrupt"
    r"|.{0,200}\bsignal\b.{0,12}\bSIG(?:KILL|TERM|INT)\b|timeout: sending signal|\++ Timeout \++$"
    r"|(?:Error: |ERROR: )?(?:Command|Build|The action .{0,200}) (?:has )?timed out"
    r"|(?:Error: )?The operation was cancell?ed|The job .{0,200}exceeded the maximum"
    r"|No output has been received"
)


class Deaths(LogReader):
    """Tests print such lines too, so only one after the closing summary says something."""

    names_the_run = False

    died_at = crashed_at = 0

    def search(self, batch: LineBatch) -> None:
        for index in batch.holding((*_CRASH_CUES, *_STOP_CUES))[-_MAX_LOOKS:]:
            self.position = batch.start + index + 1
            self.feed(batch.lines[index])

    def feed(self, line: str) -> None:
        if crash := _CRASH.match(line):
            self.died_at = self.crashed_at = self.position
            self.problems = [Problem(kind="crash")]
            self.problems[0].say(crash["signal"] or line)
        elif _STOP.match(line):
            self.died_at = self.position
