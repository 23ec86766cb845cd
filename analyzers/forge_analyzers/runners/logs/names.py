"""One name for a test method, however its runner writes it."""

import re


def method_name(title: str) -> tuple[str, str]:
    """`shop.CartTest.adds(3)` gives `CartTest::adds`, and its parameters `(3)`."""
    bare = re.split(r"(?<=.)[(\[{]", title, maxsplit=1)[0]
    case = title.removeprefix(bare).removeprefix("()")
    if method := re.fullmatch(r"(?:[\w$]++\.)*([A-Z_][\w$+`]*+)\.([\w$][^.]*+)", bare):
        return f"{method[1]}::{method[2].strip()}", case
    return bare.strip(), case
