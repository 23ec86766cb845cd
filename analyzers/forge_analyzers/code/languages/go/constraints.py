"""Whether Go builds a file, by its name and its `//go:build` line."""

import re
from collections.abc import Collection

_SYSTEMS = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris"
_PROCESSORS = "386 amd64 arm arm64 loong64 mips mips64 ppc64 ppc64le riscv64 s390x wasm"
_PLATFORMS = f"{_SYSTEMS} wasip1 windows {_PROCESSORS}"


def is_built(path: str, text: str, tags: Collection[str]) -> bool:
    words = path.rpartition("/")[2].removesuffix(".go").removesuffix("_test").split("_")[1:]
    for word in reversed(words[-2:]):
        if word not in _PLATFORMS.split():
            break
        if word not in tags:
            return False
    head = re.split(r"(?m)^package ", text, maxsplit=1)[0]
    if line := re.search(r"(?m)^//go:build (.{1,500})", head):
        return _holds(line[1], tags)
    # In the older form, a space means "or" and a comma means "and".
    older = re.findall(r"(?m)^// \+build (.{1,500})", head)
    return all(_holds("||".join(line.split()).replace(",", "&&"), tags) for line in older)


def _holds(expression: str, tags: Collection[str]) -> bool:
    """Each tag becomes 1 or 0, and then the brackets are worked out from the inside."""

    def value(tag: re.Match[str]) -> str:
        return str(int(tag[0] in tags or tag[0].startswith("go1.")))

    def flat(text: str) -> str:
        choices = text.replace("!!", "").replace("!1", "0").replace("!0", "1").split("||")
        return str(int(any("0" not in choice for choice in choices)))

    text, found = "".join(re.sub(r"[\w.]+", value, expression).split()), 1
    while found:
        text, found = re.subn(r"\(([^()]*)\)", lambda inner: flat(inner[1]), text)
    return flat(text) == "1"
