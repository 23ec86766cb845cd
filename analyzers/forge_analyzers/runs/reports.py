"""A run's JUnit XML, which names the tests that passed where its output does not."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence

from forge_analyzers.errors import ForgeError
from forge_analyzers.logs.reading import Reading
from forge_analyzers.steps import Step
from forge_analyzers.text import start_of_file

MAX_REPORT_BYTES = 64 * 1024 * 1024

_PYTEST_SETTINGS = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_OWN_REPORT = r"--junit-?xml|no:junitxml"
_WRITTEN_UNASKED = {
    "mvn": "target/surefire-reports/TEST-*.xml",
    "gradle": "build/test-results/*/*.xml",
}


def asking_for_report(
    argv: Sequence[str], folders: Sequence[str], env: Mapping[str, str], report: str
) -> list[str]:
    """pytest alone writes one on request with no other effect. A user's own request stands."""
    names = [os.path.basename(word).removesuffix(".exe") for word in argv[:4]]
    if "pytest" not in names or names[0] in ("docker", "podman", "ssh", "echo", "which", "pip"):
        return [*argv]
    settings = [*argv, env.get("PYTEST_ADDOPTS", "")]
    for path in (os.path.join(folder, name) for folder in folders for name in _PYTEST_SETTINGS):
        settings.append(start_of_file(path))
    after = names.index("pytest") + 1
    if re.search(_OWN_REPORT, " ".join(settings)) or {"--with", "install", "add"} & {*argv[:after]}:
        return [*argv]
    return [*argv[:after], f"--junitxml={report}", *argv[after:]]


def with_reports(reading: Reading, steps: Sequence[Step], since: float) -> Reading:
    """Failures still come from the output, so that `forge run` and an agent's hook agree."""
    reports = [report for step in steps for report in _read_reports(*step, since)]
    tests = [test for report in reports for test in report.tests]
    if not tests:
        return reading
    if reading.failed is None:
        reading = next((report for report in reports if report.failed), reports[0])
    tests = [*{test[:2]: test for test in tests}.values()]
    return reading._replace(tests=tests, passed=sum(report.passed or 0 for report in reports))


def _read_reports(argv: Sequence[str], folder: str, since: float) -> Iterator[Reading]:
    paths = [word.rpartition("=")[2] for word in argv if word.endswith(".xml")]
    for tool, pattern in _WRITTEN_UNASKED.items():
        if os.path.basename(argv[0]).startswith(tool):
            for modules in ("", "*/", "*/*/"):
                paths += glob.glob(modules + pattern, root_dir=folder)
    for path in (os.path.join(folder, path) for path in paths):
        try:
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                if status.st_mtime >= since and status.st_size <= MAX_REPORT_BYTES:
                    from forge_analyzers.logs.junit import read_junit

                    yield read_junit(file.read())
        except (OSError, ForgeError):  # an argument that ends in .xml need not be a report
            continue
