"""What a person said, without what a host or a pull request's template put around it."""

import re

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
_TAG = r"<([A-Za-z][\w-]{0,40}+)(?: [^<>\n]{0,200}+)?>"
_BOX = r"[ \t]*+(?:[-*+]|\d{1,3}[.)]) \[([ xX])\] ?"


def what_was_said(text: str) -> str:
    text = _without_comments(text.replace("\u2019", "'").replace("\r\n", "\n"))
    if "<" in text:
        text = _without_tags(text)
    opening, closing = _PASTED_FILES
    said, _, pasted = text.partition(opening)
    text = said + pasted.partition(closing)[2]
    return _without_template(text).strip() if "#" in text or "] " in text else text.strip()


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
