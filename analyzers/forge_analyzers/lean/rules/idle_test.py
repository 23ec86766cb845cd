"""A new or changed test, none of whose assertions can fail.

Each is always true, as `assert True` is, or its failure is caught, or it is never reached. A test
with no assertion is left alone, as it may be there to show that nothing is raised.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import listed
from forge_analyzers.code.languages.roles import tests_among
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.rules import hit_at
from forge_analyzers.lean.test_edits import weakened_tests
from forge_analyzers.lean.test_edits.assertions import why_unable_to_fail


def check(parsed: ParsedChange) -> Iterator[Hit]:
    for file in (file for file in parsed.files if file.holds_tests):
        written = parsed.written_lines(file)
        tests = tests_among(file.language, file.new.symbols)
        idle = {
            test.qualified: line
            for test in tests
            if not written.isdisjoint(test.lines)
            if (line := why_unable_to_fail(file.new, file.after, test))
        }
        for weakening in weakened_tests([file]) if idle else ():
            idle.pop(weakening.test or "", None)  # `weakened-test` tells more
        if idle:
            message = f"no assertion can fail in {listed([*idle])}"
            step = "assert the real result, and let a wrong one fail the test"
            yield hit_at(file, min(idle.values()), message, step)
