"""Reads an XML report of any known format as a stream."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import decode
from forge_analyzers.runners.logs.formats._format import ReportFormat
from forge_analyzers.runners.logs.formats.junit import Junit
from forge_analyzers.runners.logs.formats.nunit import Nunit
from forge_analyzers.runners.logs.formats.robot import Robot
from forge_analyzers.runners.logs.formats.testng import TestngReport
from forge_analyzers.runners.logs.formats.trx import Trx
from forge_analyzers.runners.logs.formats.xunit import Xunit
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.logs.signature import conclude

_FORMATS = (Junit, Trx, Nunit, Xunit, TestngReport, Robot)
_STEP = 65_536
# The parser holds a whole element's text, such as a test's captured output.
_MAX_ELEMENT = 32_000_000
_ROOT = r"(?s)\s*+(?:(?:<!--.*?-->|<[?!][^>]*+>)\s*+)*+<([\w-]++)[\s>/]"
# Runners copy colour codes into their reports, though XML forbids them. A prolog may not stand
# inside the element that is put around the documents.
_UNWANTED = (
    r"(?:\x1b|&#27;|&#x1[bB];)(?:\[[\d;]*+m)?|[\0-\x08\x0b\x0c\x0e-\x1f\ufeff]"
    r"|<\?xml [^<>]*+>|<!DOCTYPE [^<>\[]*+>"
)


def format_of(head: str) -> type[ReportFormat] | None:
    root = re.match(_ROOT, head)
    return next((known for known in _FORMATS if root and root[1] in known.roots), None)


def read_junit(data: bytes) -> Reading:
    """Raises `ForgeError` unless the data is a whole report."""
    text = decode(data)
    report = (format_of(text) or Junit)()
    if fault := _Parser(report).parse([text]):
        form = "JUnit XML" if isinstance(report, Junit) else "XML"
        message = f"cannot read the {form} report ({fault}); have the runner write it again"
        raise ForgeError("bad-input", message)
    return conclude([report])


def read_stream(report: ReportFormat, pieces: Iterable[str]) -> Reading:
    """A report that breaks off shows the failures before the break, but never a pass."""
    fault = _Parser(report).parse(pieces)
    reading = conclude([report])
    return reading._replace(failed=reading.failed or None, complete=False) if fault else reading


class _Parser:
    def __init__(self, report: ReportFormat) -> None:
        self._report = report
        self._open: list[Element] = []
        self._whole = False

    def parse(self, pieces: Iterable[str]) -> str | None:
        """Gives the fault, if any."""
        fault = self._feed(pieces)
        self._report.finish()
        self._report.ended = fault is None
        return fault

    def _feed(self, pieces: Iterable[str]) -> str | None:
        parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
        parser.feed("<reports>")  # there may be several, as from `cat *.xml`
        next(parser.read_events())
        pending = 0
        try:
            for part in _parts(pieces):
                parser.feed(re.sub(_UNWANTED, "", part))
                pending += len(part)
                for event, element in parser.read_events():  # type: ignore[misc]
                    assert isinstance(element, Element)
                    pending = 0
                    self._visit(str(event), element)
                if pending > _MAX_ELEMENT:
                    return f"an element is over the limit of {_MAX_ELEMENT:,} characters"
        except ParseError as error:
            return None if self._whole else str(error)  # a runner may print more after it
        if self._open:
            return f"it ends inside <{self._open[-1].tag}>"
        return None if self._whole else "it has no <testsuite> element"

    def _visit(self, event: str, element: Element) -> None:
        if event == "start":
            element.tag = element.tag.rpartition("}")[2]  # without its namespace
            self._open.append(element)
            self._whole = False
            return
        if not self._open:
            return
        self._open.pop()
        self._report.read(element, self._open)
        if not self._open:
            self._whole = element.tag in self._report.roots
            element.clear()
        elif element.tag not in self._report.details:
            self._open[-1].remove(element)


def _parts(pieces: Iterable[str]) -> Iterator[str]:
    """Of bounded size, and not cut inside a short tag."""
    rest = ""
    for piece in pieces:
        for start in range(0, len(piece), _STEP):
            part = rest + piece[start : start + _STEP]
            cut = part.rfind("<", -200)
            part, rest = (part, "") if cut < 0 else (part[:cut], part[cut:])
            yield part
    yield rest
