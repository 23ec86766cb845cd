"""What a prompt means for the task: a new one, more of the same, or neither."""

import re
from typing import Literal

from forge_analyzers.words import stems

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
    r"|do (?:you|we|i|they)|should|explain|describe|summari[sz]e|tell me|show me|list|review)\b"
)
_CHORE = r"(?:now )?(?:commit|push|pull|rebase|(?:re-?)?run|open a pr|create a pr|try again)\b"
_TURNS_AWAY = (
    r"(?:(?:a |an )?(?:new|next|another|different|separate) (?:task|thing|issue)|unrelated)\b"
)
_CARRIES_ON = (
    r"(?:also|and|but|no|nope|actually|instead|wait|don't|do not|only|keep|leave"
    r"|use|make sure|ensure|handle|try|revert|undo)\b"
)
_REFERS_BACK = r"\b(?:also|too|as well|instead|still|again|while you|the same)\b"
_SUPPORTS = (
    r"(?:\w+ ){1,3}(?:tests?|changelog|docs|docstrings?|documentation|type hints|edge cases?)\b"
)
_PRONOUN = r"\w+ (?:\w+ ){0,3}(?:it|that|this|them|those|these)(?:$|[,.!]| (?:to|so|in|a|an|up)\b)"
# Neither these nor the verbs say what a prompt is about.
_EMPTY = """
    a about again ahead all also an and any are as at be but by can carry code continue do does done
    error fail file fine first for from function go good great have in is it just lgtm look me my
    next no not now of ok okay on one option or please proceed right second should so sound sure
    test than thank that the them then there these this those to try us way we when with work
    yeah yep yes you your
"""
_SHARED_ENOUGH = 1 / 3


def meaning_of(prompt: str, task: str | None) -> Literal["new", "more", "none"]:
    """`task` is the text of the open task, if there is one."""
    text = " ".join(prompt[:2000].lower().replace("\u2019", "'").split())
    request = re.sub(f"^{_LEAD}", "", text)
    orders = bool(re.match(rf"(?:now,? |next,? |also,? )?{_LEAD}{_VERBS}", request))
    ends_in_order = bool(re.search(rf"[.?!] {_LEAD}{_VERBS}", request))
    asks = re.match(_ASKS, request) or (text.endswith("?") and len(text) < 200)
    topic = _topic(request)
    if re.match(r"/[\w:-]+(?: |$)|<[\w-]+>", text) or not topic:
        return "none"
    if not (orders or ends_in_order) and (asks or re.match(_CHORE, request)):
        return "none"
    if task is None:
        return "new" if orders or ends_in_order or len(topic) > 1 else "none"
    if re.match(_TURNS_AWAY, request):
        return "new"
    refers_back = re.match(_CARRIES_ON, request) or re.match(_PRONOUN, request)
    if refers_back or re.search(_REFERS_BACK, request[:200]) or re.match(_SUPPORTS, request):
        return "more"
    apart = len(topic & _topic(task)) < _SHARED_ENOUGH * len(topic)
    stands_alone = len(topic) >= (2 if orders or ends_in_order else 6)
    return "new" if apart and stands_alone else "more"


def _topic(text: str) -> set[str]:
    return set(stems(text)) - set(stems(f"{_EMPTY} {_VERBS}"))
