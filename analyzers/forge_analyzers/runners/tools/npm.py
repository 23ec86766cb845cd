"""The package managers that run a script of package.json, and hand it their arguments."""

from forge_analyzers.runners.tools import Arguments, Tool

TOOL = Tool(
    families=("javascript",),
    programs=("npm", "pnpm", "yarn", "bun"),
    arguments=Arguments(subcommands=("t", "exec"), narrowers=("--workspace",), hands_on=True),
)
