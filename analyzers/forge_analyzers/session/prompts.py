"""What a prompt means for the task: a new one, more of the same, or neither."""

import re
from typing import Literal

from forge_analyzers.base.text import stems
from forge_analyzers.task.prose import (
    BUILT_IN_COMMANDS,
    VERBS,
    is_asking,
    sentences_of,
    what_was_said,
)
from forge_analyzers.task.requests import Says, topic_words, what_it_says

_LEAD = (
    r"(?:(?:ok(?:ay)?|yes|yeah|yep|sure|great|good|nice|perfect|cool|thanks|thank you|hi|hey"
    r"|please|so|then|let's|lets|go ahead and|(?:can|could|would|will) (?:you|we)"
    r"|i(?: would|'d)? (?:like|want|need)(?: you)? to|we (?:need|have) to)\b[\s,.!:-]*){0,6}"
)
_VERBS = (
    r"(?:add|allow|build|bump|change|clean|convert|correct|create|delete|deprecate|disable|document"
    r"|drop|enable|ensure|extend|extract|fix|handle|implement|improve|introduce|make|migrate|move"
    r"|optimi[sz]e|port|prevent|refactor|remove|rename|replace|rewrite|set|simplify|speed|split"
    r"|stop|support|switch|update|upgrade|use|validate|write)\b"
)
_ASKS = (
    r"(?:what|why|how|where|when(?= (?:is|was|does|did|do|will)\b)|which|who|is|are|was|does|did"
    r"|do (?:you|we|i|they)|should)\b"
)
_CHORE = r"(?:now )?(?:commit|push|pull|rebase|(?:re-?)?run|open a pr|create a pr|try again)\b"
_TURNS_AWAY = (
    r"(?:(?:a |an )?(?:new|next|another|different|separate) (?:task|thing|issue)|unrelated)\b"
)
_FOLLOWS_UP = (
    r"^(?:also|and|but|no|nope|actually|wait|don't|do not|only|keep|leave|use|make sure|ensure"
    r"|handle|try|revert|undo)\b|\b(?:also|too|as well|instead|still|again|while you|the same)\b"
    r"|^(?:\w+ ){1,3}(?:tests?|changelog|docs|docstrings?|documentation|type hints|edge cases?)\b"
    r"|^\w+ (?:\w+ ){0,3}(?:it|that|this|them|those|these)(?:$|[,.!]| (?:to|so|in|a|an|up)\b)"
)
_SHARED_ENOUGH = 1 / 3
_SLASH_COMMAND = r"/([\w:.-]++)(?:\s++|$)"
# A question that reports a fault or suggests a change is a request.
_COMPLAINS_OR_SUGGESTS = (
    r"n't\b|\b(?:not|no|never|still|wrong|broken?|breaks?|bug|fail\w*|errors?|crash\w*|slow\w*"
    r"|missing|stuck|empty|blank|too|twice|off|weird|incorrect\w*|overlap\w*|instead|better"
    r"|should|possible|a way|(?:what|how) about|what if|(?:can|could|shall) (?:we|i|it|the|this)"
    r"|(?:can|could|would|will) (?:you|we|u)|how (?:do|would|to) (?:we|i)|mind \w+ing)\b"
)
_WANTS_WORDS = r"(?:explain|describe|summari[sz]e|tell me|show me|list|review|walk me)\b"
_AGREES = (
    r"(?:y(?:es|ea|eah|ep|up)|sure|agreed|lgtm|proceed|go (?:ahead|for|with)|do (?:it|that|both)"
    r"|(?:(?:that |this )?(?:sounds|looks)|that's) (?:good|great|right|fine)|option \w\b"
    r"|let's (?:do|go|try) (?:it|that|with|option|the))\b"
)


def request_in(prompt: str) -> str:
    """The person's own words. Of a slash command, they are its arguments."""
    said = what_was_said(prompt)
    command = re.match(_SLASH_COMMAND, said)
    if command is None:
        return said
    if command[1] in BUILT_IN_COMMANDS:
        return ""
    name = re.findall(r"[a-z]+", command[1].rpartition(":")[2].lower())
    order = name if VERBS.intersection(name[:1]) else []  # `/fix-issue 12` says what to do
    return " ".join([*order, said[command.end() :]]).strip()


def accepts(prompt: str) -> bool:
    """Whether it takes up what the agent has just proposed or listed."""
    plain = [sentence.plain for sentence in sentences_of(prompt[:2000])]
    if not plain or re.match(r"(?:no|nope|don't|do not|wait|stop)\b", plain[0]):
        return False
    if re.match(_CHORE, re.sub(f"^{_LEAD}", "", plain[0])) and len(plain) == 1:
        return False
    says = [what_it_says(sentence) for sentence in plain]
    if says[0] is Says.ELSEWHERE and re.search(r"\breview|\bpr\b", plain[0]):
        return False  # the agent has yet to fetch that
    agrees = re.match(rf"(?:(?:ok(?:ay)?|great|good|perfect|cool)\W+)?{_AGREES}", plain[0])
    if Says.SOMETHING not in says:
        return any(kind in says for kind in (Says.YES, Says.THOSE, Says.ELSEWHERE))
    return bool(agrees) or says[0] in (Says.THOSE, Says.ELSEWHERE)


def meaning_of(prompt: str, task: str | None) -> Literal["new", "more", "none"]:
    """`task` is the text of the open task, if there is one."""
    text = " ".join(prompt[:2000].lower().split())
    request = re.sub(f"^{_LEAD}", "", text)
    # At its start, or at that of a later sentence.
    orders = re.search(rf"(?:^(?:now,? |next,? |also,? )?|[.?!] ){_LEAD}{_VERBS}", request)
    sentences = [sentence.plain for sentence in sentences_of(prompt[:2000])]
    says = {what_it_says(sentence) for sentence in sentences}
    if not text or (sentences and says <= {Says.NOTHING, Says.YES}):
        return "none"
    if not orders and not any(map(is_asking, sentences[1:])):
        if re.match(_CHORE, request) or re.match(_WANTS_WORDS, request):
            return "none"
        if re.match(_ASKS, request) or (text.endswith("?") and len(text) < 200):
            if not re.search(_COMPLAINS_OR_SUGGESTS, text):
                return "none"
            return "more" if task else "new"
    if not task:
        return "new"
    if re.match(_TURNS_AWAY, request) or (Says.TICKET in says and Says.SOMETHING not in says):
        return "new"
    if re.search(_FOLLOWS_UP, request[:200]):
        return "more"
    topic = _topic(request)
    apart = len(topic & _topic(task)) < _SHARED_ENOUGH * len(topic)
    stands_alone = len(topic) >= (2 if orders else 6)
    return "new" if apart and stands_alone else "more"


def _topic(text: str) -> set[str]:
    return set(stems(" ".join(topic_words(text.lower())))) - set(stems(_VERBS))
