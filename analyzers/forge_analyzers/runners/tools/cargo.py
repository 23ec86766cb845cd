"""`cargo test` and nextest, and Rust's panics."""

import os
import re
from collections.abc import Callable, Mapping, Sequence

from forge_analyzers.base.names import folder_of
from forge_analyzers.base.steps import NoTests, Step
from forge_analyzers.base.text import start_of_file
from forge_analyzers.code.languages import language_of
from forge_analyzers.runners.logs.reader import (
    MAX_PROBLEMS,
    LazyPattern,
    LogReader,
    Problem,
    counts,
    outcome_of,
    parse_frame,
)
from forge_analyzers.runners.logs.reading import Frame
from forge_analyzers.runners.tools.command import Command, WantedTest, names_of
from forge_analyzers.runners.tools.project import Copy, ProjectFiles
from forge_analyzers.runners.tools.tool import Arguments, Tool

_RESULT = LazyPattern(r"test (.+?)(?: - should panic)? \.\.\.(?: (ok$|FAILED$|ignored\b)| |$)")
_NEXTEST = LazyPattern(
    r" *+(?:TRY (\d++) )?(PASS|LEAK|SKIP|FAIL|ABRT|ABORT|SEGV|SIG[A-Z]++|TMT|TIMEOUT) "
    r"\[[ \d.s]*+\] (?:\([ \d/─]++\) )?(\S++) (\S++)$"
)
_OUTPUT = LazyPattern(r"---- (.+) stdout ----$")
_PANIC = LazyPattern(
    r"thread '([^']++)' (?:\(\d++\) )?panicked at (?:'(.*)', )?(\S+):(\d{1,9}):\d++:?$"
)
_STARTED = LazyPattern(r"running \d++ tests?$")
_NEXT_BINARY = LazyPattern(r" ++(?:Running (?:unittests |tests/)|Doc-tests )")
_UNIT_TESTS = LazyPattern(r"unittests .{0,300}[\\/]([\w-]+)-\w++(?:\.exe)?\)$")
_DOCTEST = LazyPattern(r"(\S++) - (.*?) ?\(line \d++\)")


def _identity(title: str) -> tuple[str | None, str]:
    doctest = _DOCTEST.match(title)
    return (doctest[1], doctest[2] or "doctest") if doctest else (None, title)


class Cargo(LogReader):
    may_be_cut = True

    def __init__(self) -> None:
        super().__init__()
        self._errors: dict[tuple[str | None, str], Problem] = {}  # passing tests may panic too
        self._running: str | None = None
        self._shown: str | None = None  # whose output this is
        self._listing = self._under_nextest = False
        self._function: str | None = None
        self._binary = ""  # as nextest names it: `crate`, or `crate::file` for one in tests/
        self._announced = False
        self._unannounced = False  # no `Running` line came before the last summary

    def feed(self, line: str) -> None:
        text = line.strip()
        if self._under_nextest and line.startswith(("test ", "running ")):
            return  # the output of one test's process
        if line.startswith("test result: ") or re.match(r"Summary \[.* run: ", text):
            found = counts(line.rpartition(":")[2])
            self.totals(found.get("passed"), found.get("failed", 0) + found.get("timed", 0))
            self._shown, self._listing = None, False
            self._unannounced = not self._announced
            self._announced, self._binary = False, ""
            self.may_be_cut = line.startswith("test result: ")  # nextest sums up the whole
            self.stopped |= bool(re.search(r"\d/\d++ tests? run", line))
        elif _NEXT_BINARY.match(line):
            self._announce(line)
        elif _STARTED.match(line):
            self.recognised, self.ended, self._unannounced = True, False, False
        elif line.startswith("error: test failed, to rerun"):
            self.ended, self.current = False, None  # the later binaries were not run
            self.failed = True
        elif re.match(r"error: \d++ targets? failed", line):  # unless with --no-fail-fast
            self.ended = self.failed = True
        elif "process didn't exit successfully" in line and "(signal: " in line:
            self.recognised = self.stopped = self.failed = True
        elif result := _RESULT.match(line):
            self.current, self._running = None, None if result[2] else result[1]
            if result[2]:
                self._result(result[1], result[2])
        elif result := _NEXTEST.match(line):
            self._binary = result[3]
            self._nextest_result(result[4], result[2], is_retry=bool(result[1]))
        elif self._running and line in ("ok", "FAILED", "ignored"):  # after the test's own output
            self._result(self._running, line)
        elif output := _OUTPUT.match(line):
            self.current, self._shown, self._listing = None, output[1], False
        elif panic := _PANIC.match(text):
            problem = self._open(self._shown or panic[1], "panic")
            problem.say(panic[2] or "")
            problem.add_frame(Frame(panic[3], int(panic[4]), None))
        elif line in ("failures:", "successes:"):
            self.current, self._shown, self._listing = None, None, line == "failures:"
        elif self._listing and not self._under_nextest and re.match(r" {4}[\w:]++$", line):
            self._result(text, "FAILED")
        elif self.current:
            self._explain(self.current, text)
        elif self._shown and text.startswith(("Error: ", "error", "note: test did not panic")):
            self._open(self._shown, "").add(text)

    def _announce(self, line: str) -> None:
        """These lines are standard error's, which may have been put after all of the output."""
        self._announced = True
        if crate := _UNIT_TESTS.search(line):
            self._binary = crate[1]
        elif file := re.search(r"Running tests/([\w-]+)", line):
            self._binary = f"::{file[1]}"
        if not self._unannounced:
            self.recognised |= line.endswith(")")
            self.ended = False

    def _result(self, title: str, word: str) -> None:
        self.recognised, self.current, self._running = True, None, None
        self.record(*_identity(title), outcome_of(word))
        if self._binary and not _DOCTEST.match(title):
            self.place(self._binary, title, outcome_of(word))

    def _nextest_result(self, title: str, word: str, is_retry: bool) -> None:
        self._under_nextest = True
        if is_retry and word == "PASS":
            self.forgive(*_identity(title))
        self._result(title, word if word in ("PASS", "LEAK", "SKIP") else "FAIL")

    def _open(self, title: str, kind: str) -> Problem:
        self.current = Problem(*_identity(title), kind=kind)
        if len(self._errors) < MAX_PROBLEMS:
            self._errors[_identity(title)] = self.current
        return self.current

    def _explain(self, problem: Problem, text: str) -> None:
        if not text or text.startswith(("note: run with", "note: Some details", "error: test")):
            self.current = None
        elif text == "stack backtrace:":
            problem.end_message()
            problem.frames = []
        elif function := re.match(r"\d++: ++(?:0x\w++ - )?(\S++)$", text):
            self._function = function[1].replace("::{{closure}}", "").rpartition("::")[2]
        elif frame := parse_frame(text):
            problem.add_frame(frame._replace(function=self._function))
        else:
            problem.add(text)

    def finish(self) -> None:
        for key, problem in self._errors.items():
            if problem.kind == "panic" and "".join(problem.lines[:1]).startswith("assertion"):
                problem.kind = "assertion"
            if not self.tests and key[1] == "main":  # a program, not a test
                self.recognised, self.circumstantial, problem.test = True, True, None
                self.begin(problem)
            elif self.tests.get(key) == "failed" or not (self.tests or self.passed):
                self.begin(problem)


def _file_finder(
    project: ProjectFiles, paths: Sequence[str], binary: str
) -> Callable[[str], str | None]:
    crate, _, target = binary.partition("::")
    named = re.escape(crate.replace("-", "_")).replace("_", "[-_]")
    manifests = (path for path in paths if path.endswith("Cargo.toml"))
    homes = [m for m in manifests if not crate or re.search(f'name *= *"{named}"', project.text(m))]
    tops = [f"tests/{target}", f"tests/{target}/main"] if target else ["src/lib", "src/main"]
    starts = ["tests", f"tests/{target}"] if target else ["src"]

    def find(name: str) -> str | None:
        *modules, function = name.split("::")
        inner = ["/".join([s, *modules[:n]]) for n in range(len(modules), 0, -1) for s in starts]
        files = [f"{stem}{end}" for stem in (*inner, *tops) for end in (".rs", "/mod.rs")]
        by_crate = ([folder_of(home) + file for file in files] for home in homes)
        found = [[f for f in some if project.says(f, f"fn {function}(")][:1] for some in by_crate]
        return max(found)[0] if sum(map(len, found)) == 1 else None

    return find


_NO_TESTS = NoTests(4, b"no tests to run")  # nextest's


def usual_runner(project: ProjectFiles, path: str) -> tuple[str, str] | None:
    return next((("cargo", folder) for folder in project.holding(path, "Cargo.toml")), None)


def variables_for_copy(copy: Copy, env: Mapping[str, str]) -> dict[str, str]:
    """In a folder shared with the original, cargo would take one's build for the other's."""
    return {"CARGO_TARGET_DIR": os.path.join(copy.spare, "target")}


class CargoCommand(Command):
    """A command with arguments of its own has chosen its crates, targets and features."""

    names_passes = True

    def includes(self, path: str) -> bool:
        is_workspace = not self._package(self.folder)
        return bool(self.arguments) or is_workspace or self._crate(path) == self.folder

    def steps(self, tests: Sequence[WantedTest]) -> list[Step]:
        """One step for each set of features, as a feature can also take a test away."""
        if self.arguments:
            return [self.whole_suite()]
        groups: dict[str, list[WantedTest]] = {}
        for test in tests:
            groups.setdefault(self._missing_features(*test), []).append(test)
        return [self._step(*group) for group in (groups or {"": []}).items()]

    def reporting(self, argv: Sequence[str]) -> Sequence[str]:
        end = argv.index("--") if "--" in argv else len(argv)
        own = (word for word in argv[:end] if word not in ("--no-fail-fast", "-q", "--quiet"))
        return [*own, "--no-fail-fast", *argv[end:]]

    def doctests(self, paths: Sequence[str]) -> list[Step]:
        if self.arguments or "nextest" in self.start:
            return []
        wanted = any(_has_doctests(self.project, crate) for crate in set(map(self._crate, paths)))
        return [self.step(*(self.start or ("cargo", "test")), "--doc")] if wanted else []

    def _step(self, features: str, tests: Sequence[WantedTest]) -> Step:
        words = [*(self.start or ("cargo", "test"))]
        files = [re.fullmatch(r"tests/([\w-]+)\.rs", path) for path in dict(tests)]
        # Without a manifest that says otherwise, each file in tests/ is a target of its own name.
        if all(files) and not self.says("Cargo.toml", "[[test]]", "autotests"):
            words += [f"--test={file[1]}" for file in files if file]
        words += [f"--features={features}"] if features else []
        words += ["--", *names] if (names := names_of(tests)) else []
        return self.step(*words, no_tests=_NO_TESTS)

    def _missing_features(self, path: str, name: str | None) -> str:
        crate = self._crate(path)
        if not self.project.says(crate + "Cargo.toml", "features", "optional"):
            return ""
        declared, enabled = self.project.table(crate + "Cargo.toml", "features"), ["default"]
        for feature in enabled:  # which grows by what each one turns on
            enabled += [more for more in declared.get(feature, ()) if more not in enabled]
        needed = _needed_features(self.project, crate, (self.folder + path)[len(crate) :], name)
        owner = "" if crate == self.folder else f"{self._package(crate)}/"
        return ",".join(sorted({owner + feature for feature in needed if feature not in enabled}))

    def _crate(self, path: str) -> str:
        return next(self.project.holding(self.folder + path, "Cargo.toml"), "")

    def _package(self, crate: str) -> str:
        return str(self.project.table(crate + "Cargo.toml", "package").get("name", ""))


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
            from forge_analyzers.code.languages.rust import features_of

            needed += features_of(project.text(crate + file), language, item)
    return needed


def _has_doctests(project: ProjectFiles, crate: str) -> bool:
    library = project.table(crate + "Cargo.toml", "lib")
    if not library.get("doctest", True) or library.get("crate-type") in (["cdylib"], ["staticlib"]):
        return False
    root = os.path.join(project.root, crate, library.get("path", "src/lib.rs"))
    if not os.path.isfile(root):
        return False
    files = (os.path.join(f, n) for f, _, names in os.walk(os.path.dirname(root)) for n in names)
    texts = (start_of_file(file) for file in files if file.endswith(".rs"))
    return any(re.search("```|doc = include_str!|///     ", text) for text in texts)


CARGO = Tool(
    kind="runner",
    families=("rust",),
    programs=("cargo",),
    cues=("test result: ", "\nrunning ", " test run: ", " panicked at ", " tests run: "),
    reader=Cargo,
    bad_summaries=(
        "test result: FAILED. 2 passed; 1 failed; 0 ignored",
        "error: test failed, to rerun pass `--lib`",
    ),
    test_conditions=("#[ignore", "#![cfg(", "cfg(all(test"),
    test_signs=("#[test]", "::test]", "::test(", "#[rstest]"),
    file_finder=_file_finder,
    arguments=Arguments(
        subcommands=("nextest",),
        excluders=("--skip", "--exclude"),
        narrowers=("-p", "--package", "--lib", "--bin", "--bins", "--doc", "--ignored", "-E"),
        settings=("--jobs", "--features", "--manifest-path", "--test-threads"),
        switches=("--test", "--release", "--lib", "--workspace", "--all-features", "--nocapture"),
        fail_fast=("--fail-fast",),
        keeps_going=("--no-fail-fast",),
    ),
    command=CargoCommand,
)
