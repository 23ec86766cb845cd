"""YAML, edited in place. The parser says where each value is written; only those places change."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

_WIDTH = 80  # yamllint's limit, and it may well be one of the user's hooks
_Splice = tuple[int, int, str]  # a start, an end, and the text to stand between them


class _Member(NamedTuple):
    """A key with its value, or an item of a list."""

    start: int
    end: int
    key: Any  # an item's is its position
    node: Any


def parse(text: str) -> Any:
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        value = yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(error) from error
    keys = [str(key.value) for key, _ in root.value] if isinstance(value, dict) else []
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise ValueError(f"it has `{repeated[0]}` twice")
    return {} if value is None else value


def rewritten(text: str, value: Any) -> str:
    root, old = yaml.compose(text, yaml.SafeLoader), parse(text)
    if root is None or not root.value:
        return text + _block(value, 0)
    if not _is_block(root):
        raise ValueError("all of it is in brackets")
    splices = sorted(_splices(text, root, old, value), key=lambda splice: splice[:2])
    for start, end, written in reversed(splices):
        text = text[:start] + written + text[end:]
    return text


def _splices(text: str, node: Any, old: Any, new: Any) -> Iterator[_Splice]:
    """In a block. A value in brackets that changes is written again as a whole."""
    members, is_list = _members(text, node), isinstance(new, list)
    if is_list:
        old, new = dict(enumerate(old)), _by_old_position(old, new)
        column = text.index("-", members[0].start) - members[0].start
    else:
        column = node.value[0][0].start_mark.column

    def written(key: Any) -> str:
        return _block([new[key]] if is_list else {key: new[key]}, column)

    for member in members:
        key = member.key
        if key not in old or (key in new and old[key] == new[key]):
            continue
        if key not in new:
            yield member.start, member.end, ""
        elif new[key] and type(old[key]) is type(new[key]) and _is_block(member.node):
            yield from _splices(text, member.node, old[key], new[key])
        else:
            yield member.start, member.end, _with_comment(written(key), text, member)
    ends, at = {member.key: member.end for member in members}, members[0].start
    for key in new:
        if key not in old:
            yield at, at, written(key)
        at = ends.get(key, at)


def _is_block(node: Any) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _by_old_position(old: list[Any], new: list[Any]) -> dict[int, Any]:
    """An edited item takes the position of the one it replaces; an added one gets a fresh one."""
    placed, position = {}, 0
    for item in new:
        if item in old[position:]:
            position = old.index(item, position)
        placed[position] = item
        position += 1
    return placed


def _members(text: str, node: Any) -> list[_Member]:
    """Each covers whole lines, without the comments that stand above the next one."""
    limit = _line_start(text, node.end_mark.index)
    if isinstance(node, yaml.SequenceNode):
        first = _line_start(text, node.start_mark.index)
        dashes = list(re.compile(r"(?m)^( *)-\s").finditer(text, first, limit))
        starts = [dash.start() for dash in dashes if dash[1] == dashes[0][1]]
        children = list(enumerate(node.value))
    else:
        starts = [_line_start(text, key.start_mark.index) for key, _ in node.value]
        children = [(key.value, value) for key, value in node.value]
    return [
        _Member(start, _content_end(text, start, end), *child)
        for start, end, child in zip(starts, [*starts[1:], limit], children, strict=True)
    ]


def _content_end(text: str, start: int, end: int) -> int:
    while (last := _line_start(text, end - 1)) > start:
        if text[last:end].strip()[:1] not in ("", "#"):
            break
        end = last
    return end


def _line_start(text: str, index: int) -> int:
    return text.rfind("\n", 0, index) + 1


def _with_comment(written: str, text: str, member: _Member) -> str:
    """Keeps the comment of the lines that `written` replaces, as in `repos: []  # none yet`."""
    comments = re.findall(r"(?<!\s)\s++#.*", text[member.start : member.end])
    if comments[1:]:
        raise ValueError("it has comments that would be lost")
    return written.replace("\n", "".join(comments) + "\n", 1)


def _flow(value: Any) -> str:
    listed = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=10**6)
    return str(listed).strip()[1:-1]


def _block(value: Any, column: int) -> str:
    margin, lines = " " * column, []
    if isinstance(value, list):
        for item in value:
            inner = _block(item, column + 2) if isinstance(item, dict) else _flow(item)
            lines.append(f"{margin}- {inner.strip()}\n")
        return "".join(lines)
    for key, item in value.items():
        first = item[0] if isinstance(item, list) and item else item
        if isinstance(first, dict) and item:
            lines.append(f"{margin}{key}:\n{_block(item, column + 2)}")
        elif isinstance(item, str) and column + len(f"{key}: {item}") > _WIDTH:
            lines.append(f"{margin}{key}: >-\n{_folded(item, margin + '  ')}")
        else:
            lines.append(f"{margin}{key}: {_flow(item)}\n")
    return "".join(lines)


def _folded(command: str, margin: str) -> str:
    """Only between a shell's commands, so that each can still be searched for."""
    lines: list[str] = []
    for part in re.split(r"(?<=;) |(?<=&&) ", command):
        if lines and len(f"{lines[-1]} {part}") <= _WIDTH:
            lines[-1] += f" {part}"
        else:
            lines.append(margin + part)
    return "".join(f"{line}\n" for line in lines)
