"""One module for each rule. Its docstring is its manual, and `check(parsed)` yields its hits."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from forge_analyzers.base.config import RULES
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import unknown_name
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.segments import Segment

_REFERENCE_HEAD = """\
# Rules

`forge lean --explain RULE` prints one of these, and `--explain all` this page.

| Rule | Finds | Needs a task |
|---|---|---|"""


class Hit(NamedTuple):
    path: str
    line: int
    symbol: str | None
    message: str  # what was found, in one line
    evidence: str  # what a person can check
    next_step: str
    beyond: Sequence[Segment] = ()  # the segments that this puts beyond the task
    certain: bool = False  # they are left over or forbidden, which takes no guess at the task


class Rule(Protocol):
    NEEDS_TASK: bool

    def check(self, parsed: ParsedChange) -> Iterable[Hit]: ...


def load_rule(name: str) -> Rule:
    return cast(Rule, import_module(f"{__name__}.{name.replace('-', '_')}"))


def manual(name: str) -> str:
    """In Markdown. The first line is a summary."""
    if name not in RULES:
        raise ForgeError("usage", unknown_name("rule", name, RULES))
    return (load_rule(name).__doc__ or "").strip()


def explain(name: str) -> str:
    return reference() if name == "all" else f"# {name}\n\n{manual(name)}"


def reference() -> str:
    """The text of docs/rules.md."""
    lines = [_REFERENCE_HEAD]
    for name in RULES:
        needs, summary = load_rule(name).NEEDS_TASK, manual(name).partition("\n")[0]
        lines.append(f"| [`{name}`](#{name}) | {summary} | {'yes' if needs else 'no'} |")
    lines += [f"\n## {name}\n\n" + manual(name).replace("\n## ", "\n### ") for name in RULES]
    return "\n".join(lines)
