"""JSON, edited in place."""

import json
import re
from typing import Any, NamedTuple

_SPACE = re.compile(r"\s*")


class _Member(NamedTuple):
    lead: str  # the white space before it
    label: str  # its key and colon as written; empty in an array
    key: str | None
    source: str
    value: Any


def parse(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_without_repeats)


def rewritten(text: str, value: Any) -> str:
    indented = re.search(r"\n([ \t]+)\S", text)
    step = indented[1] if indented else "  "
    source = text.strip()
    if not source:
        return _written(value, "\n", step) + "\n"
    return text.replace(source, _edited(source, value, "\n", step), 1)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Programs disagree on which of two equal keys counts."""
    if len(dict(pairs)) < len(pairs):
        raise ValueError("an object has one key twice")
    return dict(pairs)


def _edited(source: str, value: Any, lead: str, step: str) -> str:
    old = json.loads(source)
    if old == value:
        return source
    if not (old and value and type(old) is type(value) and isinstance(old, dict | list)):
        return _written(value, lead, step)
    members, closing = _members(source)
    usual = members[-1].lead or " "
    parts = []
    if isinstance(value, dict):
        for member in members:
            if member.key in value:
                inner = _edited(member.source, value[member.key], member.lead, step)
                parts.append((member.lead, member.label + inner))
        for key in (key for key in value if key not in old):
            parts.append((usual, f"{json.dumps(key)}: {_written(value[key], usual, step)}"))
    else:
        for item in value:
            if same := next((member for member in members if member.value == item), None):
                members = members[members.index(same) + 1 :]
                parts.append((same.lead, same.source))
            else:
                parts.append((usual, _written(item, usual, step)))
    inside = ",".join(space + part for space, part in parts).lstrip()
    return source[: _after_space(source, 1)] + inside + closing


def _members(source: str) -> tuple[list[_Member], str]:
    """Of an object or array that is not empty, and what closes it."""
    decoder, members, at = json.JSONDecoder(), [], 1
    while True:
        start = value_start = _after_space(source, at)
        key = None
        if source[0] == "{":
            key, key_end = decoder.raw_decode(source, start)
            value_start = _after_space(source, source.index(":", key_end) + 1)
        value, end = decoder.raw_decode(source, value_start)
        label = source[start:value_start]
        members.append(_Member(source[at:start], label, key, source[value_start:end], value))
        at = _after_space(source, end) + 1
        if source[at - 1] != ",":
            return members, source[end:]


def _after_space(source: str, at: int) -> int:
    space = _SPACE.match(source, at)
    return space.end() if space else at


def _written(value: Any, lead: str, step: str) -> str:
    """On one line where its neighbours share theirs."""
    if "\n" not in lead:
        return json.dumps(value, ensure_ascii=False)
    margin = lead[lead.rindex("\n") :]
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", margin)
