"""Reads a tool that has no reader: the tests marked as failed, and the lines that tell why."""

import re

from forge_analyzers.failures import clues
from forge_analyzers.failures.frames import is_frame_without_source, parse_frame
from forge_analyzers.failures.noise import steady, without_values
from forge_analyzers.failures.problem import EXCEPTION, QUOTED_SOURCE, UNDERLINE, Problem
from forge_analyzers.failures.reader import MAX_NAME, Reader
from forge_analyzers.failures.reading import Reading
from forge_analyzers.failures.signature import conclude, digest
from forge_analyzers.redaction import redact

_MAX_LINES = 400
_FOLLOWING = 12  # lines after a title or an error in which values count
_WORTH_A_LOOK = re.compile(
    r"(?i)fail|err|pass|ok\b|test|exception|fatal|panic|assert|expect|want|skip|succe|fault"
    r"|not |no such|unable|denied|exit|timed|dumped|undefined|unbound|traceback|\d:\d|line \d"
    r"|^\W*+\d++\) |^[_*-]{2}|\w\d{3}\b|[^\0-\x7f]"
)
_ORNAMENT = re.compile(
    r"(?:E {2,}+|# ++|=> |→ |\[(?:error|info)\] ++|(?:[│|] *+)*+(?:[├└]─|[+']--) )"
)
_SOURCE = re.compile(
    r"(?:> *+)?(?:\d++:? ++)?(?:(?:def|class|return|raise|throw|import|const|let|var|if|except) "
    r"|assert (?!\S++ (?:[=!<>]=?|is|in) ).*\w\(|(?:self\.|t\.|\$this->)?(?:assert|expect)[\w.]*+\("
    r"(?!received))|> {2}|Failure/Error:|code: |// |\S+:\d++:\s++(?:#|def |assert )"
)
_ASIDE = re.compile(r"(?i)(?:^|: |\d\s++)(?:warn(?:ing)?|note|help|hint|info|debug)\b|Warning: ")
_LOG_RECORD = re.compile(r"[\[(]?\d[\d/:.,TZ -]{7,}|(?:ERROR|WARN\w*+|INFO|DEBUG)[: ] *+\w++:")
_DIFF = re.compile(r"[-+](?![-+]{2})(?! {2}(?:where|and) ).*\w")
_PLACE = re.compile(r"(?<![^\s(\[])(?:\w:)?[^\s:(\[]++:\d++(?::\d++)?[:\])]*+|^\d++:\d++ ")


class Fallback(Reader):
    def __init__(self) -> None:
        super().__init__()
        self.failed_at = 0  # the last line to say outright that something failed
        self.tests_failed_at = 0
        self._nothing_ran = False
        self._by_name: dict[str, Problem] = {}
        self._heading: str | None = None
        self._owner: Problem | None = None  # the failed test whose report this is
        self._left = 0
        self._wants_first_line = False
        self._kept = 0
        self._just_kept: Problem | None = None
        self._weak: dict[str, None] = {}
        self._exit = ""

    def feed(self, line: str) -> None:
        if not (text := line.strip()) or not (self._left or _WORTH_A_LOOK.search(text)):
            return
        self._left = max(self._left - 1, 0)
        just_kept, self._just_kept = self._just_kept, None
        if ornament := _ORNAMENT.match(text):
            text = text[ornament.end() :]
        if UNDERLINE.match(text):
            if just_kept and len(just_kept.lines) > 1:
                just_kept.lines.pop()
        elif QUOTED_SOURCE.match(text):
            if label := re.match(r"[|│][ |_-]*+\^++ (.++)", text):
                self._keep(label[1])
        elif frame := parse_frame(text):
            if self.current:
                self.current.add_frame(frame)
        elif not (is_frame_without_source(text) or self._is_verdict(text) or self._is_title(text)):
            self._weigh(text, explained=line.startswith("E "))

    def _is_verdict(self, text: str) -> bool:
        if clues.NOTHING_RAN.search(text):
            self._nothing_ran = True
        elif totals := clues.totals_in(text[:300]):
            # Suites, files and tests are often counted in turn, and the tests are the most.
            if totals.passed is not None:
                self.passed = max(self.passed or 0, totals.passed)
            if totals.failed:
                self.failed, self.failed_at = True, self.position
                self.tests_failed_at = self.position if totals.of_tests else self.tests_failed_at
            self.checked |= not totals.of_tests and not totals.failed
        elif clues.EXIT.match(text):
            self._exit, self.failed_at = text, self.position
        elif clues.SUCCESS.match(text):
            self.checked = True
        else:
            return False
        self._leave()
        return True

    def _is_title(self, text: str) -> bool:
        if result := clues.result_in(text):
            heading, owner = self._heading, self._owner
            self._leave()
            if result.outcome != "failed":
                self.record(None, result.name, result.outcome)
                if owner and heading == result.name and owner in self.problems[-1:]:
                    self.problems.remove(self._by_name.pop(result.name[:MAX_NAME]))
            elif result.name != "failing tests" and not result.name.startswith("Console"):
                self.failed_at = self.tests_failed_at = self.position
                self._enter(result.name)
                self._wants_first_line = heading != result.name and not result.rest
                if result.rest:
                    self._keep(result.rest)
            return True
        if heading_line := clues.HEADING.match(text[:400]):
            self._leave()
            self._heading = clues.title_of(heading_line["name"] or heading_line["deno"])
            self._left = 3 * _FOLLOWING
            self._wants_first_line = text[0].isdigit()
        return bool(heading_line)

    def _weigh(self, text: str, explained: bool) -> None:
        if _SOURCE.match(text) and not explained:
            return
        error = EXCEPTION.match(text)
        if _ASIDE.search(text[:200]) and not error and "SC" not in text:
            self._left = self._left if self._owner or self._heading else 0
        elif _LOG_RECORD.match(text):
            self._note(text)
        elif error or clues.ERROR.search(text):
            if not self._owner and not self._heading:
                self.current = None
            if not text.startswith("Traceback"):
                self._keep(text)
        elif self._left and (clues.VALUE.search(text) or _DIFF.match(text)):
            self._keep(text)
        elif self._left and self._wants_first_line and re.search(r"\w\w", text):
            self._keep(text)
            self._wants_first_line = text.endswith(":")
        else:
            self._note(text)

    def _note(self, text: str) -> None:
        if len(self._weak) < _MAX_LINES and clues.FAILING_WORD.search(text):
            self._weak[text] = None

    def _enter(self, name: str) -> None:
        name = name[:MAX_NAME]
        if name not in self._by_name and len(self._by_name) < _MAX_LINES:
            self._by_name[name] = self.begin(Problem(None, name))
        self.complete &= name in self._by_name
        self.current = self._owner = self._by_name.get(name)
        self._left = _FOLLOWING

    def _leave(self) -> None:
        self.current = self._owner = self._heading = None
        self._left, self._wants_first_line = 0, False

    def _keep(self, text: str) -> None:
        if self._heading and not self._owner:
            self._enter(self._heading)
        self._left, self._wants_first_line = _FOLLOWING, text.endswith(":")
        if self._kept >= _MAX_LINES * 10:
            self.complete = False
            return
        self._kept += 1
        self._just_kept = problem = self.current or self.begin(Problem())
        if not (problem.kind or problem.lines) and (error := EXCEPTION.match(text)):
            problem.kind, text = error["kind"], error["message"] or ""
        if text not in problem.lines:
            problem.say(text)

    def verdict(self) -> bool | None:
        if self.failed or self.tests_failed_at:
            return True
        if self._nothing_ran and not self.passed:
            return None
        if self.failed_at:
            return True
        if self.passed or self.checked:
            return False
        if self.problems:
            return True
        return False if "passed" in self.tests.values() else None

    def reading(self) -> Reading:
        if not (failed := self.verdict()):
            self.problems = []
            return conclude([self])._replace(failed=failed)
        if not self.problems:
            for text in list(self._weak) or filter(None, [self._exit]):
                self.begin(Problem()).say(re.sub(r"\d++", "#", redact(text)))
        # Which test a line belongs to is a guess here, so the run's identities do not rest on it.
        names = _distinct([steady(redact(p.test)) for p in self.problems if p.test])
        lines = [
            _gist(text)
            for p in self.problems
            for text in [f"{p.kind}: {''.join(p.lines[:1])}", *p.lines[1:]]
        ]
        kinds = [
            p.kind or ("" if names else without_values(_gist(p.lines[0])))
            for p in self.problems
            if p.kind or p.lines
        ]
        reading = conclude([self])._replace(failed=True)
        if not self.problems:
            return reading
        return reading._replace(
            signature=digest([*names, *_distinct(lines)]), family=digest([*names, *kinds])
        )


def _gist(text: str) -> str:
    return steady(_PLACE.sub("", redact(text))).strip(": ")


def _distinct(texts: list[str]) -> list[str]:
    """Without those that another holds: a summary repeats a report, often shortened."""
    unique = sorted(set(texts), key=lambda text: (-len(text), text))
    kept: list[str] = []
    for text in unique[:_MAX_LINES]:
        part = f" {text[:-3]}" if text.endswith("...") else f" {text} "
        if text and not any(part in f" {longer} " for longer in kept):
            kept.append(text)
    return kept + unique[_MAX_LINES:]
