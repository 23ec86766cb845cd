"""A green run whose output does not say that any test passed."""

from forge_analyzers.code.languages import language_of
from forge_analyzers.git.files import files_with
from forge_analyzers.git.repo import open_repo
from forge_analyzers.runners.command_line import readers_of_output, success_is_the_checks
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.selection import names_no_tests
from forge_analyzers.runners.tools import tool_named


def with_unseen_passes(reading: Reading, line: str, exit_code: int | None, root: str) -> Reading:
    """`reading` has no verdict. It gets one if the runner was only quiet, or cut by `tail`."""
    if reading.passed_without_summary and exit_code == 0 and success_is_the_checks(line):
        return reading._replace(failed=False, passed=reading.passed_without_summary)
    signs = tool_named(reading.runner).test_signs
    # Such as the summary of no doctests, which cargo comes to only if the tests before it passed.
    lacks_the_count = reading.may_be_cut or reading.passed is None
    if not (signs and reading.ended and lacks_the_count) or reading.tests:
        return reading
    if readers_of_output(line) != {"tail"} or not names_no_tests(line):
        return reading
    has_tests = any(map(language_of, files_with(open_repo(root), signs)))
    return reading._replace(failed=False, passed=None) if has_tests else reading
