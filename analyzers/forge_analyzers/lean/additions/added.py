"""One addition as its finder sees it, and what each kind is called."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.report import Addition, AdditionKind
from forge_analyzers.task.wishes import Wish


class Standing(IntEnum):
    """From `RARE` on, it is a finding."""

    ACCOUNTED = 0
    UNASKED = 1
    RARE = 2  # unasked, and of a sort that accepted work seldom has
    PILED = 3  # one of several that are unasked, on a small ask
    FORBIDDEN = 4


class Added(NamedTuple):
    kind: AdditionKind
    name: str
    file: ChangedFile
    line: int
    lines: frozenset[int]  # all that it takes up
    standing: Standing
    known_as: Sequence[str] = ()  # names by which a task may ask for it
    woven: bool = False  # the requested code would not work if those lines were simply cut
    wish: Wish | None = None  # where it is not that of its kind

    def public(self) -> Addition:
        asked = self.standing is Standing.ACCOUNTED
        return Addition(self.kind, self.name, self.file.path, self.line, asked)


class KindOfAddition(NamedTuple):
    noun: str
    wish: Wish
    next_step: str


KINDS: dict[AdditionKind, KindOfAddition] = {
    "option": KindOfAddition("option", Wish.OPTION, "take it out until a caller needs it"),
    "setting": KindOfAddition("setting", Wish.ENVIRONMENT, "use a constant until it has to vary"),
    "endpoint": KindOfAddition("endpoint", Wish.ENDPOINT, "propose it in a change of its own"),
    "command": KindOfAddition("command", Wish.COMMAND, "propose it in a change of its own"),
    "export": KindOfAddition("export", Wish.EXPORT, "remove it, or add it with its first user"),
    "layer": KindOfAddition("layer", Wish.DESIGN, "write the one case directly"),
    "retry": KindOfAddition(
        "retry", Wish.RETRY, "let the failure show, or propose this separately"
    ),
    "cache": KindOfAddition("cache", Wish.CACHE, "leave it out until a measurement calls for it"),
    "fallback": KindOfAddition("fallback", Wish.FALLBACK, "let the failure show"),
    "log": KindOfAddition("log call", Wish.LOGGING, "take the logging out"),
    "alias": KindOfAddition("alias", Wish.ALIAS, "keep one name, and update its users"),
    "stub": KindOfAddition("stub", Wish.STUB, "finish it, or take it out and mention it instead"),
    "commented-code": KindOfAddition("commented-out code", Wish.STUB, "delete it; git remembers"),
    "suppression": KindOfAddition("suppression", Wish.SUPPRESSION, "fix what the checker reports"),
    "narration": KindOfAddition("narration", Wish.COMMENTS, "keep only comments that give reasons"),
    "doc-section": KindOfAddition("doc section", Wish.DOCS, "take it out, or ask if it is wanted"),
    "dependency": KindOfAddition("dependency", Wish.DEPENDENCY, "use what the project has"),
    "undeclared-import": KindOfAddition(
        "undeclared import", Wish.DEPENDENCY, "use what the project has, or declare the package"
    ),
    "rename": KindOfAddition("rename", Wish.RENAME, "restore the old name"),
}
