"""forge, with weights that were fitted without the repository that it is run in.

Usage: held_out.py FOLDER COMMAND...  The scorer names its working trees `owner+name`.
"""

import sys
from pathlib import Path

from forge_analyzers.lean.scope import links
from forge_hooks.cli import main

if __name__ == "__main__":
    links.WEIGHTS_FILE = str(Path(sys.argv.pop(1), f"{Path.cwd().name}.json"))
    sys.exit(main())
