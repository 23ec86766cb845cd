"""forge runs away from its checkout, however it was installed."""

import json
import shutil
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir")
OFFLINE = ("--no-index", "--no-deps", "--no-build-isolation")
RUN_AND_TELL_WHERE = """
import sys, forge_analyzers, forge_hooks.cli
print(forge_analyzers.__file__, forge_hooks.__file__, sep="\\n", file=sys.stderr)
sys.exit(forge_hooks.cli.main())
"""


@pytest.mark.parametrize("way", ["wheel", "git-url"])
def test_an_installed_copy_runs_the_demo(project, tmp_path, way):
    for name in ("analyzers", "hooks"):
        shutil.copytree(CHECKOUT / name, project.root / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, project.root)
    project.commit()
    source, site = f"git+{project.root.as_uri()}", tmp_path / "site"
    if way == "wheel":
        built = project.run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, ".")
        assert built.returncode == 0, built.stderr
        [source] = tmp_path.glob("*.whl")
    installed = project.run(*PIP, "install", *OFFLINE, "--target", site, source)
    assert installed.returncode == 0, installed.stderr
    assert {"forge", "git-forge"} <= {script.stem for script in site.glob("bin/*")}

    command = (sys.executable, "-c", RUN_AND_TELL_WHERE, "demo", "--json")
    done = project.run(*command, cwd="..", env={"PYTHONPATH": str(site)})
    assert [Path(line).is_relative_to(site) for line in done.stderr.splitlines()] == [True, True]
    footprint = json.loads(done.stdout)["data"]
    assert (footprint["verdict"], footprint["unparsed"]) == ("over", [])
