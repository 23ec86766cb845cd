"""Comments that only say what the next line does, or what the edit did."""

import re
from collections.abc import Iterator, Sequence

from forge_analyzers.base.text import count, name_parts, stems
from forge_analyzers.code.syntax.constructs import Comment
from forge_analyzers.lean.additions.added import Added, Standing
from forge_analyzers.lean.additions.survey import Survey
from forge_analyzers.lean.files import ChangedFile

# These say in words what code says with a keyword or an operator.
_NARRATING = frozenset(
    """
    add append assign build calculate call cast check clear compute convert create declare decrement
    define delete extract fetch filter find get grab import increment initialise initialize insert
    iterate join loop make map now open parse push read remove render reset return save set sort
    split store then update use
    """.split()
)
_EMPTY = _NARRATING | frozenset(
    """
    a all an and as at back each empty every for from has if in into is it its new of on onto out
    over the this through to up value variable whether with
    """.split()
)
_ABOUT_THE_EDIT = (
    r"(?i)(?:updated|changed|added|modified|new|fix|fixed|removed)(?::| from\b| to\b| this\b)"
    r"|(?:added|removed) |.*\((?:previously|was|changed|new)\b"
)
_GIVES_A_REASON = (
    r"(?i)\b(?:because|since|so|otherwise|avoid|prevent|ensure|must|may|only|unless|but|not|never"
    r"|when|until|e\.g|note|needed|required)\b|[;\u2014]| - "
)
_MAX_WORDS = 10
_MIN_RUN = 3
_CODE_LINES_EACH = 10  # sparser than this, comments are headings over blocks
_ITS_LINES = 2


def find_narration(
    survey: Survey, file: ChangedFile, comments: Sequence[Comment]
) -> Iterator[Added]:
    if len(comments) < _MIN_RUN:
        return
    run = [comment for comment in comments if _narrates(file.new.code, comment)]
    if len(run) < _MIN_RUN:
        return
    code_lines = sum(bool(file.new.code[line - 1].strip()) for line in file.added_lines)
    old_lines = sum(bool(line.strip()) for line in file.old.code)
    old = sum(_narrates(file.old.code, comment) for comment in file.old.constructs.comments)
    is_habit = old >= _MIN_RUN and old * 5 * _CODE_LINES_EACH >= old_lines
    if is_habit or code_lines > 2 * _CODE_LINES_EACH * len(run):
        standing = Standing.ACCOUNTED
    else:
        is_dense = code_lines <= _CODE_LINES_EACH * len(run)
        standing = Standing.RARE if is_dense and not survey.is_large else Standing.UNASKED
    lines = frozenset(comment.line for comment in run)
    woven = any(file.new.code[line - 1].strip() for line in lines)
    yield Added(
        "narration", count(len(run), "comment"), file, run[0].line, lines, standing, (), woven
    )


def _narrates(code: list[str], comment: Comment) -> bool:
    words = comment.words.split()
    if comment.end > comment.line or not 1 < len(words) <= _MAX_WORDS or comment.is_documentation:
        return False
    if re.match(_ABOUT_THE_EDIT, comment.words):
        return True
    if words[0].lower() not in _NARRATING or re.search(_GIVES_A_REASON, comment.words):
        return False
    own = code[comment.line - 1].strip()
    told = own or " ".join(
        [line for line in code[comment.line : comment.line + 4] if line.strip()][:_ITS_LINES]
    )
    said = {
        stem for part in name_parts(comment.words) if part not in _EMPTY for stem in stems(part)
    }
    shown = {stem[:3] for stem in stems(told)}
    return bool(told) and 2 * sum(stem[:3] in shown for stem in said) >= len(said)
