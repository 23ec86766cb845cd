"""The task, read once: its words, and the code that it names."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from forge_analyzers.errors import ForgeError
from forge_analyzers.words import identifiers, stems

MAX_TASK_CHARACTERS = 200_000

_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)
_PATH_LIKE = re.compile(r"[\w./\\@+-]+")
# "fix(parser): ..." keeps its scope; the type says nothing about which code is meant.
_COMMIT_TYPE = re.compile(r"^(?:fix|feat|chore|refactor|perf|bug|enh|maint)(?=[(:!])", re.I)


class Task(NamedTuple):
    text: str
    subject: str  # the first line
    prose: str  # the text without fenced code and without a template's comments
    words: Counter[str]  # stems; those of the subject count twice
    names: frozenset[str]  # identifiers, as written
    paths: frozenset[str]  # anything that looks like a file or folder, in lower case

    def says(self, *words: str) -> bool:
        """Whether the task has one of these words, in any inflection."""
        return any(all(stem in self.words for stem in stems(word)) for word in words)

    def names_file(self, path: str) -> bool:
        parts = path.lower().split("/")
        return any("/".join(parts[start:]) in self.paths for start in range(len(parts)))


def read_task(text: str) -> Task | None:
    """None for a text with nothing in it."""
    if len(text) > MAX_TASK_CHARACTERS:
        message = f"the task is over the limit of {MAX_TASK_CHARACTERS:,} characters; shorten it"
        raise ForgeError("too-large", message)
    text = _without_comments(text).strip()
    if not text:
        return None
    subject = text.partition("\n")[0]
    words = Counter(stems(_COMMIT_TYPE.sub("", text)) + stems(_COMMIT_TYPE.sub("", subject)))
    tokens = (token.replace("\\", "/").rstrip(".") for token in _PATH_LIKE.findall(text.lower()))
    paths = {token.removeprefix("./") for token in tokens if "/" in token or "." in token}
    # A traceback gives a path from another machine, of which only the end is ours.
    paths |= {posixpath.basename(path) for path in paths if path.startswith("/")}
    prose = "\n".join(_FENCE.split(text)[::2])
    return Task(text, subject, prose, words, frozenset(identifiers(text)), frozenset(paths))


def _without_comments(text: str) -> str:
    first, *rest = text.split("<!--")
    return first + "".join(part.rpartition("-->")[2] for part in rest)
