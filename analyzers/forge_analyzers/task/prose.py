"""What a person said, sentence by sentence, without what a host, a template or a paste added."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.base.names import Names

_HOSTS_OWN = Names(
    "ide_* system-* system_* hook_context *-hook task-notification environment_* command-message"
    " command-name local-command-* bash-std* user_instructions additional_data attached_files"
    " current_datetime reminder session_context turn_aborted"
)
_AROUND_THE_REQUEST = Names("command-args user_query user_request userRequest task prompt")
_PASTED_FILES = ("--- Content from referenced files ---", "--- End of content ---")
_TEMPLATE_SECTIONS = Names(
    "type_of_* types_of_* change_type pr_type what_kind_of_* *checklist* check_list how_has_this_*"
    " how_was_this_* how_to_test screenshot* breaking_change* related_* reviewer* contributor*"
    " before_submitting* test_plan"
)
_BARE_HEADINGS = Names(
    "description summary overview what why how changes context motivation* what_does_this_*"
    " describe_* proposed_change* additional_* notes"
)
_TO_DO_SECTIONS = Names("*todo* *to_do* *tasks acceptance* requirement* *steps* *plan* goal* scope")
# The hosts' own slash commands, which ask for no work on the code.
BUILT_IN_COMMANDS = frozenset(
    "add-dir agents clear commit compact compress config context cost doctor effort exit export"
    " help hooks login mcp memory model permissions plugin rename resume review status".split()
)
# In "/checkout is slow" and "/checkout page crashes", the name is a route.
_SLASH_COMMAND = (
    r"(?:^|\n\n|<command-name>)/([a-z][\w:-]*+)(?=[\s<]|$)"
    r"(?! (?:is|has|does|should|returns|page|route|endpoint))"
)
_TAG = r"<([A-Za-z][\w-]{0,40}+)(?: [^<>\n]{0,200}+)?>"
_BOX = r"[ \t]*+(?:[-*+]|\d{1,3}[.)]) \[([ xX])\] ?"

MAX_SENTENCE = 400  # characters; it bounds the work of every pattern that reads one

VERBS = frozenset(
    """
    accept add adjust align allow apply back bring build bump cache call cap catch center centre
    change check clamp clean clear comment configure convert copy correct cover create debug delete
    deprecate disable display document drop duplicate emit enable enforce ensure escape
    exclude explain export expose extend extract fall filter fix format get give guard handle hide
    ignore implement import improve include increase decrease inline insert install introduce keep
    launch leave let limit link list load log lower make mark mention merge migrate modify move note
    optimise optimize output parse pass port preserve prevent print provide prune pull put raise
    read record redesign redirect reduce refactor refine reformat relax remove rename reorder
    replace report reset resolve restore restructure retry return revert rework rewrite round save
    send set show silence simplify skip sort speed split stop store strip support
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
    r"|would be|has to|have to|make sure|don't forget)\b"
)
_ITEM = r"[ \t]*+(?:[-*+\u2022] +|\d{1,3}(?:[.):] +|- ?)|#{1,6} )"
_INLINE_ITEM = r"(?<=[ :,;])\(?\d{1,2}[.)] (?=\S)"
_END = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?;]{1,20}+(?:\s++|$)"
_PASTED = (
    r"\s*+(?:at \S.*[:(]|File \"|Traceback|Caused by|\$ |>>> |[{}\[\]|^]|\d++ \||> ?\d++ \|"
    r"|\"\w+\":|[\w./\\-]++:\d|\d++:\d++ |(?:npm ERR|FAILED|E {2,}|panic:|goroutine \d))"
)


def what_was_said(text: str) -> str:
    text = _without_comments(text.replace("\u2019", "'").replace("\r\n", "\n"))
    if "<" in text:
        text = _without_tags(text)
    opening, closing = _PASTED_FILES
    said, _, pasted = text.partition(opening)
    text = said + pasted.partition(closing)[2]
    return _without_template(text).strip() if "#" in text or "] " in text else text.strip()


def runs_a_slash_command(text: str) -> bool:
    """Whether it calls a command of the user's own, whose instructions forge cannot see."""
    if "/" not in text or not (text.startswith("/") or "\n\n/" in text or "<command-name>" in text):
        return False
    return not BUILT_IN_COMMANDS.issuperset(re.findall(_SLASH_COMMAND, text))


def _without_comments(text: str) -> str:
    first, *rest = text.split("<!--")
    return first + "".join(part.rpartition("-->")[2] for part in rest)


def _without_tags(text: str) -> str:
    kept, done = [], 0
    unclosed = set()
    for tag in re.finditer(_TAG, text):
        name = tag[1]
        is_known = name in _HOSTS_OWN or name in _AROUND_THE_REQUEST
        if tag.start() < done or name in unclosed or not is_known:
            continue
        end = text.find(f"</{name}>", tag.end())
        if end < 0:
            unclosed.add(name)
            continue
        kept.append(text[done : tag.start()])
        if name in _AROUND_THE_REQUEST:
            kept.append(text[tag.end() : end])
        done = end + len(f"</{name}>")
    return "".join([*kept, text[done:]])


def _without_template(text: str) -> str:
    """An unticked box asks for nothing, unless it is in a list of things to do."""
    kept, unticked = [], []
    section, fenced = "", False
    for line in text.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        heading = "" if fenced else _heading_of(line)
        section = heading or section
        box = None if fenced else re.match(_BOX, line)
        if section in _TEMPLATE_SECTIONS or heading in _BARE_HEADINGS:
            continue
        if box is None:
            kept.append(line)
        elif box[1] != " " or section in _TO_DO_SECTIONS:
            kept.append(f"- {line[box.end() :]}")
        else:
            unticked.append(f"- {line[box.end() :]}")
    says_something = any(line.strip() and not line.rstrip().endswith(":") for line in kept)
    return "\n".join(kept if says_something else kept + unticked)


def _heading_of(line: str) -> str:
    """In lower case, with underscores for spaces; empty for any other line."""
    line = line.strip()
    is_heading = re.match(r"#{1,6} ", line) or (
        line.startswith("**") and line.endswith(("**", "**:"))
    )
    return "_".join(re.findall(r"[a-z]+", line[:100].lower())) if is_heading else ""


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
