"""What a task asks for, as against what it merely mentions."""

import re
from functools import lru_cache

from forge_analyzers.task.reading.task import Task

_SHORT_TASK = 400  # characters; a longer one is a report, most of which describes
_MAX_SENTENCE = 400  # bounds the work of every pattern that reads one
_SENTENCE_END = r"[.!?;](?:\s|$)|\n"
_NEGATED_CLAUSE = r"\b(?:do not|don't|dont|never|without|no|avoid)\b[^,]*"
_INSTRUCTION = (
    r"(?:[-*] )?(?:(?:please|also|then|and|can you|could you),? )*"
    r"(?:add|write|create|include|keep|leave|save|implement|introduce|extract|provide|expose)\b"
)


def sentences(text: str) -> list[str]:
    """In lower case, with single spaces and plain apostrophes."""
    parts = re.split(_SENTENCE_END, text.lower().replace("\u2019", "'"))
    return [" ".join(part.split())[:_MAX_SENTENCE] for part in parts if part.strip()]


def is_short(task: Task) -> bool:
    return len(task.text) <= _SHORT_TASK


def asks(task: Task | None, pattern: str) -> bool:
    """Whether the pattern is in what the task asks for, and not in what it rules out."""
    return task is not None and bool(re.search(pattern, _request(task.prose, is_short(task))))


@lru_cache(maxsize=1)
def _request(prose: str, short: bool) -> str:
    """One sentence a line: all of a short task; the title and the instructions of a long one."""
    title, _, body = prose.partition("\n")
    kept = sentences(title) + [s for s in sentences(body) if short or re.match(_INSTRUCTION, s)]
    return "\n".join(re.sub(_NEGATED_CLAUSE, "", sentence) for sentence in kept)
