"""Which rules speak, how loudly, and about which paths."""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

Level = Literal["off", "warn", "block"]
LEVELS: tuple[Level, ...] = ("off", "warn", "block")

# Worst first, which is the order of findings. Each has a module of its name in `rules`.
RULES = (
    "special-cased-test",
    "weakened-test",
    "outside-stated-scope",
    "swallowed-error",
    "off-task-change",
    "new-dependency",
    "unrequested-abstraction",
    "unasked-addition",
    "reinvented-helper",
    "large-diff",
    "format-churn",
    "stray-file",
    "scratch-file",
    "debug-leftover",
)


class Policy(NamedTuple):
    levels: Mapping[str, Level] = {}
    ignore: tuple[str, ...] = ()  # patterns, as in .gitignore
    note: str | None = None  # what the change being judged does to the policy

    def level(self, rule: str) -> Level:
        return self.levels.get(rule, "warn")

    def narrowed(self, select: Iterable[str] | None, ignore: Iterable[str] = ()) -> "Policy":
        """Selecting a rule also switches it on, so that it can be tried."""
        levels: dict[str, Level] = (
            dict(self.levels) if select is None else dict.fromkeys(RULES, "off")
        )
        for rule in select or ():
            levels[rule] = "block" if self.level(rule) == "block" else "warn"
        for rule in ignore:
            levels[rule] = "off"
        return self._replace(levels=levels)

    def ignores(self) -> Callable[[str], bool]:
        if not self.ignore:
            return lambda _path: False
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(self.ignore).match_file
