"""Reading a node's text and lines."""

from tree_sitter import Node


def text_of(node: Node | None, code: bytes) -> str:
    """Sliced from `code`, since `Node.text` would call the parser's read function again."""
    return code[node.start_byte : node.end_byte].decode(errors="ignore") if node else ""


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else row  # a preprocessor line includes its line end
