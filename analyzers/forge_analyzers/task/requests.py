"""A task's sentences, gathered into the separate things that it asks for."""

import re
from collections.abc import Iterator

from forge_analyzers.task.pointers import topic_words
from forge_analyzers.task.sentences import Sentence, is_asking, starts_with_order

MAX_REQUESTS = 60  # what follows is a part of the last

_ANOTHER = ("also", "additionally", "and ", "plus", "then", "another", "second", "oh", "finally")
_JOINT = r",? and (?:also |then )?|, (?:also |then )?| \+ "
_REFERS_BACK = r"\b(?:it|them|that|this|those|these)\b"


def requests_in(sentences: list[Sentence]) -> list[str]:
    """A description goes with the order that follows it, and a detail with its item or heading."""
    groups: list[list[str]] = []
    has_sections = sum(sentence.depth == 0 and sentence.opens_item for sentence in sentences) > 1
    paragraph, depth, has_order = -1, 99, False
    for sentence in sentences:
        asks = is_asking(sentence.plain)
        if sentence.opens_item:
            opens = sentence.depth == 0 if has_sections else sentence.depth <= depth
            depth = sentence.depth if opens else depth
        elif has_sections:
            opens = False
        else:
            another = sentence.plain.startswith(_ANOTHER) or (asks and has_order)
            opens = sentence.paragraph != paragraph or another
            depth = 99 if sentence.paragraph != paragraph else depth
        paragraph = sentence.paragraph
        first, *others = [sentence.text] if has_sections else _orders_in(sentence.text)
        if groups and not opens:
            groups[-1].append(first)
        else:
            groups.append([first])
        groups += [[other] for other in others]
        has_order = asks or (has_order and not opens)
    # A lone "nits:" only introduces what follows.
    texts = [". ".join(group) for group in groups if len(group) > 1 or not group[0].endswith(":")]
    texts = list(dict.fromkeys(texts or [". ".join(group) for group in groups]))
    rest = ". ".join(texts[MAX_REQUESTS - 1 :])
    return [*texts[: MAX_REQUESTS - 1], rest] if rest else texts


def _orders_in(text: str) -> Iterator[str]:
    """ "Fix the purge and add a button" is two, but "find the file and delete it" is one."""
    start = 0
    for joint in re.finditer(_JOINT, text[:1000]):
        before, after = text[start : joint.start()], text[joint.end() :]
        stands_alone = len(after.split()) > 2 and not re.search(_REFERS_BACK, after[:25])
        if starts_with_order(after) and stands_alone and topic_words(before.lower()):
            yield before
            start = joint.end()
    yield text[start:]
