"""New sections in documents, and new pages."""

from collections.abc import Iterator

from forge_analyzers.base.names import Names, folder_of, stem_of
from forge_analyzers.base.text import clip
from forge_analyzers.lean.additions.added import Added, Standing
from forge_analyzers.lean.additions.survey import Survey
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.task.task import wants
from forge_analyzers.task.wishes import Wish

# An entry in one of these goes with any change.
_KEPT_AS_WORK_GOES = Names("*change* *history* *news* *release* *whats*new*")
_EVERY_PROJECT_HAS = Names("readme license licence contributing security code_of_conduct")
_CONTENT = Names("content posts _posts blog pages articles")
_SMALL_EDIT = 100  # added lines of code, which seldom need a page of their own
_UNDERLINES = ("===", "---", "~~~", "^^^")


def find(survey: Survey) -> Iterator[Added]:
    files, task = survey.parsed.files, survey.parsed.task
    code = [file for file in files if file.kind in ("source", "config")]
    code_lines = sum(len(file.added_lines) for file in code)
    for file in files:
        path = file.path.lower()
        if file.kind != "docs" or file.new.parsed or path in _KEPT_AS_WORK_GOES:
            continue
        is_named = task is not None and task.names_file(file.path)
        accounted = is_named or not code or _CONTENT.has_any(path.split("/"))
        standing = Standing.ACCOUNTED if accounted else Standing.UNASKED
        is_new_page = file.status == "added" and stem_of(path) not in _EVERY_PROJECT_HAS
        if standing is Standing.UNASKED and is_new_page and code_lines <= _SMALL_EDIT:
            standing = standing if _is_in_the_manual(survey, file) else Standing.RARE
        for title, lines in _sections(survey, file):
            yield Added(
                "doc-section", clip(title, 50), file, lines.start, frozenset(lines), standing
            )


def _is_in_the_manual(survey: Survey, page: ChangedFile) -> bool:
    """A new feature's page, which another page beside it links to."""
    beside = (
        file
        for file in survey.parsed.files
        if file.status == "modified" and folder_of(file.path) == folder_of(page.path) != ""
    )
    lines = (line for file in beside for hunk in file.hunks for line in hunk.added)
    is_linked = any(stem_of(page.path) in line for line in lines)
    return is_linked and wants(survey.parsed.task, Wish.FEATURE)


def _sections(survey: Survey, file: ChangedFile) -> Iterator[tuple[str, range]]:
    """At most one for each hunk: from its first new heading on."""
    headings = _headings(file.new.lines)
    for hunk in file.hunks:
        span = range(hunk.new_start, hunk.new_start + len(hunk.added))
        new = [line for line in headings if line in span and line in survey.fresh(file)]
        if len(new) > len(_headings(hunk.removed)) and span.stop - new[0] > 2:
            yield file.new.lines[new[0] - 1].strip("# "), range(new[0], span.stop)


def _headings(lines: list[str]) -> list[int]:
    found, fenced = [], False
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=False), 1):
        fenced ^= line.lstrip().startswith("```")
        is_marked = line.startswith("#") and line.lstrip("#").startswith(" ")
        is_underlined = below.startswith(_UNDERLINES) and len(below) >= len(line) > 0
        if not fenced and (is_marked or is_underlined):
            found.append(number)
    return found
