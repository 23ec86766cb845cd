"""A task's prose, sentence by sentence, apart from the code and the output that were pasted in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_SENTENCE = 400  # characters; it bounds the work of every pattern that reads one

VERBS = frozenset(
    """
    accept add adjust align allow apply back bring build bump cache call cap catch center centre
    change check clamp clean clear comment configure convert copy correct cover create debug delete
    deprecate disable display ditch document drop duplicate emit enable enforce ensure escape
    exclude explain export expose extend extract fall filter fix format get give guard handle hide
    ignore implement import improve include increase decrease inline insert install introduce keep
    launch leave let limit link list load log lower make mark mention merge migrate modify move note
    optimise optimize output parse pass port preserve prevent print provide prune pull put raise
    read record redesign redirect reduce refactor refine reformat relax remove rename reorder
    replace report reset resolve restore restructure retry return revert rework rewrite round save
    send set show silence simplify sketch skip sort speed split stop store strip stub support
    suppress swap switch tell tidy trace track trim try turn tweak undo update upgrade use validate
    vendor warn wire wrap write
    """.split()
)
_LEAD_WORDS = frozenset(
    "actually also and but finally first honestly instead just next now oh ok okay only please pls"
    " plus so then yes".split()
)
_WISHING = (
    r"\b(?:please|pls|should|must|needs?|want|let's|lets|like to|like (?:a|an|some|it|the)"
    r"|(?:can|could|would|will) (?:you|we)|i(?:'ll|'d| will| would)|"
    r"(?:what|how) about|is it (?:better|a good|possible)"
    r"|would be|has to|have to|is fine|make sure|don't forget)\b"
)
_ITEM = r"[ \t]*+(?:[-*+\u2022] +|\d{1,3}(?:[.):] +|- ?)|#{1,6} )"
_INLINE_ITEM = r"(?<=[ :,;])\(?\d{1,2}[.)] (?=\S)"
_END = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?;]{1,20}+(?:\s++|$)"
_PASTED = (
    r"\s*+(?:at \S.*[:(]|File \"|Traceback|Caused by|\$ |>>> |[{}\[\]|^]|\d++ \||> ?\d++ \|"
    r"|\"\w+\":|[\w./\\-]++:\d|\d++:\d++ |(?:npm ERR|FAILED|E {2,}|panic:|goroutine \d))"
)


class Sentence(NamedTuple):
    text: str
    paragraph: int
    opens_item: bool  # of a list, or a heading
    depth: int  # of that item: 0 for a heading, then by its indent

    @property
    def plain(self) -> str:
        """In lower case, with single spaces."""
        return " ".join(self.text[:MAX_SENTENCE].lower().split())


def sentences_of(text: str) -> list[Sentence]:
    found = []
    for paragraph, line, depth in _prose_lines(text):
        items = re.split(_INLINE_ITEM, line) if re.search(r"(?:^|\s)\(?2[.)] ", line) else [line]
        for position, item in enumerate(items):
            parts = [part.strip() for part in re.split(_END, item) if part.strip()]
            opens = depth is not None or position > 0
            level = 1 if depth is None else depth
            found += [Sentence(p, paragraph, opens and not n, level) for n, p in enumerate(parts)]
    return found


def is_asking(plain: str) -> bool:
    """Whether it says what to do, and does not only describe."""
    clauses = re.split(r"[,:(\u2014]| - | (?=(?:and|so|but|then) )", plain)
    return any(map(starts_with_order, clauses)) or bool(re.search(_WISHING, plain))


def starts_with_order(clause: str) -> bool:
    words = (
        word for word in re.findall(r"[a-z']+", clause[:80].lower()) if word not in _LEAD_WORDS
    )
    return next(words, "") in VERBS


def _prose_lines(text: str) -> Iterator[tuple[int, str, int | None]]:
    """With the paragraph's number, and for a list item or a heading its depth.

    Lines that an editor wrapped are joined.
    """
    paragraph, fenced = 0, False
    held: tuple[int, str, int | None] | None = None
    for line in text.split("\n"):
        is_fence = line.lstrip().startswith(("```", "~~~"))
        fenced ^= is_fence
        item = re.match(_ITEM, line)
        is_prose = line.strip() and not (fenced or is_fence or re.match(_PASTED, line))
        if held and is_prose and not item and _goes_on(held[1], line):
            held = held[0], f"{held[1]} {line.strip()}", held[2]
            continue
        if held:
            yield held
        held = None
        if not line.strip():
            paragraph += 1
        elif item and is_prose:
            depth = 0 if "#" in item[0] else 1 + len(line) - len(line.lstrip())
            held = paragraph, line[item.end() :].strip(), depth
        elif is_prose and not line.startswith(("    ", "\t")):
            held = paragraph, line.strip(), None
    if held:
        yield held


def _goes_on(above: str, line: str) -> bool:
    is_cut_off = 50 < len(above) < 4 * MAX_SENTENCE and above[-1] not in ".!?:"
    return is_cut_off and line.lstrip()[0].islower()
