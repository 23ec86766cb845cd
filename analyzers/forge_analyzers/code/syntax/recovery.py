"""Finding the few lines that make a grammar lose the rest of a file.

A mistake, or syntax newer than the grammar, often turns all that follows it into one heap. So each
block of indented lines is parsed alone, inside the first and last lines of the blocks around it.
"""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from forge_analyzers.code.syntax.nodes import first_line, last_line

_MAX_JOINED = 4  # blocks that are valid only together: annotations and their definition
_MAX_DEPTH = 12
_WORK_FACTOR, _MIN_WORK = 10, 200_000  # the bytes that may be parsed, for each byte of the file
_CONTINUES = (b")", b"]", b"}", b"{", b".")


def damaged_lines(root: Node) -> list[int]:
    """Those in an error or an unclosed block. One within a line hides little; macros cause many."""
    lines: set[int] = set()
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        children = node.children
        unclosed = bool(children) and children[-1].is_missing and children[-1].type in ")]}"
        if (node.is_error or unclosed) and last_line(node) > first_line(node):
            lines.update(range(first_line(node), last_line(node) + 1))
        else:
            pending += [child for child in children if child.has_error]
    return sorted(lines)


def lines_to_blank(lines: list[bytes], is_valid: Callable[[bytes], bool]) -> list[int]:
    search = _Search(lines, is_valid)
    return [index + 1 for index in search.faults(range(len(lines)), [], [], 0)]


def blanked(lines: list[bytes], numbers: list[int]) -> bytes:
    left_out = set(numbers)
    return b"\n".join(
        b" " * len(line) if number in left_out else line for number, line in enumerate(lines, 1)
    )


class _Search:
    """Lines are given by their index."""

    def __init__(self, lines: list[bytes], is_valid: Callable[[bytes], bool]) -> None:
        self._lines, self._is_valid = lines, is_valid
        self._work = _MIN_WORK + _WORK_FACTOR * sum(map(len, lines))

    def faults(self, span: range, before: list[int], after: list[int], depth: int) -> Iterator[int]:
        blocks = list(self._blocks(span))
        position = 0
        while position < len(blocks) and self._work > 0:
            start = blocks[position].start
            for taken, last in enumerate(blocks[position : position + _MAX_JOINED], 1):
                if self._parses([*before, *range(start, last.stop), *after]):
                    position += taken
                    break
            else:
                yield from self._faults_in(blocks[position], before, after, depth)
                position += 1

    def _faults_in(
        self, block: range, before: list[int], after: list[int], depth: int
    ) -> Iterator[int]:
        if len(block) == 1 or depth == _MAX_DEPTH:
            yield from block
            return
        head = [block.start]
        closed = self._indent(block[-1]) <= self._indent(block.start)
        tail = [block[-1]] if closed else []
        inner = range(block.start + 1, block.stop - len(tail))
        if self._parses([*before, *head, *tail, *after]):
            yield from self.faults(inner, before + head, tail + after, depth + 1)
        else:
            yield from head + tail
            yield from self.faults(inner, before, after, depth + 1)

    def _blocks(self, span: range) -> Iterator[range]:
        """Each is a line and the deeper lines that follow it, down to its closing bracket."""
        written = [index for index in span if self._lines[index].strip()]
        if not written:
            return
        start = last = written[0]
        for index in written[1:]:
            goes_on = self._lines[index].lstrip().startswith(_CONTINUES)
            if self._indent(index) <= self._indent(start) and not goes_on:
                yield range(start, last + 1)
                start = index
            last = index
        yield range(start, last + 1)

    def _indent(self, index: int) -> int:
        return len(self._lines[index]) - len(self._lines[index].lstrip())

    def _parses(self, indexes: list[int]) -> bool:
        piece = b"\n".join(self._lines[index] for index in indexes)
        self._work -= len(piece)
        return self._is_valid(piece)
