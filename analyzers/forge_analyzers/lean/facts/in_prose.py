"""Additions that comments and documents give away, such as stubs, narration and new sections."""

import re
from collections.abc import Iterator, Sequence

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import clip, count, stems
from forge_analyzers.code.syntax.constructs import Comment, starting_on, strings_in
from forge_analyzers.code.syntax.outline import CALLABLE
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import Added, NewCode, ParsedChange, with_comments_above

_UNFINISHED = r"(?:TODO|FIXME|XXX|HACK)\b|(?i:placeholder for|stub\b|not (?:yet )?implemented)"
_MAX_STUB_LINES = 8
_FOR_OLD_USERS = (
    r"(?i)^\W*+deprecated\b|\bbackwards?.compat|\bfor compat|\balias(?:es)?(?: for\b| of\b|\W*$)"
    r"|\bold(?:er)? (?:clients?|callers?|name)\b"
)
_ABOUT_THE_EDIT = r"(?i)(?:updated|changed|added|modified|fixed|removed)\b"
# A call, an assignment or a `return`, with no row of plain words outside its strings.
_STATEMENT = r"(?:\w+ ){0,2}[\w.$\[\]]+(?:\(.*[;){]| [-+:]?= \S.*)|return \S*[;)\]]"
_PLAIN_WORDS = r"\b[a-z]+ [a-z]+ [a-z]+ [a-z]+\b"
_MAX_COMMENT = 300  # characters that are looked at
_MAX_NARRATING_WORDS = 10
_MIN_NARRATION = 3  # comments in one file
_CODE_LINES_A_COMMENT = 20  # any sparser, and comments are headings over blocks
_GOES_WITH_ANY_CHANGE = Names("*change* *history* *news* *release*")
_CONTENT_FOLDERS = Names("content posts _posts blog pages articles")
_UNDERLINES = ("===", "---", "~~~", "^^^")


def find(parsed: ParsedChange) -> Iterator[Added]:
    for code in parsed.code:
        comments = starting_on(code.file.after.comments, code.lines)
        stubs = [*_stubs(code)]
        yield from stubs
        taken = {line for stub in stubs for line in stub.lines}
        for comment in comments:
            if comment.line not in taken and (added := _told_by(code.file, comment)):
                # The comments right below go on from this one.
                if added.kind == "suppression" or comment.line - 1 not in taken:
                    yield added
                taken.add(comment.line)
        yield from _marked_definitions(code)
        yield from _narration(parsed, code, [c for c in comments if c.line not in taken])
    yield from _doc_sections(parsed)


def _stubs(code: NewCode) -> Iterator[Added]:
    """New functions that only say that they are not written yet. A method may be abstract."""
    file = code.file
    for symbol in code.symbols:
        if symbol.kind != "function" or len(symbol.lines) > _MAX_STUB_LINES:
            continue
        body = [token.text for token in file.after.tokens_on(symbol.lines)]
        says_so = any(re.match(_UNFINISHED, text) for text in strings_in(body))
        if file.language.idioms.unimplemented.has_any(body) or (says_so and "throw" in body):
            span = with_comments_above(file, symbol.lines)
            yield Added("stub", symbol.name, file, symbol.line, span, known_as=symbol.name)


def _told_by(file: ChangedFile, comment: Comment) -> Added | None:
    words, line = comment.words[:_MAX_COMMENT], comment.line
    name, span = clip(words, 50), range(line, comment.end + 1)
    woven = bool(file.new.code[line - 1].strip())  # it shares its line with code
    if "".join(words.split()) in file.language.idioms.suppressions:
        return Added("suppression", name, file, line)
    if re.match(_UNFINISHED, words):
        return Added("stub", name, file, line, span, woven=woven)
    if re.search(_FOR_OLD_USERS, words):
        below = line if woven else min(comment.end + 1, len(file.new.lines))
        symbol = file.new.symbol_at(below)
        if symbol and below <= symbol.body:
            return Added("alias", symbol.name, file, below, symbol.lines, known_as=symbol.name)
        return Added("alias", clip(file.new.code[below - 1].strip(), 40) or name, file, below)
    if not woven and not comment.is_documentation and _is_code(words):
        return Added("commented-code", name, file, line, span, woven=False)
    return None


def _is_code(words: str) -> bool:
    without_strings = re.sub(r"""(["'`]).*\1""", '""', words)
    return bool(re.fullmatch(_STATEMENT, words)) and not re.search(_PLAIN_WORDS, without_strings)


def _marked_definitions(code: NewCode) -> Iterator[Added]:
    """Annotations that silence a checker, or that say of a new definition that it is old."""
    file = code.file
    for symbol in file.new.symbols:
        for mark in symbol.annotations:
            if mark.line not in code.lines:
                continue
            if file.language.idioms.suppressions.has_any(mark.spellings):
                name = clip(f"{mark.name}({mark.arguments})", 50)
                yield Added("suppression", name, file, mark.line)
            elif "deprecated" in mark.name.lower() and symbol.kind in CALLABLE:
                yield Added("alias", symbol.name, file, mark.line, known_as=symbol.name)


def _narration(parsed: ParsedChange, code: NewCode, comments: Sequence[Comment]) -> Iterator[Added]:
    """A run of comments that only repeat the code below them."""
    file = code.file
    if len(comments) < _MIN_NARRATION:
        return
    lines = [comment.line for comment in comments if _narrates(file.new.code, comment)]
    if len(lines) >= _MIN_NARRATION:
        is_usual = parsed.is_large or len(code.lines) > _CODE_LINES_A_COMMENT * len(lines)
        woven = any(file.new.code[line - 1].strip() for line in lines)
        name = count(len(lines), "comment")
        yield Added("narration", name, file, lines[0], lines, is_usual, woven=woven)


def _narrates(code: list[str], comment: Comment) -> bool:
    """Whether it tells of the edit, or the code has half of the words after its first."""
    words = comment.words.split()
    is_short = comment.end == comment.line and 1 < len(words) <= _MAX_NARRATING_WORDS
    if not is_short or comment.is_documentation:
        return False
    if re.match(_ABOUT_THE_EDIT, comment.words):
        return True
    shown = {stem[:3] for stem in stems(" ".join(code[comment.line - 1 : comment.line + 2]))}
    said = [stem for word in words[1:] if len(word) > 3 or word.isupper() for stem in stems(word)]
    return bool(said) and 2 * sum(stem[:3] in shown for stem in said) >= len(said)


def _doc_sections(parsed: ParsedChange) -> Iterator[Added]:
    """At most one for each hunk of a document: from its first new heading on."""
    files, task = parsed.files, parsed.task
    only_documents = all(file.kind not in ("source", "config") for file in files)
    for file in files:
        path = file.path.lower()
        if file.kind != "docs" or file.new.parsed or path in _GOES_WITH_ANY_CHANGE:
            continue
        is_named = task is not None and task.names_file(file.path)
        asked = is_named or only_documents or _CONTENT_FOLDERS.has_any(path.split("/"))
        headings = _headings(file.new.lines)
        for hunk in file.hunks:
            end = hunk.new_start + len(hunk.added)
            new = [line for line in range(hunk.new_start, end) if line in headings]
            if len(new) > len(_headings(hunk.removed)) and end - new[0] > 2:
                title = clip(file.new.lines[new[0] - 1].strip("# "), 50)
                span, known_as = range(new[0], end), file.path if is_named else ""
                yield Added("doc-section", title, file, new[0], span, asked, known_as, woven=False)


def _headings(lines: list[str]) -> set[int]:
    found, fenced = set(), False
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=False), 1):
        fenced ^= line.lstrip().startswith("```")
        is_marked = line.startswith("#") and line.lstrip("#").startswith(" ")
        is_underlined = below.startswith(_UNDERLINES) and len(below) >= len(line) > 0
        if not fenced and (is_marked or is_underlined):
            found.add(number)
    return found
