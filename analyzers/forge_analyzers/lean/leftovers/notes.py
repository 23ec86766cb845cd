"""An account of the work, written into a file."""

import re

from forge_analyzers.base.names import Names, folder_of, stem_of
from forge_analyzers.base.text import clip, listed
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.leftovers.sorts import NOTE, Leftover, ending_of, name_words

PROSE_ENDINGS = ("md", "markdown", "txt", "rst")
# Documents that people and hosts look for by name.
USUAL_DOCUMENTS = Names(
    "readme* changelog* changes history news release* license* licence* copying notice"
    " authors contributors contributing security code_of_conduct support governance maintainers"
    " upgrading migration* install* index *template*"
)

_NOTE_NAME = (
    r"(?:^|_)(?:summary|findings|investigation|solution|changes_made|scratch|scratchpad)$"
    r"|^(?:(?:bug_?)?fix(?:es)?|implementation|debug(?:ging)?|refactor(?:ing)?|verification)"
    r"_(?:notes|report|plan|complete|details|explanation|applied|analysis)$"
)
_ACCOUNT_TITLE = (
    r"\b(?:fix(?:es|ed)?|summary|implementation|implemented|complete|completed|changes|report"
    r"|walkthrough|handoff|refactor(?:ing)?)\b"
)
# A manual says how things are. These headings say what somebody did.
_TELLS_WHAT_WAS_DONE = (
    r"what (?:i |we |was |has been )?(?:changed|did|done|fixed|added|implemented|built|wrong)"
    r"|(?:summary of|key|code) changes|(?:changes|fix|fixes) (?:made|applied|implemented)"
    r"|files? (?:changed|modified|touched|created|added|updated)|(?:changed|modified|new) files"
    r"|root cause|the (?:fix|bug)$|(?:work|tasks?) (?:done|completed)"
    r"|before (?:and|/|vs\.?) after|(?:tests?|testing) (?:results|performed|done|added)"
)
_GOES_WITH_AN_ACCOUNT = (
    r"(?:summary|(?:the )?(?:problem|solution|issue)|result|impact|verification|testing|status"
    r"|how to (?:test|verify)|test plan|next steps|follow.ups?|before|after|benefits|changes"
    r"|fix|fixes)$"
)
_ENOUGH = 3


def account_of_work(file: ChangedFile, neighbours: frozenset[str]) -> Leftover | None:
    folder, words = folder_of(file.path), name_words(file.path)
    if ending_of(file.path) not in PROSE_ENDINGS:
        return None
    # A book's table of contents is SUMMARY.md, and its pages may be called anything.
    stands_out = not folder or (stem_of(file.path).isupper() and "_" in words)
    if stands_out and re.search(_NOTE_NAME, words):
        return Leftover(NOTE, "it is named as an account of the work")
    if words in USUAL_DOCUMENTS or file.kind != "docs" or "/." in f"/{folder}":
        return None
    if not stands_out and _is_a_collection(folder, neighbours):
        return None
    title, *headings = _headings(file.new.lines) or [""]
    telling = [h for h in headings if re.match(_TELLS_WHAT_WAS_DONE, h.lower())]
    usual = [h for h in headings if re.match(_GOES_WITH_AN_ACCOUNT, h.lower())]
    titled = bool(re.search(_ACCOUNT_TITLE, f"{title.lower()} {words.replace('_', ' ')}"))
    ticked = sum("✅" in line or "- [x]" in line for line in file.new.lines) > 1
    if not (telling or titled) or 2 * len(telling) + len(usual) + titled + ticked < _ENOUGH:
        return None
    shown = listed([f'"{clip(heading, 40)}"' for heading in [*telling, *usual] or [title]])
    return Leftover(NOTE, f"it reads as an account of the work, under {shown}")


def _is_a_collection(folder: str, neighbours: frozenset[str]) -> bool:
    """A project that keeps plans, decisions or posts gives them a folder."""
    if folder.startswith(("doc/", "docs/")):
        return folder.count("/") > 1
    endings = {ending_of(path) for path in neighbours if folder_of(path) == folder} - {""}
    return bool(endings) and endings.issubset(PROSE_ENDINGS)


def _headings(lines: list[str]) -> list[str]:
    """Without their marks, numbers and emoji."""
    headings, fenced = [], False
    for line in lines:
        fenced ^= line.startswith("```")
        if not fenced and (line.startswith("#") or re.fullmatch(r"\*\*[^*]+\*\*:?", line)):
            headings.append(re.sub(r"^[\W\d]+", "", line[:200]).rstrip("*:#✅ "))
    return list(dict.fromkeys(headings))
