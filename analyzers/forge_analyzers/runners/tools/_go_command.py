"""The project's own `go test`, narrowed."""

import os
import re
import sys
from collections.abc import Sequence

from forge_analyzers.base.names import folder_of
from forge_analyzers.base.steps import Step
from forge_analyzers.code.languages.go.constraints import is_built
from forge_analyzers.runners.tools._project import OwnCommand, ProjectFiles, WantedTest, names_of
from forge_analyzers.runners.tools._words import Options, split_words

_OPTIONS = Options(
    valued="-tags --tags -run -skip -timeout -count -p -parallel -cpu -ldflags -gcflags -mod -vet"
    " -coverprofile -covermode -coverpkg -bench -shuffle -exec",
    switches="-v -race -short -cover -failfast -json -trimpath -benchmem",
)
_SYSTEMS = {"win32": "windows", "cygwin": "windows"}
_PROCESSORS = {"x86_64": "amd64", "aarch64": "arm64", "i686": "386"}


def home(project: ProjectFiles, path: str) -> str | None:
    return next(project.holding(path, "go.mod"), "")


def includes(project: ProjectFiles, own: OwnCommand, path: str) -> bool:
    file, package = own.folder + path, folder_of(path)
    if len(home(project, file) or "") > len(own.folder):  # another module
        return False
    if re.search(r"(?:^|/)(?:[_.]|(?:testdata|vendor)/)", path):
        return False
    patterns = _OPTIONS.targets(own.arguments) or ["." if own.start else "./..."]
    if not any(_names_package(pattern, package) for pattern in patterns):
        return False
    return is_built(path, project.text(file), _tags(own))


def steps(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    packages = [*dict.fromkeys(f"./{folder_of(path)}".rstrip("/") for path, _ in tests)]
    options = _OPTIONS.without(_OPTIONS.options(own.arguments), "-cover* -failfast")
    names = dict.fromkeys(name.partition("/")[0] for name in names_of(tests))
    # A suite's method is run by a test function of another name.
    if names and all(name.isidentifier() for name in names) and not _OPTIONS.has(options, "-run"):
        options += ["-run", f"^({'|'.join(names)})$"]
    # Without -v, a package whose tests all skipped is "ok" like any other.
    skips = any(project.says(own.folder + path, ".Skip") for path in dict(tests))
    options += ["-v"] if skips and not _OPTIONS.has(options, "-v -json") else []
    packages = packages or _OPTIONS.targets(own.arguments) or ["./..."]
    return [own.step(*(own.start or ("go", "test")), "-failfast", *options, *packages)]


def _names_package(pattern: str, package: str) -> bool:
    if not pattern.startswith("."):
        return True  # by its import path
    folder = f"{pattern.removesuffix('...').rstrip('/')}/".removeprefix("./")
    return package.startswith(folder) if pattern.endswith("...") else package == folder


def _tags(own: OwnCommand) -> set[str]:
    flags = [*split_words(own.variable("GOFLAGS")), *own.arguments]
    tags = {*" ".join(_OPTIONS.values(flags, "-tags --tags")).replace(",", " ").split(), "gc"}
    system = own.variable("GOOS") or _SYSTEMS.get(sys.platform, sys.platform.rstrip("0123456789"))
    machine = os.uname().machine if hasattr(os, "uname") else "amd64"
    tags |= {system, own.variable("GOARCH") or _PROCESSORS.get(machine, machine)}
    tags |= set() if system == "windows" else {"unix"}
    tags |= set() if own.variable("CGO_ENABLED") == "0" else {"cgo"}
    return tags | ({"race"} if "-race" in flags else set())
