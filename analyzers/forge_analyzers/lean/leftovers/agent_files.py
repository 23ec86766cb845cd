"""The files that coding agents and editors keep in a project."""

from forge_analyzers.base.names import Names
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.leftovers.sorts import AGENT_SETUP, LOCAL, Leftover


def _anywhere(patterns: str) -> Names:
    return Names(" ".join(f"*/{pattern}" for pattern in patterns.lower().split()))


# What one person's tool writes for itself.
_LOCAL = {
    "Claude Code": _anywhere(
        ".claude/*.local.json CLAUDE.local.md .claude.json .claude/*.lock .claude/*.log"
        " .claude/worktrees/* .claude/todos/* .claude/projects/* .claude/sessions/* .claude/logs/*"
        " .claude/shell-snapshots/* .claude/agent-memory-local/* .claude/.credentials.json"
    ),
    "aider": _anywhere(".aider.*.history .aider.*.history.md .aider.tags.cache* .aider/*"),
    "Codex": _anywhere(
        ".codex/sessions/* .codex/log/* .codex/history.jsonl .codex/auth.json AGENTS.override.md"
    ),
    "Cursor": _anywhere(".cursor/*.log .cursor/plans/* .cursor/*.local.* .cursor/hooks/state/*"),
    "Gemini CLI": _anywhere(".gemini/tmp/* .gemini/history/* .gemini/.env .gemini-clipboard/*"),
    "Copilot": _anywhere(".github/copilot/*.local.* .copilot/session-state/* .copilot/logs/*"),
    "an agent's tool": _anywhere(
        ".specstory/* .playwright-mcp/* .serena/cache/* .serena/*.local.* .crush/* .opencode/*.db"
        " .entire/*.local.* .entire/metadata/* .entire/logs/* .entire/tmp/* .claude-flow/*"
        " .swarm/* .mcp.local.json AGENTS.local.md"
    ),
    "an editor": _anywhere(
        ".idea/workspace.xml .idea/tasks.xml .idea/usage.statistics.xml .idea/*.local.xml"
        " .idea/shelf/* .idea/copilot* .vs/* .history/* xcuserdata/* *.suo *.csproj.user"
        " *.sublime-workspace Session.vim .netrwhist"
    ),
    "the desktop": _anywhere(".DS_Store Thumbs.db desktop.ini *:Zone.Identifier"),
}
_ENVIRONMENT = _anywhere(".env .env.local .env.*.local .dev.vars")
# What a team shares. Keeping instructions up to date is a part of most work; changing these is not.
_SETTINGS = _anywhere(
    ".claude/settings.json .mcp.json .cursor/*.json .gemini/settings.json .codex/*.toml"
    " .codex/*.json .aider.conf.yml opencode.json opencode.jsonc .vscode/mcp.json"
    " .entire/settings.json .serena/project.yml"
)
_INSTRUCTIONS = _anywhere(
    "CLAUDE.md AGENTS.md AGENT.md GEMINI.md QWEN.md WARP.md CRUSH.md .claude/* .cursor/* .codex/*"
    " .gemini/* .agents/* .agent/* .cursorrules .cursorignore .windsurfrules .windsurf/*"
    " .clinerules .clinerules/* .roo/* .roomodes .kiro/steering/* .junie/* .continue/* .serena/*"
    " .opencode/* .amazonq/* .aiderignore .entire/* .github/copilot-instructions.md"
    " .github/instructions/* .github/prompts/* .github/agents/* .github/chatmodes/*"
)
_EDITOR_SETTINGS = _anywhere(".vscode/settings.json .vscode/launch.json .idea/* .zed/*")
_OWN_HOOK = "forge hook "  # in the command that `forge install` writes


def local_file(file: ChangedFile) -> Leftover | None:
    path = f"/{file.path.lower()}"
    if owner := next((owner for owner, names in _LOCAL.items() if path in names), None):
        return Leftover(LOCAL, f"{owner} keeps this file for one person, on one machine")
    if file.status == "added" and path in _ENVIRONMENT:
        return Leftover(LOCAL, "it holds one machine's environment, which often has secrets")
    return None


def is_setup(path: str) -> bool:
    """Whether it tells an agent or an editor how to work, for the whole team."""
    return any(f"/{path.lower()}" in n for n in (_SETTINGS, _INSTRUCTIONS, _EDITOR_SETTINGS))


def changed_setup(file: ChangedFile) -> Leftover | None:
    path = f"/{file.path.lower()}"
    if any(_OWN_HOOK in line for hunk in file.hunks for line in hunk.added):
        return None
    if path in _SETTINGS:
        return Leftover(AGENT_SETUP, "it changes what everyone's agent may do or run")
    if file.status != "added":
        return None
    if path in _EDITOR_SETTINGS:
        return Leftover(LOCAL, "an editor wrote these settings, and the task does not mention them")
    if path in _INSTRUCTIONS and not _is_a_page(file.path):
        return Leftover(AGENT_SETUP, "it is new, and everyone's agent will follow it")
    return None


def _is_a_page(path: str) -> bool:
    """`docs/agents.md` is about agents; hosts read only the name in capitals."""
    name = path.rpartition("/")[2]
    return "/." not in f"/{path}" and not name.partition(".")[0].isupper()
