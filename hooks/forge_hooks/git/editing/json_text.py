"""JSON, edited in place. A value that does not change keeps its text."""

import json
import re
from typing import Any

# What stands before a value in an object or array: white space, and its key if it has one.
_LEAD = re.compile(r'\s*(?:"(?:[^"\\]|\\.)*"\s*:\s*)?')


def parse(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_without_repeats)


def rewritten(text: str, value: Any) -> str:
    indented = re.search(r"\n([ \t]+)\S", text)
    source = text.strip()
    written = _written(value, source, "\n", indented[1] if indented else "  ")
    return text.replace(source, written, 1)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Programs disagree on which of two equal keys counts."""
    if len(dict(pairs)) < len(pairs):
        raise ValueError("an object has one key twice")
    return dict(pairs)


def _written(value: Any, source: str, margin: str, step: str) -> str:
    """`source` is the text that it replaces, if any. `margin` starts a line; empty on one line."""
    old: Any = json.loads(source) if source else None
    if source and old == value:
        return source
    if not (value and isinstance(value, dict | list)):
        return json.dumps(value, ensure_ascii=False)
    old = old if type(old) is type(value) else ()
    members = _members(source) if old else []
    margin = "" if members and "\n" not in source else margin
    inner, parts = margin and margin + step, []
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(value, dict):
            label = f"{json.dumps(key, ensure_ascii=False)}: "
            same = (members[at] for at, old_key in enumerate(old) if old_key == key)
        else:
            label, same = "", (m for m in members if json.loads(m[1]) == item)
        lead, text = next(same, ((inner or " ") + label, ""))
        parts.append(lead + _written(item, text, inner, step))
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return opening + ",".join(parts).lstrip("" if margin else " ") + margin + closing


def _members(source: str) -> list[tuple[str, str]]:
    """The lead and the text of each value in an object or array that is not empty."""
    members, at = [], 1
    while at < len(source) and (lead := _LEAD.match(source, at)):
        end = json.JSONDecoder().raw_decode(source, lead.end())[1]
        members.append((lead[0], source[lead.end() : end]))
        at = source.find(",", end) + 1 or len(source)
    return members
