"""Taking a runner's arguments apart, in order to narrow them."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from forge_analyzers.base.names import Names
from forge_analyzers.runners.tools.project import ProjectFiles

# After an option that forge does not know, only such a word is taken for tests to run.
_PLAINLY_TESTS = r"(?:\./)?(?:tests?|specs?|__tests__|\.|\.\.\.)/?|.*\*.*|.*/\.\.\."


class Options:
    """A runner's options. Each set is names with spaces between, in which `*` is any text."""

    def __init__(
        self, valued: str = "", lists: str = "", switches: str = "", subcommands: str = ""
    ) -> None:
        self._valued, self._switches = Names(valued), Names(switches)
        self._lists = Names(lists)  # they take every word up to the next option
        self._subcommands = Names(subcommands)

    def targets(self, words: Sequence[str]) -> list[str]:
        """The words that say which tests to run."""
        return [group[0] for option, group in self._groups(words) if not option]

    def options(self, words: Sequence[str]) -> list[str]:
        return [word for option, group in self._groups(words) if option for word in group]

    def without(self, words: Sequence[str], names: str) -> list[str]:
        unwanted = Names(names)
        groups = (group for option, group in self._groups(words) if option not in unwanted)
        return [word for group in groups for word in group]

    def has(self, words: Sequence[str], names: str) -> bool:
        return Names(names).has_any(option for option, _ in self._groups(words))

    def values(self, words: Sequence[str], names: str) -> list[str]:
        wanted = Names(names)
        return [
            value
            for option, (first, *rest) in self._groups(words)
            if option in wanted
            for value in ([first.partition("=")[2]] if "=" in first else rest)
        ]

    def _groups(self, words: Sequence[str]) -> Iterator[tuple[str, Sequence[str]]]:
        """Each option by its name, with its words. A target has no name."""
        at = 0
        while at < len(words):
            word, end = words[at], at + 1
            while end < len(words) and self._takes(word, words[end], first=end == at + 1):
                end += 1
            if word.startswith("-"):
                yield word.partition("=")[0], words[at:end]
            elif word not in self._subcommands:
                yield "", [word]
            at = end

    def _takes(self, option: str, word: str, first: bool) -> bool:
        if not option.startswith("-") or "=" in option or word.startswith("-"):
            return False
        if option in self._lists:
            return True
        if not first or option in self._valued:
            return first
        if option in self._switches or word in self._subcommands:
            return word in ("true", "false", "auto") or word.isdigit()
        return self._valued.written != "" and not re.fullmatch(_PLAINLY_TESTS, word)


def split_words(setting: object) -> list[str]:
    """A setting that is a list of words, or a text of them."""
    if isinstance(setting, list):
        return [str(word) for word in setting]
    try:
        return shlex.split(setting, comments=True) if isinstance(setting, str) else []
    except ValueError:
        return []


def is_under(path: str, target: str) -> bool:
    """Whether a file is the target or is in it. The target may be a glob."""
    target = os.path.normpath(target).replace(os.sep, "/")
    return target == "." or matches(path, target) or matches(path, f"{target}/**")


def matches(path: str, glob: str) -> bool:
    """With `**`, `{a,b}` and `@(a|b)`. A glob that cannot be read matches, so that more is run."""
    parts = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "[!": "[^", "[": "["}
    parts |= {"]": "]", "-": "-", "{": "(?:", "}": ")", ",": "|" if "{" in glob else ","}
    parts |= {"@(": "(?:", "+(": "(?:", "?(": "(?:|", "*(": "(?:|"}
    parts |= {"|": "|", ")": ")"} if re.search(r"[@+?*]\(", glob) else {}
    pieces = re.findall(r"\*\*/?|[@+?*]\(|\[!|.", glob)
    try:
        return bool(re.fullmatch("".join(parts.get(p, re.escape(p)) for p in pieces), path))
    except re.error:
        return True


def expanded(project: ProjectFiles, folder: str, targets: Sequence[str]) -> list[str]:
    """Globs as the script's shell would hand them over."""
    from glob import glob

    start = os.path.join(project.root, folder)
    found = (sorted(glob(word, root_dir=start, recursive=True)) or [word] for word in targets)
    return [path for paths in found for path in paths]
