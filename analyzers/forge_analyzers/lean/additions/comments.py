"""What comments give away: stubs, code that is commented out, suppressions and narration."""

import re
from collections.abc import Iterator, Sequence

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import clip
from forge_analyzers.code.syntax.constructs import Comment, starting_on, strings_in
from forge_analyzers.code.syntax.outline import Symbol, Unparsed
from forge_analyzers.lean.additions.added import Added, Standing
from forge_analyzers.lean.additions.narration import find_narration
from forge_analyzers.lean.additions.survey import Survey, with_comments_above
from forge_analyzers.lean.files import ChangedFile

_UNFINISHED = r"(?:TODO|FIXME|XXX|HACK)\b|(?i:placeholder for|stub\b|not (?:yet )?implemented)"
_HAS_A_TICKET = r"#\d|[A-Z]{2}-\d|https?://"
_ENDS_AS_CODE = (";", ")", "{", "}", "),", "]")
_EMPTY_BODIES = ("", "pass", "...", "return", "returnNone", "returnnull", "returnnil")
_LABEL = r"[A-Z][a-z]+: "  # of a formula, which some grammars take for an annotated variable
_SHORT_LINE = 8  # characters
_HABIT = 3  # files of the repository with the same suppression


def find(survey: Survey) -> Iterator[Added]:
    for file in survey.code:
        fresh = survey.fresh(file)
        comments = starting_on(file.after.comments, fresh)
        stubs = [
            s for d in survey.new_definitions if d.file is file if (s := _stub(file, d.symbol))
        ]
        taken = {line for stub in stubs for line in stub.lines}
        yield from stubs
        for run in _runs(file, [comment for comment in comments if comment.line not in taken]):
            if added := _note(file, run) or _commented_code(file, run):
                taken |= added.lines
                yield added
        yield from _suppressions(survey, file, comments)
        yield from find_narration(survey, file, [c for c in comments if c.line not in taken])


def _runs(file: ChangedFile, comments: Sequence[Comment]) -> Iterator[list[Comment]]:
    """Comments on lines of their own that follow each other are one."""
    run: list[Comment] = []
    for comment in comments:
        is_alone = not file.new.code[comment.line - 1].strip()
        if run and not (is_alone and comment.line == run[-1].end + 1):
            yield run
            run = []
        run.append(comment)
    if run:
        yield run


def _stub(file: ChangedFile, symbol: Symbol) -> Added | None:
    """A new function that does nothing yet, and says so."""
    if symbol.kind not in ("function", "method") or len(symbol.lines) > 8:
        return None
    around = file.new.enclosing(symbol)[1:2]
    if symbol.annotations or any(outer.kind == "interface" for outer in around):
        return None
    lines = with_comments_above(file, symbol.lines)
    tokens = [token.text for token in file.after.tokens_on(range(symbol.body, symbol.end + 1))]
    body = tokens[tokens.index("{") + 1 : -1] if "{" in tokens and tokens[-1] == "}" else tokens
    is_empty = "".join(body).rstrip(";") in _EMPTY_BODIES
    says_so = any(re.match(_UNFINISHED, c.words) for c in starting_on(file.after.comments, lines))
    if body[:1] in (["throw"], ["raise"], ["panic"]) and not around:
        is_empty = True
        says_so |= any(re.match(_UNFINISHED, text) for text in strings_in(body))
    is_abstract = any(outer.bases for outer in around)
    if not (
        (is_empty and says_so)
        or (file.language.idioms.unimplemented.has_any(body) and not is_abstract)
    ):
        return None
    is_rare = not around or (says_so and not is_abstract)
    standing = Standing.RARE if is_rare else Standing.UNASKED
    return Added("stub", symbol.name, file, symbol.line, lines, standing, [], True)


def _note(file: ChangedFile, run: list[Comment]) -> Added | None:
    first = next((c for c in run if c.words[:4].isupper() and re.match(_UNFINISHED, c.words)), None)
    if first is None:
        return None
    lines = file.added_lines.intersection(range(first.line, run[-1].end + 1))
    standing = Standing.UNASKED if re.search(_HAS_A_TICKET, first.text) else Standing.RARE
    woven = bool(file.new.code[first.line - 1].strip())
    return Added("stub", clip(first.words, 50), file, first.line, lines, standing, (), woven)


def _commented_code(file: ChangedFile, run: list[Comment]) -> Added | None:
    if any(c.is_documentation or file.new.code[c.line - 1].strip() for c in run):
        return None
    for start, comment in enumerate(run[:3]):
        if start and run[start - 1].words.endswith(":"):
            break  # an example
        was_live = len(comment.words) > _SHORT_LINE and any(
            comment.words == old.strip() for hunk in file.hunks for old in hunk.removed
        )
        if was_live or _is_code(file, run[start:]):
            lines = file.added_lines.intersection(range(comment.line, run[-1].end + 1))
            # Where live code was commented out, that may be the very edit that was asked for.
            is_the_edit = was_live and not _is_rewritten_below(file, comment, run[-1].end + 1)
            is_a_formula = file.status == "added" and not run[-1].words.endswith(_ENDS_AS_CODE)
            is_usual = is_the_edit or is_a_formula or file.kind == "config"
            standing = Standing.UNASKED if is_usual else Standing.RARE
            name = clip(comment.words, 50)
            return Added(
                "commented-code", name, file, comment.line, lines, standing, (), is_the_edit
            )
    return None


def _is_rewritten_below(file: ChangedFile, comment: Comment, line: int) -> bool:
    opening = comment.words.split()[:1]
    return line in file.added_lines and file.new.code[line - 1].split()[:1] == opening


def _is_code(file: ChangedFile, run: list[Comment]) -> bool:
    from textwrap import dedent

    last = run[-1].words
    if re.match(_LABEL, run[0].words):
        return False
    if not (last.endswith(_ENDS_AS_CODE) or " = " in last) or not re.search(
        r"\w\(|\w = ", last + run[0].words
    ):
        return False
    from forge_analyzers.code.syntax.tree import count_errors

    text = dedent("\n".join(comment.text.lstrip("/#*").removesuffix("*/") for comment in run))
    # Some grammars take any row of words for a call without brackets.
    if re.search(r"\b[a-z]+ [a-z]+ [a-z]+ [a-z]+\b", re.sub(r"""(["'`]).*\1""", "", text)):
        return False
    try:
        return not count_errors(
            file.language.syntax.fragment.format(text),
            file.language._replace(syntax=file.language.syntax._replace(script=None)),
        )
    except Unparsed:
        return False


def _suppressions(
    survey: Survey, file: ChangedFile, comments: Sequence[Comment]
) -> Iterator[Added]:
    marks, fresh = file.language.idioms.suppressions, survey.fresh(file)
    found = [(c.words, c.line) for c in comments if "".join(c.words[:80].split()) in marks]
    for symbol in file.new.symbols:
        own = (a for a in symbol.annotations if a.line in fresh and marks.has_any(a.spellings))
        found += [(f"{mark.name}({mark.arguments})", mark.line) for mark in own]
    for text, line in found:
        name, _, reason = clip(text, 200).partition(" -- ")
        if (
            any(name in old for each in survey.parsed.files for old in each.old.lines)
            or survey.parsed.base.files_with(name) >= _HABIT
        ):
            standing = Standing.ACCOUNTED
        else:
            owner = file.new.owner_at(line)
            in_new_code = survey.is_large or (owner is not None and owner.line in fresh)
            is_considered = reason or (
                _names_a_rule(name, marks)
                and (in_new_code or survey.parsed.base.files_with(_mark_of(name)) >= _HABIT)
            )
            standing = Standing.UNASKED if is_considered else Standing.RARE
        yield Added(
            "suppression", clip(name, 60), file, line, frozenset([line]), standing, (), True
        )


def _mark_of(suppression: str) -> str:
    """Without the rule that it names: `type: ignore[` or `eslint-disable-line`."""
    opening = re.match(r"[^\[(]*[\[(]", suppression)
    return opening[0] if opening else suppression.split()[0]


def _names_a_rule(suppression: str, marks: Names) -> bool:
    """As against one that turns every check off."""
    written = "".join(suppression.split()).removesuffix("-line").removesuffix("-next")
    return written not in marks.written.replace("*", "").split()
