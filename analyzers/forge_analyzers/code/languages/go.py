"""Go, and which of its files are built."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import (
    Definitions,
    Idioms,
    Indexing,
    Language,
    Modules,
    Syntax,
    Tests,
)
from forge_analyzers.code.syntax.nodes import field_text
from forge_analyzers.code.syntax.outline import Import, Role, Symbol
from forge_analyzers.code.syntax.units import FileUnits, UnitReader

if TYPE_CHECKING:
    from tree_sitter import Node

# A pointer is never an interface, so the methods of these are the standard library's own.
_STANDARD_POINTER = (
    r"\b(\w++) (?:\*|:= &)(?:testing|http|httptest|sync|bytes|strings|os|url|sql|exec)\.[A-Z]"
)

_SYSTEMS = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris"
_PROCESSORS = "386 amd64 arm arm64 loong64 mips mips64 ppc64 ppc64le riscv64 s390x wasm"
_PLATFORMS = f"{_SYSTEMS} wasip1 windows {_PROCESSORS}"

# The standard library calls these through its interfaces.
_PROTOCOL = Names(
    "String GoString Error Unwrap Is As Format Len Less Swap Push Pop Close Seek Flush Scan Value"
    " Set Get Open Stat Lock Unlock ServeHTTP RoundTrip Handle Enabled LogValue Done Err"
    " Read* Write* Marshal* Unmarshal* Gob*"
)
_TESTERS = ("t", "b", "tb")


def _read_import(node: Node, code: bytes) -> Iterator[Import]:
    """An import names a package, by default after the end of its path."""
    module, alias = field_text(node, "path", code), field_text(node, "name", code)
    if alias in (".", "_"):
        yield Import(module, "*" if alias == "." else "")
    else:
        unversioned = re.sub(r"[/.]v\d+$", "", module)
        yield Import(module, "", alias or unversioned.rpartition("/")[2])


class GoUnits(UnitReader):
    def examples(self, text: str) -> list[str]:
        """What an example must print, and the C code before `import "C"`."""
        outputs = re.findall(r"(?i)// *(?:unordered )?output:.*(?:\n\s*//.*)*", text)
        return [*outputs, *text.split('\nimport "C"')[:-1]]

    def embedded(self, text: str) -> list[str]:
        patterns = " ".join(re.findall(r"//go:embed (.*)", text)).split()
        return [pattern.strip('"`').removeprefix("all:") for pattern in patterns]

    def amend_terms(self, file: FileUnits, terms: list[set[str]]) -> None:
        """`t.Run(` is no call of a `Run` that the repository defines."""
        for at, held in enumerate(terms):
            code = "\n".join(file.own_lines(at))
            for receiver in set(re.findall(_STANDARD_POINTER, code)):
                for method in set(re.findall(rf"(?<![\w.]){receiver}\.(\w++)\(", code)):
                    own = re.findall(rf"(?<![\w.]){receiver}\.{method}\(", code)
                    if len(own) == code.count(f".{method}("):
                        held.discard(f".{method}(")


def is_built(path: str, text: str, tags: Collection[str]) -> bool:
    """Whether Go builds the file with these tags, by its name and its `//go:build` line."""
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


def _role(symbol: Symbol, is_member: bool, _around: Symbol | None) -> Role:
    name = symbol.name
    rest = name.removeprefix("Test").removeprefix("Example").removeprefix("Fuzz")
    named_as_test = rest != name and not rest[:1].islower()
    if is_member:  # a suite's method is run by a test function of another name
        return "override" if name in _PROTOCOL or named_as_test else ""
    if name in ("init", "TestMain", "_"):
        return "hook"
    return "test" if symbol.kind == "function" and named_as_test else ""


GO = Language(
    syntax=Syntax(
        grammar="tree_sitter_go.language",
        queries="go",
        import_reader=_read_import,
        directives=Names("//go:* //+build* //export*"),
    ),
    idioms=Idioms(
        errors_are_values=True,
        debuggers=Names("runtime.Breakpoint spew.Dump"),
        print_calls=Names("fmt.Print* println"),
        log_calls=Names(
            "log.Print* slog.* logger.* *.logger.* *.log.* logrus.* fmt.Fprint*(os.Stderr)"
        ),
        log_modules=Names("fmt log log/slog"),
        environment=Names("Getenv LookupEnv"),
        suppressions=Names("nolint* lint:ignore* nosec*"),
    ),
    tests=Tests(
        test_files=Names("*_test"),
        finds_tests="by name",
        assertions=Names(
            "assert* require.* Expect*"
            + "".join(f" {tester}.Error* {tester}.Fatal* {tester}.Fail*" for tester in _TESTERS)
        ),
        skip_marks=Names(
            "t.Skip* b.Skip* tb.Skip* *.T().Skip* XIt XDescribe PIt PDescribe Skip os.Exit(0)"
            " //go:build* //+build*"
        ),
        focus_marks=Names("FDescribe FContext FIt"),
        test_run_signs=Names('*testing.Testing()* *Lookup("test.*!=nil* *os.Args*.test"*'),
    ),
    definitions=Definitions(
        is_private=lambda symbol: not symbol.name[0].isupper(),
        role_of=_role,
        entry_points=Names("main init"),
        implements_by_methods=True,
    ),
    modules=Modules(
        package_manifests="go.mod",
        folders_are_packages=True,
        runs_at_import=True,
        vendors_packages=True,
        idle_import=lambda line: re.sub(r'(?:\b(?!import\b)\w+ +)?(["`])', r"_ \1", line, count=1),
        settings_files=Names("go.mod go.sum go.work"),
    ),
    indexing=Indexing(starts_process="exec.", unit_reader=GoUnits()),
)
