"""Run forge as if it knew no tool, to score the fallback that reads unknown ones.

python benchmarks/failures.py CASES --forge "python benchmarks/without_readers.py"
"""

import sys

from forge_analyzers.runners import read_log
from forge_hooks.cli import main

if __name__ == "__main__":
    read_log.all_tools = list
    sys.exit(main())
