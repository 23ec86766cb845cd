"""Which rules speak, how loudly, and about which paths."""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

Level = Literal["off", "warn", "block"]
LEVELS: tuple[Level, ...] = ("off", "warn", "block")

# A fact is shown by git, a syntax tree or a recorded run. A guess rests on matching words, so it
# never sends an agent back, and never removes code by itself.
Basis = Literal["fact", "guess"]

# Worst first, which is the order of findings. Each has a module of its name in `lean/rules`.
RULES: Mapping[str, Basis] = {
    "special-cased-test": "fact",
    "weakened-test": "fact",
    "outside-stated-scope": "fact",
    "swallowed-error": "fact",
    "off-task-change": "guess",
    "new-dependency": "guess",
    "unrequested-abstraction": "fact",
    "unasked-addition": "fact",
    "reinvented-helper": "fact",
    "large-diff": "guess",
    "format-churn": "fact",
    "stray-file": "fact",
    "scratch-file": "fact",
    "debug-leftover": "fact",
}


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
