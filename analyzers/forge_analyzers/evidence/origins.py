"""Code that a run loaded, and that is not among the files in question."""

import os
import re
import shutil
from glob import glob

from forge_analyzers.base.names import folder_of, stem_of
from forge_analyzers.base.text import start_of_file
from forge_analyzers.code.languages import family_of, language_of
from forge_analyzers.code.paths import kind_of, module_name
from forge_analyzers.git.change import Change
from forge_analyzers.git.files import with_texts
from forge_analyzers.git.location import locate
from forge_analyzers.git.repo import Repo, nul_separated
from forge_analyzers.git.snapshots import BY_PRODUCT_FOLDERS

# What git ignores under these names is meant to be made anew in each clone.
_MADE = r"(?i)(?:^|[/_.-])(?:build|dist|out|target|v?env|gen|generated|version|local|next)[/_.-]"
_PYTEST_SETTINGS = ("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini")
_MAX_FILES = 300


def ignored_but_needed(repo: Repo, change: Change) -> list[str]:
    """Ignored code that the change begins to import, and test data that it begins to name."""
    files = [f for f in change.files if language_of(f.path) and f.status != "deleted"]
    if not files:
        return []
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    ignored = []
    for entry in nul_separated(repo.git(*listing)):
        if re.search(_MADE, entry) or kind_of(f"{entry}x") == "generated" or entry[0] == ".":
            continue
        if not any(entry.endswith(folder.lstrip("*.")) for folder in BY_PRODUCT_FOLDERS):
            within = (
                glob("*", root_dir=os.path.join(repo.root, entry)) if entry[-1] == "/" else [""]
            )
            ignored += [entry + name for name in within[:_MAX_FILES]]
    ignored = [path for path in ignored if language_of(path) or "fixtures/" in path]
    needed: set[str] = set()
    for file in with_texts(repo, files[:_MAX_FILES]) if ignored else ():
        added = set((file.new_text or "").split("\n")) - set((file.old_text or "").split("\n"))
        needed.update(path for path in ignored if any(_names(file.path, t, path) for t in added))
    starts = {path: start_of_file(os.path.join(repo.root, path), 500) for path in sorted(needed)}
    return [path for path, start in starts.items() if not re.search("(?i)generated", start)]


def _names(user: str, line: str, path: str) -> bool:
    if not language_of(path):
        return path.rpartition("/")[2] in line and "." in path
    if family_of(path) != family_of(user) or not re.search(r"\b(?:import|from|require|mod)", line):
        return False
    name, folders = module_name(path), path.split("/")[:-1]
    folders = folders if name == stem_of(path) else folders[:-1]
    is_beside = "".join(f"{folder}/" for folder in folders) == folder_of(user)
    return {name, *([] if is_beside else folders[-1:])} <= set(re.findall(r"[\w-]+", line))


def imports_another_checkout(repo: Repo, line: str) -> bool:
    """Whether an editable install makes Python load this project from another working tree."""
    # After a launcher or `activate`, PATH does not show which environment was used.
    called = re.search(r"(?:^|&& |; )(\S*(?:pytest|python[\d.]*))(?!\S)", line)
    if called is None or "activate" in line:
        return False
    found = shutil.which(os.path.join(repo.root, called[1]) if "/" in called[1] else called[1])
    settings = (start_of_file(os.path.join(repo.root, name)) for name in _PYTEST_SETTINGS)
    is_steered = "PYTHONPATH" in line or any("pythonpath" in text for text in settings)
    if not found or is_steered or repo.root in os.environ.get("PYTHONPATH", ""):
        return False
    environment = os.path.dirname(os.path.dirname(found))
    for pattern in ("lib/*/site-packages/*.pth", "Lib/site-packages/*.pth"):
        for name in glob(pattern, root_dir=environment):
            for folder in start_of_file(os.path.join(environment, name)).splitlines():
                other = locate(folder) if os.path.isabs(folder) else None
                if other and other.root != repo.root and _is_twin(repo, folder, other.root):
                    return True
    return False


def _is_twin(repo: Repo, folder: str, root: str) -> bool:
    """Whether a folder of another checkout has packages that this one has at the same place."""
    place = os.path.relpath(folder, root)
    # Packages at the root are found before any that are installed.
    packages = glob("*/__init__.py", root_dir=folder) if place != "." else []
    return "site-packages" not in place and any(
        os.path.exists(os.path.join(repo.root, place, package)) for package in packages
    )
