"""What each test was seen to enter in a run of the suite, and how that narrows a prediction."""

import os

from forge_analyzers.base.state import cache_folder


def record_path(common_dir: str) -> str:
    return os.path.join(cache_folder(common_dir), "learned")
