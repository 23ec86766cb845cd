"""What was read from one run's output. All text in it is redacted and bounded."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

TestOutcome = Literal["passed", "failed", "skipped"]


class Frame(NamedTuple):
    path: str  # as printed
    line: int
    function: str | None


class Failure(NamedTuple):
    path: str | None  # the test's file, or the one complained of; None where the runner gives none
    test: str | None  # without parameters: `TestX::test_y`, `suite > case`
    kind: str  # an exception's type, or a rule's code
    message: str
    frames: Sequence[Frame] = ()  # deepest first
    # The same for one failure in any run, whatever failed beside it.
    signature: str = ""
    row: str = ""  # its parameters, as the runner prints them


class TestResult(NamedTuple):
    path: str | None
    name: str  # as in `Failure.test`; a test with parameters failed if any of its cases did
    outcome: TestOutcome


class Reading(NamedTuple):
    failed: bool | None  # None when no test or check ran
    runner: str | None
    signature: str | None  # equal for runs with the same failures; None without any
    family: str | None  # the same, whatever the values
    failures: list[Failure]
    passed: int | None  # how many tests, where the output says
    tests: list[TestResult]  # every test that the output names
    complete: bool = True  # False when there were more tests or failures than are kept
    # The last run that began has its closing summary, and nothing says that it stopped early.
    ended: bool = False
    # There is a summary for each package and none for the whole: only the exit code proves the end.
    may_be_cut: bool = False
    # Its progress reached the last test and no summary followed, as when a runner is told to be
    # quiet. These passes count only with the runner's own exit code.
    passed_without_summary: int = 0
    runners: Sequence[str] = ()  # all whose output it holds, as that of `make test` may
    replayed: Sequence[str] = ()  # the packages whose tests a build cache answered for
    # By package and name, where a runner tells a test's package and not its file.
    in_packages: Mapping[tuple[str, str], TestOutcome] = {}
