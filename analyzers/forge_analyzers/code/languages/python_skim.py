"""Python's definitions and imports, read from its indentation at many times a grammar's speed.

For reading a whole repository. It agrees with the grammar on what lies outside functions, and does
not look inside them. A bracketed line that starts to the left of its statement ends that statement.
"""

import re
from collections.abc import Iterator

from forge_analyzers.code.syntax.outline import (
    Annotation,
    Import,
    Symbol,
    SymbolKind,
    annotation_from,
)

MAIN_BLOCK = "__main__"  # the name given to `if __name__ == "__main__":`

_MAX_DEPTH = 20
# Starts each further line of a string, so that it is never taken for a statement.
_CONTINUED = "\n\v"
_PLAIN = r"""(?:[^"'#]++|"(?!"")(?:[^"\\\n]++|\\.)*+"|'(?!'')(?:[^'\\\n]++|\\.)*+')*+"""
_SHORT_STRING = r""""(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?"""
_LONG = r'''"""(?:[^"\\]++|\\[\s\S]?|"(?!""))*+(?:""")?'''
_SPLICED = r""""(?:[^"\\\n]++|\\[\s\S]?)*+"?"""
_STRINGS = f"{_LONG}|{_SPLICED}"
_PIECES = re.compile(f"({_PLAIN})(#.*|{_STRINGS}|{_STRINGS.replace(chr(34), chr(39))}|)")
_STATEMENT = (
    r"[ \t]*+(?:from[ \t]++([\w.]++)[ \t]++)?import\b[ \t]*+"
    r"(\([\w\s,]*+\)|(?:[\w \t,.*]++|\\\n)++)"
)
_IMPORT = re.compile(r"\n" + _STATEMENT)
_IMPORT_IN_A_LINE = r"[;:]" + _STATEMENT
_HEAD = re.compile(
    r"(?:async[ \t]++)?(def|class)[ \t]++(\w++)"
    r"|(if|elif|else|try|except|finally|with|for|while)\b"
    r"|(?:type[ \t]++)?(\w++(?:, *+\w++)*+)[ \t]*+(?::|=(?!=))"
)
_BODY = re.compile(r":[ \t]*+\n(?:[ \t]*+\n)*+([ \t]++)")
_BASE = re.compile(r"(?:^|,)\s*+([\w.]++)(?!\s*+=)")
_SUBSCRIPT = re.compile(r"\[[^\[\]]*+\]")


def skim(text: str) -> tuple[list[Symbol], list[Import], str]:
    """Symbols, imports, and the text's lines without comments, docstrings and imports."""
    code, imports = _without_imports(_without_comments(text))
    symbols: list[Symbol] = []
    _read_block(code, "", 0, -1, symbols, 0)
    return symbols, imports, code[1:]


def _without_comments(text: str) -> str:
    """With a line end in front, so that every line follows one."""
    kept = []
    before = ":"  # the last character of code so far
    pieces = _PIECES.findall("\n" + text)
    for at, (plain, piece) in enumerate(pieces):
        kept.append(plain)
        head = plain.removesuffix("r") if piece[:1] != "#" else plain
        code = head.rstrip()
        before = code[-1:] or before
        if not piece or piece[0] == "#":
            continue
        alone = "\n" in head[len(code) :]
        opens_block = alone and before == ":" and piece[:3] in ('"""', "'''")
        # A dictionary's value follows a colon too.
        if opens_block and not pieces[at + 1][0].lstrip().startswith((",", "}", ")", ".", "%")):
            kept[-1] = head + "\n" * piece.count("\n")
        else:
            kept.append(piece.replace("\n", _CONTINUED))
        before = '"'
    return "".join(kept)


def _without_imports(code: str) -> tuple[str, list[Import]]:
    imports: list[Import] = []
    kept = []
    line = done = 0
    end = code.find(":", code.rfind("import") + 1)  # no import goes on past a colon
    for match in _IMPORT.finditer(code, 0, end if end >= 0 else len(code)):
        kept.append(code[done : match.start()])
        start = line + kept[-1].count("\n") + 1
        kept.append("\n" * match[0].count("\n"))
        line, done = start + len(kept[-1]) - 1, match.end()
        imports += _taken(match, start, line)
    code = "".join(kept) + code[done:]
    # They are rare, and searching for them costs more than for those that start a line.
    return code, (imports + _imports_within_lines(code) if "import" in code else imports)


def _imports_within_lines(code: str) -> list[Import]:
    imports: list[Import] = []
    for number, line in enumerate(code.split("\n")):
        if "import" in line and not line.startswith(_CONTINUED[1]):
            for match in re.finditer(_IMPORT_IN_A_LINE, re.sub(_SHORT_STRING, "", line)):
                imports += _taken(match, number, number)
    return imports


def _taken(match: re.Match[str], start: int, end: int) -> Iterator[Import]:
    module = match[1]
    for item in match[2].strip("()").replace("\\", " ").split(","):
        if words := item.split():
            source, name = (module, words[0]) if module else (words[0], "")
            yield Import(source, name, "" if name == "*" else words[-1].split(".")[0], start, end)


def _read_block(
    block: str, indent: str, line: int, parent: int, symbols: list[Symbol], depth: int
) -> None:
    """`block` starts on `line`, before the line end that precedes its first statement."""
    lead, *statements = re.split(rf"\n{indent}(?=[^\s)\]}}])", block)
    following = line + lead.count("\n") + 1
    prefix = f"{symbols[parent].qualified}." if parent >= 0 else ""
    decorators: list[Annotation] = []
    for statement in statements:
        line, following = following, following + statement.count("\n") + 1
        if statement[0] == "@":
            decorators.append(annotation_from(statement, line))
            continue
        marks, decorators = tuple(decorators), []
        head = _HEAD.match(statement)
        if not head:
            continue
        keyword, name, compound, variables = head.groups()
        if compound and statement.startswith("if __name__ ==") and MAIN_BLOCK in statement[:30]:
            keyword, name = "def", MAIN_BLOCK
        start, end = marks[0].line if marks else line, line + statement.rstrip().count("\n")
        place = (start, end, line, line, parent)
        if keyword == "def":
            kind: SymbolKind = "method" if prefix else "function"
            symbols.append(Symbol(name, prefix + name, kind, *place, annotations=marks))
        elif variables:
            names = variables.replace(",", " ").split()
            symbols += [Symbol(name, prefix + name, "variable", *place) for name in names]
        else:
            body, owner = _BODY.search(statement), len(symbols) if keyword else parent
            if keyword:
                bases = _bases(statement[head.end() : body.start() if body else None])
                symbols.append(Symbol(name, prefix + name, "class", *place, bases, (), marks))
            if body and depth < _MAX_DEPTH:
                opening = line + statement.count("\n", 0, body.start())
                _read_block(statement[body.start() :], body[1], opening, owner, symbols, depth + 1)


def _bases(header: str) -> tuple[str, ...]:
    listed = _SUBSCRIPT.sub("", _SUBSCRIPT.sub("", header)).partition("(")[2].partition(")")[0]
    return tuple(base.rpartition(".")[2] for base in _BASE.findall(listed))
