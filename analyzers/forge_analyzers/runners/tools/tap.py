"""The Test Anything Protocol: node:test, tape, bats, Perl's Test::More."""

import re

from forge_analyzers.runners.logs.frames import parse_frame
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import indent_of
from forge_analyzers.runners.tools import Tool
from forge_analyzers.runners.tools._nesting import NestedReader

_RESULT = LazyPattern(r"(not )?ok (\d++)(?: -)?(?: (.*))?$")
_DIRECTIVE = r"(?i)(?:^| )# (skip|todo|time=)"
_FIELD = LazyPattern(r"(\w++):(?: ++(.*))?$")
_MESSAGE_FIELDS = ("error", "message")
_VALUE_FIELDS = ("expected", "actual", "found", "wanted", "got", "diff")


class Tap(NestedReader):
    def __init__(self) -> None:
        super().__init__()
        self._block: int | None = None  # the indent of the YAML block that is open
        self._key_indent = 0
        self._field = ""
        self._versioned = False
        self._group = ""  # tape names a test in a comment, and numbers its assertions
        self._from_node = False
        self._planned: int | None = None
        self._numbered = 0

    def feed(self, line: str) -> None:
        text, indent = line.lstrip(), indent_of(line)
        if self._block is not None and (indent >= self._block or not text):
            if text == "..." and indent == self._block:
                self._block = self.current = None
            elif self.current and text:
                self._key_indent = self._key_indent or indent
                self._yaml(self.current, text, is_key=indent <= self._key_indent)
            return
        self._block = None
        if result := _RESULT.match(text):
            self.recognised |= bool(result[1])
            if not indent:
                self._numbered = int(result[2][:9])
                self._check_plan()
            title, *directive = re.split(_DIRECTIVE, result[3] or "", maxsplit=1)
            title = re.sub(r" in \d++ms$", "", title).replace("\\#", "#") or result[2]
            title = f"{self._group} > {title}" if self._group else title
            if directive and directive[0] != "time=":
                self.result(indent, title, "skipped")
            else:
                self.result(indent, title, "failed" if result[1] else "passed")
        elif text == "---" and indent:
            self._block, self._key_indent, self._field, self._from_node = indent, 0, "", False
        elif text.startswith("# Subtest: "):
            self.current, self._group, self._versioned = None, "", False
            self.outline.enter(indent, text.removeprefix("# Subtest: "))
        elif re.match(r"TAP version \d|1\.\.\d++$", line):
            self.recognised, self.current = True, None
            self._versioned |= line.startswith("TAP")
            self._planned = None if line.startswith("TAP") else int(line[3:12])
            self._check_plan()
        elif line.startswith("Bail out!"):
            self.stopped = True
            self.begin(Problem()).say(line)
        elif text.startswith("#") and not self.take_total(line):
            comment = text[1:].strip()
            self.take_output(comment)
            if self._versioned and not self.current:
                self._group = comment
            if self.current and not comment.startswith(("Looks like you", "Failed test")):
                self.current.add(comment)

    def _check_plan(self) -> None:
        """The plan, `1..N`, stands before the results or after them."""
        self.ended = self._planned == self._numbered
        if self.ended:
            self._planned, self._numbered, self.totals_at = None, 0, self.position

    def _yaml(self, problem: Problem, text: str, is_key: bool) -> None:
        label = ""
        if is_key and (field := _FIELD.match(text)):
            self._field, text = field[1], field[2] or ""
            label = f"{self._field}: "
            if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`":
                text = text[1:-1].replace("\\\\", "\\")
            elif text in ("|-", "|", ">-", ">"):
                text = ""
        if self._field == "failureType":
            self._from_node, self.name = True, "node"
        elif self._field == "name" and label:
            problem.kind = text
        elif self._field in _MESSAGE_FIELDS and not (problem.path and problem.lines):
            problem.say(text)
        elif self._field in _VALUE_FIELDS and not self._from_node:  # its message has them
            problem.say(label + text)
        elif self._field in ("stack", "at") and (frame := parse_frame(text)):
            problem.add_frame(frame)


TOOL = Tool(
    kind="runner",
    cues=("TAP version", "not ok ", "\n1..", "\n# pass ", "\n# fail ", "# Subtest"),
    reader=Tap,
    test_signs=("node:test",),  # only its totals go on after the count of failures
)
