"""HTML in which every string is text, unless it was built here."""

from html import escape


class Html(str):
    """Markup, as against text."""


def tag(selector: str, *children: str | None, **attributes: str) -> Html:
    """`tag("p.note.dim", ...)`. Only children and attribute values may come from users."""
    name, *classes = selector.split(".")
    attributes = ({"class": " ".join(classes)} if classes else {}) | attributes
    written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{written}>{join(*children)}</{name}>")


def join(*children: str | None) -> Html:
    return Html("".join(c if isinstance(c, Html) else _escaped(c) for c in children if c))


def prose(words: str) -> Html:
    """One of forge's sentences, which put code between backticks."""
    parts = words.split("`")
    if len(parts) % 2 == 0:
        return join(words)
    return join(*(tag("code", part) if index % 2 else part for index, part in enumerate(parts)))


def _escaped(text: str) -> str:
    """Control characters show, so that none can hide or reorder code."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    # The page may be printed into a CI log, where `##[` starts a command.
    return escape(text, quote=False).replace("##", "#&#35;")
