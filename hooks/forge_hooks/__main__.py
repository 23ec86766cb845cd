import sys

from forge_hooks.cli import main

sys.exit(main())
