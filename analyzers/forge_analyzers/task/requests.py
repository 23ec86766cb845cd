"""What each sentence asks for: something about the code, or only what is written elsewhere."""

import re
from collections.abc import Iterator
from enum import Enum

from forge_analyzers.task.prose import VERBS, Sentence, is_asking, starts_with_order

MAX_REQUESTS = 60  # what follows is a part of the last

_ANOTHER = ("also", "additionally", "and ", "plus", "then", "another", "second", "oh", "finally")
_JOINT = r",? and (?:also |then )?|, (?:also |then )?| \+ "
_REFERS_BACK = r"\b(?:it|them|that|this|those|these)\b"


class Says(Enum):
    SOMETHING = "something about the code"
    NOTHING = "small talk, or a chore such as committing"
    YES = "agrees to what was proposed"
    TICKET = "names one issue, which the other sentences may well describe"
    THOSE = "asks for things that were listed: beside it, or else somewhere out of sight"
    ELSEWHERE = "asks for whatever a review, a list or a document holds"


# None of these says which code is meant.
_EMPTY = frozenset(
    """
    add apply back change check correct create fix get give handle implement keep let make merge
    pull resolve revert set tell try undo update use
    a about above according address again agree agreed ahead all also alright an and another any
    anything approach are as at awesome be below best better both branch bug bugs but by can carry
    changes ci closes code comments commit complete continue cool correct could critical did discuss
    discussed do does doing don't done earlier else error errors everything except excellent execute
    false feedback fine finish first five fixed fixes fixing follow following for four from full go
    good got great had has have hello help here hey hi how i i'll i'm idea if implementation in
    indeed into is issue issues it it's item items its just keep last latest let's lets lgtm like
    look looks lovely made main master me mentioned minor more my need needed needs new next nice
    nit nits no not notice now number of ok okay on one ones open opinion option or other our out
    per perfect phase plan please pls point points pr prefer problem problems proceed proposed
    proposal push ready recent recommendation recommendations recommended remaining reply request
    resolves rest review reviewed reviewer reviewers reviews right round run said second see seems
    ship should so some sound sounds spec start step steps suggested suggestion suggestions sure
    task tasks test than thank thanks that that's the their them then there these they thing things
    think third this those three through ticket to todo too true two up us was way we well what
    what's which will with work works worth would y yeah yep yes you you're your yup
    """.split()
)
_ALSO_THINGS = frozenset(
    "branch check commit error fine help merge number order push reply request round ship start"
    " update".split()
)
# An order to act on what reviewers wrote, whatever else the sentence says.
_ACTS_ON_A_REVIEW = (
    r"\baddress\w* (?:\S+ ){0,4}(?:comments?|feedback|findings|reviews?|suggestions)\b"
    r"|\b(?:fix|resolve|handle|check|apply|respond|reply)\w* (?:\S+ ){0,5}"
    r"(?:review(?:ers?'?s?)?|pr|mr|pull request) (?:comments|feedback|findings|threads)\b"
)
_ELSEWHERE = (
    r"\b(?:code|pr|the|new|from) reviews?\b|\breview(?:ers?'?s?)? (?:comment|feedback)"
    r"|\b(?:issues|items|points|comments|findings|suggestions|nits) #?\d|^for issue \d|^all except"
)
# With a word about the code, as in "fix all typos" or "fix step 2 of checkout", these are requests.
_WHOLLY_ELSEWHERE = (
    r"\b(?:item|point|finding|suggestion|option|step|phase|number|task)s? #?\d"
    r"|\d (?:issues|items|points)|^all\b|\ball the changes\b|^@?[\w/.-]++(?<=\.md)$"
    r"|\b(?:fix|address|do|apply|implement|resolve) (?:them|these|those|all|both|everything)\b"
    r"|\bthe (?:comments|feedback|suggestions|findings|remaining|rest)\b"
    r"|\b(?:follow|execute|implement|per) (?:the |this )?@?[\w/.-]*(?:plan|spec)\b(?!.*:$)"
)
_TICKET = r"#\d|\b(?:issue|ticket|bug|pr) \d|\b[a-z]{2,10}-\d+\b|https?://\S{0,200}/\d+\b"
_TRACKED_TICKET = r"\b(?:issue|ticket|jira|linear|github) (?:#?|[a-z]{2,10}-)\d"
_YES = (
    r"\b(?:yes|yeah|yep|yup|y|ok|okay|sure|ahead|proceed|continue|lgtm|agreed?|sounds|do it|go"
    r"|start|right|ship|implement|fix|apply|try|first|second|third|both|carry on)\b|^\d$"
)
_MAX_STRAY_WORDS = 2  # a reviewer's name, a label


def what_it_says(plain: str) -> Says:
    if acts_on_a_review(plain):
        return Says.ELSEWHERE
    topic = topic_words(re.sub(rf"{_TICKET}|^/[\w:-]+|@\S+", " ", plain))
    if len(topic) > _MAX_STRAY_WORDS:
        return Says.SOMETHING
    if re.search(_ELSEWHERE, plain) and not any("_" in word for word in topic):
        return Says.ELSEWHERE
    if len(topic) == 1 and re.search(_TRACKED_TICKET, plain):
        return Says.TICKET
    if topic:
        return Says.SOMETHING
    if re.search(_WHOLLY_ELSEWHERE, plain):
        return Says.THOSE
    if re.search(_TICKET, plain):
        return Says.TICKET
    if re.search(r"@\S|\btests?\b|\bci\b", plain) and not VERBS.isdisjoint(plain.split()):
        return Says.SOMETHING  # "add tests for it", "fix @src/a.py"
    return Says.YES if re.search(_YES, plain) else Says.NOTHING


def acts_on_a_review(plain: str) -> bool:
    # Most tasks have none of these words, and never pay for compiling the pattern.
    is_likely = any(
        word in plain for word in ("address", "comments", "feedback", "findings", "threads")
    )
    return is_likely and bool(re.search(_ACTS_ON_A_REVIEW, plain))


def topic_words(plain: str) -> set[str]:
    """A word such as "fine" is empty, except where "the" makes it a thing."""
    things = set(re.findall(r"\b(?:the|a|an|my|our) (\w+)(?: ?$| ?,)", plain)) & _ALSO_THINGS
    return set(re.findall(r"[^\W\d][\w']*", plain)) - _EMPTY | things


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
