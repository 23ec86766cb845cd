"""Reads a tool that has no reader: the tests marked as failed, and the lines that tell why."""

import re
from collections import Counter

from forge_analyzers.base.redaction import redact
from forge_analyzers.runners.logs import clues
from forge_analyzers.runners.logs.noise import steady, without_values
from forge_analyzers.runners.logs.reader import (
    EXCEPTION,
    MAX_NAME,
    QUOTED_SOURCE,
    UNDERLINE,
    LogReader,
    Problem,
    indent_of,
    is_frame_without_source,
    parse_frame,
)
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.logs.signature import conclude, digest

_MAX_FAILURES = 400
_FOLLOWING = 20  # lines after a title or an error that may still belong to it


class Fallback(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self.failed_at = 0  # the last line to say outright that something failed
        self.tests_failed_at = 0
        self.counts_failed_tests = False
        self._nothing_ran = False
        self._by_name: dict[str, Problem] = {}
        self._heading: str | None = None  # a test that has not yet shown that it failed
        self._in_pending = False
        self._left = 0
        # Lines indented further than this are part of the report, whatever they say.
        self._margin: int | None = None
        self._kept_at = -1
        self._weak: dict[str, None] = {}
        self._commonly_marked: set[str] = set()
        self._exit = ""
        self._last_words: list[str] = []

    def feed(self, line: str) -> None:
        text = line.strip()
        if not text or not (self._left or text in self._by_name or clues.worth_a_look(text)):
            return
        self._left = max(self._left - 1, 0)
        if not self._left:
            self._leave()
        if ornament := clues.ORNAMENT.match(text):
            text = text[ornament.end() :]
        indent = len(line) - len(text) if line.startswith("#") else indent_of(line)
        if UNDERLINE.match(text):
            if self.current and self._kept_at == self.position - 1:
                del self.current.lines[max(len(self.current.lines) - 1, 1) :]
        elif QUOTED_SOURCE.match(text):
            if label := re.match(r"[|│][ |_-]*+\^++ (.++)", text):
                self._keep(label[1])
        elif frame := parse_frame(text.lstrip("\u203a-> ")):
            if self.current or (self._heading and self._margin is not None):
                problem = self.current or self._enter(self._heading or "")
                problem.add_frame(frame)
                self._margin = None if problem.kind or problem.lines else self._margin
        elif is_frame_without_source(text) or self._is_verdict(text):
            return
        elif not self._is_title(text, indent):
            self._weigh(text, indent, explained=line.startswith("E "))

    def _is_verdict(self, text: str) -> bool:
        if clues.NOTHING_RAN.search(text):
            self._nothing_ran = True
            self._close()
        elif totals := clues.totals_in(text[:300]):
            # Suites, files and tests are often counted in turn, and the tests are the most.
            if totals.passed is not None:
                self.passed = max(self.passed or 0, totals.passed)
            if totals.failed:
                self.failed, self.failed_at = True, self.position
                if totals.of_tests:
                    self.counts_failed_tests, self.tests_failed_at = True, self.position
            self.checked |= not totals.of_tests and not totals.failed
            self._close()
        elif clues.EXIT.match(text):
            self._exit, self.failed_at = text, self.position
        elif clues.SUCCESS.match(text):
            self.checked = True
            self._close()
        elif section := clues.SECTION.match(text):
            self._in_pending = bool(section["pending"])
        else:
            return False
        self._leave()
        return True

    def _close(self) -> None:
        self.ended, self.totals_at = True, self.position

    def _is_title(self, text: str, indent: int) -> bool:
        if result := clues.result_in(text):
            # Failures are often listed again below the summary; passes are not.
            self.ended &= result.outcome != "passed"
            if result.outcome == "failed":
                if clues.COMMON_MARK.search(text) and self.complete:
                    self._commonly_marked.add(result.name)
                self._fail(result, indent)
                return True
            if self._heading == result.name and result.name in self._by_name:
                self.problems.remove(self._by_name.pop(result.name))  # it only logged an error
            self._leave()
            self.record(None, result.name, result.outcome)
        elif (heading := clues.HEADING.match(text[:400])) and re.search(r"[^\W_]", text):
            self._leave()
            if not self._in_pending:
                self._heading = clues.title_of(heading["name"] or heading["located"])[:MAX_NAME]
                self._left = 3 * _FOLLOWING
                self._margin = (indent or -1) if text[0].isdigit() else None
        elif self._heading in ("Failure", "Error") and not self.current:
            self._heading = clues.title_of(text.partition(" [")[0])[:MAX_NAME]
        elif known := self._named_again(text):
            self._leave()
            self._enter(known)
        else:
            return False
        return True

    def _named_again(self, text: str) -> str | None:
        """A list of results may be followed by reports, each under a test's bare name."""
        if text in self._by_name:
            return text
        if self._kept_at == self.position - 1 or len(self._by_name) > 50 or len(text) < 4:
            return None
        return next((name for name in self._by_name if name.startswith(f"{text} ")), None)

    def _fail(self, result: clues.ResultLine, indent: int) -> None:
        self.failed_at = self.tests_failed_at = self.position
        own_title = result.name.rpartition(" > ")[2]
        if own_title in self._by_name and result.name not in self._by_name:
            listed = self._by_name.pop(own_title)  # a report may add the suite to the name
            listed.test = result.name[:MAX_NAME]
            self._by_name[listed.test] = listed
        before = self.current
        self._leave()
        if before and not before.test and result.name not in self._by_name:
            before.test = result.name[:MAX_NAME]  # some tools name a test after its error
            self._by_name[before.test] = before
        elif not (before and before.test == result.name and before.lines):
            self._enter(result.name)
            self._margin = indent
            if result.rest:
                self._keep(result.rest)

    def _weigh(self, text: str, indent: int, explained: bool) -> None:
        if clues.LABEL.match(text) or (clues.SOURCE.match(text) and not explained):
            if re.match(r"(?i)(?:standard|captured) (?:out|err)|std(?:out|err)", text):
                self._margin = None
            return
        error = EXCEPTION.match(text)
        inside = self._margin is not None and indent > self._margin
        if clues.LOG_RECORD.match(text):
            self._note(text)
        elif not (error or inside) and clues.ASIDE.search(text[:200]):
            if not (self._heading or (self.current and self.current.test)):
                self._leave()
        elif error or clues.ERROR.search(text):
            wrapped = text.startswith("[") and self._kept_at == self.position - 1
            if self.current and not (self.current.test or wrapped):
                self.current = None
            self._keep(text)
            if self._margin is None and not (error or clues.PLACE.match(text)):
                self._margin = indent
        elif inside or (self._left and clues.VALUE.search(text)) or self._continues():
            self._keep(text)
        else:
            self._note(text)

    def _continues(self) -> bool:
        """After a line that announces more, such as `Expected equality of these values:`."""
        if not (self.current and self._kept_at == self.position - 1):
            return False
        return any(line.endswith(":") for line in self.current.lines[-6:])

    def _note(self, text: str) -> None:
        if len(self._weak) < _MAX_FAILURES and clues.FAILING_WORD.search(text):
            self._weak[text] = None

    def _enter(self, name: str) -> Problem:
        name = name[:MAX_NAME]
        self.current = self._by_name.get(name) or self._admit(Problem(None, name))
        self._left = _FOLLOWING
        return self.current

    def _admit(self, problem: Problem) -> Problem:
        if len(self.problems) >= _MAX_FAILURES:
            self.complete = False
        else:
            self.problems.append(problem)
            if problem.test:
                self._by_name[problem.test] = problem
        return problem

    def _leave(self) -> None:
        self.current = self._heading = self._margin = None
        self._left = 0

    def _keep(self, text: str) -> None:
        if not self.current:
            self.current = self._enter(self._heading) if self._heading else self._admit(Problem())
        problem = self.current
        self._left, self._kept_at = _FOLLOWING, self.position
        text = text.removeprefix("error: ")
        if not (problem.kind or problem.lines) and (error := EXCEPTION.match(text)):
            problem.kind, text = error["kind"], error["message"] or ""
        if text not in problem.lines:
            problem.say(text)

    def finish(self) -> None:
        """A mark that any tool may print names a test only where tests are known to have run."""
        if self.counts_failed_tests or "passed" in self.tests.values():
            return
        for problem in self.problems:
            if problem.test in self._commonly_marked and not clues.TEST_NAME.search(problem.test):
                problem.lines.insert(0, problem.test)
                problem.test = None

    def names_failed_tests(self) -> bool:
        named = self.tests_failed_at and any(problem.test for problem in self.problems)
        return self.counts_failed_tests or bool(named)

    def job_failed(self, last_words: list[str]) -> None:
        self.failed, self._last_words = True, last_words

    def job_passed(self) -> None:
        """Whatever looked like an error did no harm."""
        self.problems, self.failed_at, self.tests_failed_at = [], 0, 0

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
            last_words = "\n".join(self._last_words) or self._exit
            for text in list(self._weak) or filter(None, [last_words]):
                self.begin(Problem()).say(re.sub(r"\d++", "#", redact(text)))
        reading = conclude([self])._replace(failed=True)
        # A lone exception may be the end of a traceback that was cut, and is identified alike.
        if [bool(p.kind and not p.test) for p in self.problems] in ([], [True]):
            return reading
        signature, family = _identities(self.problems)
        return reading._replace(signature=signature, family=family)


def _identities(problems: list[Problem]) -> tuple[str, str]:
    """Which test a line belongs to is a guess, so these rest on the names and lines apart."""
    names = _distinct([_gist(p.test).replace("::", " ") for p in problems if p.test])
    firsts = [": ".join(filter(None, [p.kind.rpartition(".")[2], *p.lines[:1]])) for p in problems]
    lines = _distinct([_gist(t) for t in [*firsts, *(t for p in problems for t in p.lines[1:])]])
    kinds = [p.kind.rpartition(".")[2] for p in problems if p.kind]
    if not names:
        # One complaint in fewer places is progress.
        places = Counter(_gist(text) for text in set(firsts))
        lines += [f"{text} x{number}" for text, number in places.items() if number > 1]
        kinds = kinds or [without_values(re.sub(r"^error\W*+", "", text)) for text in places]
    return digest([*names, *lines]), digest([*names, *kinds])


def _gist(text: str) -> str:
    return steady(clues.PLACE.sub("", redact(text))).strip(":- ")


def _distinct(texts: list[str]) -> list[str]:
    """Without those that another holds: a summary repeats a report, often shortened."""
    unique = sorted(set(texts), key=lambda text: (-len(text), text))
    kept: list[str] = []
    for text in unique[:_MAX_FAILURES]:
        part = f" {text[:-3]}" if text.endswith("...") else f" {text} "
        if text and not any(part in f" {longer} " for longer in kept):
            kept.append(text)
    return kept + unique[_MAX_FAILURES:]
