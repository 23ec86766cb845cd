"""A run's JUnit XML, which names the tests that passed where its output does not."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.tools import all_tools

MAX_REPORT_BYTES = 64 * 1024 * 1024


def asking_for_report(
    argv: Sequence[str], folders: Sequence[str], env: Mapping[str, str], report: str
) -> list[str]:
    """The same command, with a request for a report at `report` if its tool takes one."""
    for tool in all_tools():
        if tool.reports.request and (asking := tool.reports.request(argv, folders, env, report)):
            return asking
    return [*argv]


def with_reports(reading: Reading, steps: Sequence[Step], since: float) -> Reading:
    """Failures still come from the output, so that `forge run` and an agent's hook agree."""
    reports = [report for step in steps for report in _read_reports(step.argv, step.folder, since)]
    tests = [test for report in reports for test in report.tests]
    if not tests:
        return reading
    if reading.failed is None:
        reading = next((report for report in reports if report.failed), reports[0])
        reading = reading._replace(ended=all(report.ended for report in reports))
    tests = [*{test[:2]: test for test in tests}.values()]
    return reading._replace(tests=tests, passed=sum(report.passed or 0 for report in reports))


def _read_reports(argv: Sequence[str], folder: str, since: float) -> Iterator[Reading]:
    paths = [word.rpartition("=")[2] for word in argv if word.endswith(".xml")]
    for tool in all_tools():
        if os.path.basename(argv[0]).startswith(tuple(tool.programs)):
            for modules, pattern in product(("", "*/", "*/*/"), tool.reports.written):
                paths += glob.glob(modules + pattern, root_dir=folder)
    for path in (os.path.join(folder, path) for path in paths):
        try:
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                if status.st_mtime >= since and status.st_size <= MAX_REPORT_BYTES:
                    from forge_analyzers.runners.logs.junit import read_junit

                    yield read_junit(file.read())
        except (OSError, ForgeError):  # an argument that ends in .xml need not be a report
            continue
