"""What can be said of a tool. Every field has a default, with which forge assumes nothing."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from forge_analyzers.runners.logs.reader import LogReader, Problem
from forge_analyzers.runners.tools.command import Command
from forge_analyzers.runners.tools.project import ProjectFiles

JunitName = tuple[str | None, str | None, str]  # a test's path, its name and its parameters


class Arguments(NamedTuple):
    """What the words of a tool's command line mean."""

    subcommands: Sequence[str] = ()  # words that name no test, as "jest" in `yarn jest`
    filters: Sequence[str] = ()  # options whose value is a pattern for the tests to run
    excluders: Sequence[str] = ()  # options whose value names tests to leave out
    settings: Sequence[str] = ()  # options whose value is no test, though it may look like one
    switches: Sequence[str] = ()  # options without a value, so that what follows is a test
    fail_fast: Sequence[str] = ()  # patterns for the options that stop at the first failure
    # By the name of a file of settings, a pattern for the same. For a runner that stops silently.
    fail_fast_settings: Mapping[str, str] = {}
    keeps_going: Sequence[str] = ()  # options with which only standard error sums up the failures
    dry_runs: Sequence[str] = ()  # patterns for the words with which it passes and runs no test
    variables: Sequence[str] = ()  # those of the environment that hold further arguments
    narrowers: Sequence[str] = ()  # options that leave tests out by something other than names
    reruns: Sequence[str] = ()  # options that run only what failed the last time
    subfolders: str = ""  # what a folder must end in, where alone it does not mean those below
    hands_on: bool = False  # it starts some other tool, and gives it these arguments


class JunitCase(NamedTuple):
    """A `<testcase>`. Producers agree on the meaning of none of its attributes."""

    owner: str  # `classname`
    name: str
    bare_name: str  # without parameters
    file: str
    suites: Sequence[str]  # outermost first


class Reports(NamedTuple):
    """A tool's JUnit XML. A report does not say who wrote it, so each tool is asked in turn."""

    written: Sequence[str] = ()  # patterns for those that it writes unasked, from a module's folder
    # Given any command, the folders with its settings, its environment and a path: the same
    # command with a request for a report at that path. None if that cannot be asked safely.
    request: (
        Callable[[Sequence[str], Sequence[str], Mapping[str, str], str], list[str] | None] | None
    ) = None
    # The name that the tool's log gives this test; None for a case of another tool's.
    identify: Callable[[JunitCase], JunitName | None] | None = None
    # Fills the problem from a failure's lines, if they are in this tool's own form.
    explain: Callable[[Problem, list[str]], bool] | None = None


class Floor(NamedTuple):
    """A coverage floor, which fails a run in a line apart from the summary."""

    files: Sequence[str]  # of settings
    settings: Sequence[str]  # patterns that all match the command, and those files below it
    missed: str  # an example of that line
    in_sight: str = ""  # what shows that the last lines reach back to it; empty if it comes last


class Tool(NamedTuple):
    name: str = ""  # filled in from the table of tools
    # A runner's failure counts against the tests, even if none of them ran. A linter's pass is no
    # candidate for the gate. A runtime's errors do not tell which program it ran.
    kind: Literal["runner", "linter", "runtime", "other"] = "other"
    families: Sequence[str] = ()  # of the languages whose tests it runs; empty for any
    programs: Sequence[str] = ()  # what a command line calls it
    prose_names: Sequence[str] = ()  # what a summary calls it, where that is no common word
    # The reader gets only a log that holds one of the cues. A cue is cheap and may be wrong: it
    # is the reader that decides whether it recognises the log.
    cues: Sequence[str] = ()
    reader: type[LogReader] | None = None
    may_pass_uncounted: bool = False  # its output may not say how many tests passed
    # Where its last lines can show that nothing failed, but not that anything ran: texts of which
    # a file with tests for it has one.
    test_signs: Sequence[str] = ()
    test_conditions: Sequence[str] = ()  # texts with which such a file's tests may not run
    # An example of each line by which its summary may tell of a failure. A filter must keep all.
    bad_summaries: Sequence[str] = ()
    floor: Floor | None = None
    # Where its output names packages and not files: given the project, all of its paths and a
    # package, what finds a test's file by the test's name.
    file_finder: (
        Callable[[ProjectFiles, Sequence[str], str], Callable[[str], str | None]] | None
    ) = None
    arguments: Arguments = Arguments()
    command: type[Command] | None = None
    reports: Reports = Reports()
