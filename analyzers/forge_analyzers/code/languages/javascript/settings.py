"""What the settings of a runner or a bundler say: the files to load first, and module paths.

They are JSON, YAML or a program, so only what is spelt out after a known key is read.
"""

import re
from collections.abc import Iterator

SETTINGS_FILE = re.compile(
    r"package\.json|\.(?:mocha|babel)rc.*|mocha\.opts|bunfig\.toml|jest-[\w-]+\.json"
    r"|(?:jest|vite|vitest|ava|playwright|karma|babel|svelte)\b.*\.(?:conf|config|workspace)\..+"
)

_LIST = r"""["']?\s*+[:=]\s*+(\[[^\]]*+\]|(?:-[ \t].*+\s*+)++|.*+)"""
_PRELOAD_KEYS = (
    r"\b(?:setupFiles\w*+|globalSetup|globalTeardown|testEnvironment|environment|preload"
    r"|snapshotSerializers|require|file)"
)
_PRELOAD_FLAGS = r"(?<![\w-])(?:--require|--import|--file|--preload|--setupFiles\w*+|-r)[ =](\S++)"
_ROOT_KEYS = r"\b(?:modulePaths|moduleDirectories)"
_ALIAS_KEYS = r"""\b(?:alias|moduleNameMapper)["']?\s*+:\s*+(\{[^}]*+\}|\[[^\]]*+\])"""
_QUOTED = r"""["'`]([^"'`\n]*+)["'`]"""
# The target is the first string after the key, as in `"@": path.resolve(__dirname, "src")`.
_PAIR = rf"""(?:{_QUOTED}|(?<![\w$])([\w$]++))\s*+:[^"'`:]*+{_QUOTED}"""
_PATH = r"[\w.@/-]++"


def preloaded(text: str) -> list[str]:
    """Paths from the folder of the settings. Some of the words are no paths at all."""
    values = re.findall(_PRELOAD_KEYS + _LIST, text) + re.findall(_PRELOAD_FLAGS, text)
    return [word for value in values for word in re.findall(_PATH, _from_root(value))]


def module_paths(text: str) -> dict[str, list[str]]:
    """In the form of tsconfig's `paths`."""
    table: dict[str, list[str]] = {}
    for block in re.findall(_ALIAS_KEYS, text):
        for key, target in _pairs(block):
            pattern = re.sub(r"\(\.[*+]\??\)", "*", key).removeprefix("^").removesuffix("$")
            pattern, place = pattern.replace("\\", ""), _from_root(target).replace("$1", "*")
            table[pattern] = [place.lstrip("/")]
            if "*" not in pattern:
                table[f"{pattern.rstrip('/')}/*"] = [f"{place.strip('/') or '.'}/*"]
    for value in re.findall(_ROOT_KEYS + _LIST, text):
        roots = re.findall(_QUOTED, _from_root(value))
        table.setdefault("*", []).extend(f"{root}/*" for root in roots)
    return table


def _pairs(block: str) -> Iterator[tuple[str, str]]:
    found = ""
    for quoted, bare, value in re.findall(_PAIR, block):
        if bare == "find":
            found = value
        else:
            yield (found if bare == "replacement" else quoted or bare), value


def _from_root(value: str) -> str:
    return value.replace("<rootDir>", ".")
