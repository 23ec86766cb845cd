"""Styles, templates and translations: the names by which code reaches what a segment of one holds.

forge has no grammar for these files, so they are read line by line.
"""

import re
from collections.abc import Iterator
from enum import Enum

from forge_analyzers.base.names import Names
from forge_analyzers.lean.segments import Segment, lines_of


class Asset(Enum):
    STYLE = "style"
    TEMPLATE = "template"
    TRANSLATION = "translation"


_STYLES = Names("css scss sass less styl pcss")
_TEMPLATES = Names(
    "html htm xhtml jinja jinja2 j2 njk twig liquid hbs handlebars mustache ejs erb haml slim pug"
    " tmpl gohtml tpl templ heex cshtml razor jsp vue svelte astro"
)
_TRANSLATIONS = Names("po pot strings stringsdict xcstrings arb ftl xlf xliff resx")
_TRANSLATION_PLACES = Names("i18n l10n locale locales lang translations *.lproj values values-*")
_TRANSLATION_FILES = Names("translations.* messages*.properties ??.json ??-??.json")
_MAX_LINE = 400  # characters that are read of one line
_MAX_RULE = 80  # lines from a declaration up to its selector

_SELECTOR = r"[.#]([A-Za-z_][\w-]*+)"
_STYLE_NAME = r"(?:--|\$|@)([A-Za-z][\w-]*+) ?:|@(?:keyframes|mixin|utility) ([\w-]++)"
_TEMPLATE_NAME = r"""\bid=["']([\w-]++)|[{][{%]-? ?(?:block|macro|define) ["']?([\w-]++)"""
_KEY = r"""^\s*+(?:msgid |<\w++ (?:name|id)=)?"([^"]++)"|^\s*+'([^']++)'|^\s*+([\w.-]++) ?[:=]"""
_MENTION = r"[A-Za-z_][\w-]*+"
_FILE_NAME = r"(?<![\w-])[\w-]++\.\w++"
_STRING = r""""([^"]++)"|'([^']++)'"""


def asset_of(path: str) -> Asset | None:
    *folders, name = path.lower().split("/")
    ending = name.rpartition(".")[2]
    if ending in _STYLES:
        return Asset.STYLE
    if ending in _TEMPLATES or ".blade." in name:
        return Asset.TEMPLATE
    if ending in _TRANSLATIONS or name in _TRANSLATION_FILES:
        return Asset.TRANSLATION
    return Asset.TRANSLATION if _TRANSLATION_PLACES.has_any(folders[-2:]) else None


def handles_of(segment: Segment, asset: Asset) -> frozenset[str]:
    """Its classes, ids, custom properties, blocks or translation keys."""
    found: set[str] = set()
    for side, numbers in ((segment.file.old, segment.old), (segment.file.new, segment.new)):
        lines = [line[:_MAX_LINE] for line in lines_of(side.lines, numbers)]
        above = lines_of(side.lines, range(max(numbers.start - _MAX_RULE, 1), numbers.start))
        if lines and asset is Asset.TRANSLATION:
            found.update(_keys(lines, above))
        elif lines:
            found.update(_selected([*_openings(above), *lines]))
            found.update(_captured(_STYLE_NAME, lines), _captured(_TEMPLATE_NAME, lines))
    return frozenset(found)


def file_handles(path: str) -> frozenset[str]:
    """`{% include "cart/_row.html" %}` has the whole name, and `render "row"` only a part."""
    name = path.rpartition("/")[2]
    return frozenset((name, name.partition(".")[0].lstrip("_") or name))


def mentions_in(lines: list[str]) -> frozenset[str]:
    """Whatever could be a handle."""
    lines = [line[:_MAX_LINE] for line in lines]
    text = "\n".join(lines)
    strings = _captured(_STRING, lines)
    return frozenset((*re.findall(_MENTION, text), *re.findall(_FILE_NAME, text), *strings))


def _keys(lines: list[str], above: list[str]) -> Iterator[str]:
    if lines[0].startswith("msgstr"):
        lines = [*(line[:_MAX_LINE] for line in above[-1:]), *lines]
    return _captured(_KEY, lines)


def _selected(lines: list[str]) -> Iterator[str]:
    for line in lines:
        is_markup = "<" in line or "{{" in line or "{%" in line or "=" in line.partition("[")[0]
        if not is_markup and ("{" in line or (line.rstrip().endswith(",") and ": " not in line)):
            yield from re.findall(_SELECTOR, line.partition("{")[0])


def _openings(above: list[str]) -> Iterator[str]:
    """The lines that open the rules around a place, from the innermost."""
    depth = 0
    for line in reversed(above):
        depth += line.count("}") - line.count("{")
        if depth < 0:
            depth = 0
            yield line[:_MAX_LINE]


def _captured(pattern: str, lines: list[str]) -> Iterator[str]:
    return (found[found.lastindex or 0] for line in lines for found in re.finditer(pattern, line))
