"""The project's own `cargo test`, narrowed, with the features that each test needs."""

import os
import re
from collections.abc import Sequence

from forge_analyzers.base.names import folder_of
from forge_analyzers.base.steps import NoTests, Step
from forge_analyzers.base.text import start_of_file
from forge_analyzers.code.languages import language_of
from forge_analyzers.runners.tools._project import OwnCommand, ProjectFiles, WantedTest, names_of
from forge_analyzers.runners.tools._words import Options

_OPTIONS = Options(
    valued="-p --package --exclude -F --features --test --bin --example --target --profile -j"
    " --jobs --manifest-path",
    switches="--workspace --all --all-* --no-* --lib --bins --tests --doc --release --locked",
)
_TARGETS = "--lib --bin --bins --test --tests --example --examples --all-targets --doc"
_NO_TESTS = NoTests(4, b"no tests to run")  # nextest's


def home(project: ProjectFiles, path: str) -> str | None:
    return next(project.holding(path, "Cargo.toml"), None)


def includes(project: ProjectFiles, own: OwnCommand, path: str) -> bool:
    crate, options = _crate(project, own, path), _own_options(own)
    name = _package(project, crate)
    if packages := _OPTIONS.values(options, "-p --package"):
        return name in packages
    whole = _OPTIONS.has(options, "--workspace --all") or not _package(project, own.folder)
    return crate == own.folder or (whole and name not in _OPTIONS.values(options, "--exclude"))


def steps(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    """One for each set of features, as a feature can also take a test away."""
    groups: dict[tuple[str, ...], list[WantedTest]] = {}
    for test in tests:
        groups.setdefault(_missing_features(project, own, *test), []).append(test)
    return [_step(project, own, *group) for group in (groups or {(): []}).items()]


def doctests(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    """A filter or a target leaves them out, and they are named by their lines."""
    options = _own_options(own)
    if "nextest" in own.start or _OPTIONS.has(options, _TARGETS):
        return []
    crates = {_crate(project, own, path) for path in dict(tests)}
    if not any(_has_doctests(project, crate) for crate in crates):
        return []
    return [own.step(*(own.start or ("cargo", "test")), *options, "--doc")]


def _step(
    project: ProjectFiles, own: OwnCommand, features: Sequence[str], tests: Sequence[WantedTest]
) -> Step:
    options = _own_options(own)
    for_harness = own.arguments[len(options) + 1 :]
    files = [re.fullmatch(r"tests/([\w-]+)\.rs", path) for path in dict(tests)]
    # Without a manifest that says otherwise, each file in tests/ is a target of its own name.
    by_name = all(files) and not project.says(own.folder + "Cargo.toml", "[[test]]", "autotests")
    if by_name and not _OPTIONS.has(options, _TARGETS):
        options += [f"--test={file[1]}" for file in files if file]
    options += [f"--features={','.join(features)}"] if features else []
    rest = [*for_harness, *([] if _OPTIONS.targets(options) else names_of(tests))]
    words = [*(own.start or ("cargo", "test")), *options, *(["--", *rest] if rest else [])]
    return own.step(*words, no_tests=_NO_TESTS)


def _own_options(own: OwnCommand) -> list[str]:
    """Those for cargo. What follows `--` is for the test harness."""
    return [*own.arguments[: (*own.arguments, "--").index("--")]]


def _missing_features(
    project: ProjectFiles, own: OwnCommand, path: str, name: str | None
) -> tuple[str, ...]:
    crate, options = _crate(project, own, path), _own_options(own)
    declared = project.table(crate + "Cargo.toml", "features")
    if "--all-features" in options or not project.says(
        crate + "Cargo.toml", "features", "optional"
    ):
        return ()
    needed = _needed_features(project, crate, (own.folder + path).removeprefix(crate), name)
    enabled = " ".join(_OPTIONS.values(options, "-F --features")).replace(",", " ").split()
    enabled += [] if "--no-default-features" in options else ["default"]
    for feature in enabled:  # which grows by what each one turns on
        enabled += [more for more in declared.get(feature, ()) if more not in enabled]
    owner = "" if crate == own.folder else f"{_package(project, crate)}/"
    return tuple(sorted({owner + feature for feature in needed if feature not in enabled}))


def _needed_features(project: ProjectFiles, crate: str, path: str, name: str | None) -> list[str]:
    """By its target's entry in the manifest, its attributes, and the `mod` lines above its file."""
    needed = []
    for target in project.table(crate + "Cargo.toml").get("test", ()):
        usual = (f"tests/{target.get('name')}.rs", f"tests/{target.get('name')}/")
        if path.startswith(target.get("path", usual)):
            needed += target.get("required-features", ())
    items = [(path, name)]
    module = path.removesuffix(".rs").removesuffix("/mod")
    while parent := folder_of(module).rstrip("/"):
        files = (f"{parent}.rs", f"{parent}/mod.rs", f"{parent}/lib.rs", f"{parent}/main.rs")
        items += [(file, module.rpartition("/")[2]) for file in files if file != path]
        module = parent
    for file, item in items:
        if project.says(crate + file, "feature") and (language := language_of(file)):
            # Imported late: advice before an edit seldom has to pay for a grammar.
            from forge_analyzers.code.languages.rust.features import features_of

            needed += features_of(project.text(crate + file), language, item)
    return needed


def _has_doctests(project: ProjectFiles, crate: str) -> bool:
    library = project.table(crate + "Cargo.toml", "lib")
    if not library.get("doctest", True) or library.get("crate-type") in (["cdylib"], ["staticlib"]):
        return False
    root = os.path.join(project.root, crate, library.get("path", "src/lib.rs"))
    if not os.path.isfile(root):
        return False
    for folder, _, names in os.walk(os.path.dirname(root)):
        texts = (start_of_file(os.path.join(folder, n)) for n in names if n.endswith(".rs"))
        if any(
            mark in text for text in texts for mark in ("```", "doc = include_str!", "///     ")
        ):
            return True
    return False


def _crate(project: ProjectFiles, own: OwnCommand, path: str) -> str:
    return home(project, own.folder + path) or ""


def _package(project: ProjectFiles, crate: str) -> str:
    return str(project.table(crate + "Cargo.toml", "package").get("name", ""))
