"""Run forge as if it knew no tool, to score the fallback that reads unknown ones.

python benchmarks/failures.py CASES --forge "python benchmarks/without_readers.py"
"""

import sys

from forge_analyzers.logs import runners
from forge_hooks.cli import main

if __name__ == "__main__":
    runners.CUES.clear()
    sys.exit(main())
