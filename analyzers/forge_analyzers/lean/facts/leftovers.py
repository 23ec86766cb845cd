"""Files that are in a change but no part of it: known by name, or referred to by nothing."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from forge_analyzers.base.names import Names, folder_of, stem_of
from forge_analyzers.base.text import identifiers, stems
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import TEST_FOLDERS, kind_of
from forge_analyzers.lean.files import BaseTree, ChangedFile
from forge_analyzers.lean.parsed import ParsedChange, is_product
from forge_analyzers.task.task import Task

Sort = Literal["local", "setup", "backup", "log", "note", "script", "unused"]


class Leftover(NamedTuple):
    sort: Sort
    reason: str


def _anywhere(patterns: str) -> Names:
    return Names(" ".join(f"*/{pattern}" for pattern in patterns.split()))


# What one person's agent, editor or desktop writes for itself.
_LOCAL = _anywhere(
    ".claude/*.local.json claude.local.md .claude.json .claude/*.lock .claude/worktrees/*"
    " .claude/todos/* .claude/projects/* .claude/sessions/* .claude/logs/* .claude/*.log"
    " .claude/shell-snapshots/* .claude/agent-memory-local/* .claude/.credentials.json"
    " .aider.*.history .aider.*.history.md .aider.tags.cache* .aider/* .codex/sessions/*"
    " .codex/log/* .codex/history.jsonl .codex/auth.json agents.override.md agents.local.md"
    " .cursor/*.log .cursor/plans/* .cursor/*.local.* .cursor/hooks/state/* .gemini/tmp/*"
    " .gemini/history/* .gemini/.env .github/copilot/*.local.* .copilot/session-state/*"
    " .copilot/logs/* .specstory/* .playwright-mcp/* .serena/cache/* .serena/*.local.* .crush/*"
    " .opencode/*.db .entire/*.local.* .entire/metadata/* .entire/logs/* .entire/tmp/*"
    " .claude-flow/* .swarm/* .mcp.local.json .idea/workspace.xml .idea/tasks.xml .idea/shelf/*"
    " .idea/*.local.xml .vs/* .history/* xcuserdata/* *.suo *.csproj.user *.sublime-workspace"
    " .netrwhist .ds_store thumbs.db desktop.ini *:zone.identifier"
)
_ENVIRONMENT = _anywhere(".env .env.local .env.*.local .dev.vars")
# What a team's agents and editors share. To keep instructions up to date is a part of most work.
_AGENT_SETTINGS = _anywhere(
    ".claude/settings.json .mcp.json .cursor/*.json .gemini/settings.json .codex/*.toml"
    " .codex/*.json .aider.conf.yml opencode.json opencode.jsonc .vscode/mcp.json"
)
_INSTRUCTIONS = _anywhere(
    "CLAUDE.md AGENTS.md GEMINI.md .claude/* .cursor/* .codex/* .gemini/* .agents/* .cursorrules"
    " .windsurfrules .windsurf/* .clinerules* .roo/* .kiro/steering/* .junie/* .serena/* .idea/*"
    " .github/copilot-instructions.md .github/instructions/* .vscode/settings.json"
)
_OWN_HOOK = "forge hook "  # in the command that `forge install` writes

# The names of new scratch files, held against the path in lower case, with `_` for `-`.
_SCRATCH: dict[Sort, str] = {
    "backup": r"\.(?:bak\d?|backup|orig|rej|old|save|sw[op]|tmp)$|\.(?:bak|orig)\.\w+$|~$",
    "log": (
        r"\.log(?:\.\d+|\.txt)?$|(?:^|/)nohup\.out$|(?:^|[/_.])logs?/[^/]+\.(?:txt|out|jsonl)$"
        r"|^(?:\w*_)?(?:out|output|results?|logs?|debug|errors?|stderr|stdout)\d?\.(?:txt|out)$"
    ),
    "note": (
        r"(?:^|^\w*_)(?:summary|findings|investigation|changes_made|scratchpad)\.(?:md|txt)$"
        r"|^\w+_(?:improvements|enhancements|fix(?:es)?|implementation|refactoring)\.md$"
        r"|(?:^|/)(?:(?:bug_?)?fix(?:es)?|implementation|debug(?:ging)?|refactor(?:ing)?)"
        r"_(?:summary|notes|report|complete|details|explanation|applied|analysis)\.(?:md|txt)$"
    ),
    "script": (
        r"(?:^|/)(?:test_|bug_|minimal_)?repro(?:duce|ducer|duction)?\d*(?:_\w*)?\.\w+$"
        r"|(?:^|/)(?:replicate|debug|verify|simulate)_(?:the_)?(?:issue|bug|fix)(?:[_\d]\w*)?\.\w+$"
        r"|^(?:debug|investigate|scratch|tmp|temp|try)_\w+\.\w+$|^(?:scratch|tmp|temp)\d*\.\w+$"
        r"|^(?:quick|simple|manual|final)_(?:test|check)\w*\.\w+$"
        r"|^(?:test|check|demo|validate)_(?:\w*_)?(?:fix|bug|issue)(?:_?\d+)?\.\w+$"
    ),
}
_COPY_MARK = r"(?:[_.-](?:old|orig|original|bak|fixed)|(?: -)? copy(?: \d)?| \(\d\))(?=\.\w+$)"
# Any other ending may be that of some tool's settings, which the tool finds by itself.
_DATA = Names(
    "*.csv *.tsv *.jsonl *.ndjson *.db *.sqlite *.sqlite3 *.pkl *.xlsx *.har *.patch *.diff *.zip"
    " *.tgz *.gz *.pdf *.png *.jpg *.jpeg *.gif *.webp *.mp4 *.mov *response*.json *output*.json"
    " *result*.json *dump*.json"
)
_FOUND_BY_TOOLS = Names("docs doc *.xcassets *.xcodeproj *.lproj res resources public static .*")
_MAX_NEW_FILES = 20  # more are a scaffold or an import, which brings parts for later
_MAX_SEARCHES = 6  # of the repository, one for each file that nothing in the change refers to


def is_local(file: ChangedFile) -> bool:
    """Whether it belongs to one person's machine."""
    path = f"/{file.path.lower()}"
    return path in _LOCAL or (file.status == "added" and path in _ENVIRONMENT)


@lru_cache(maxsize=1)  # several rules ask, and the answer may take a search of the repository
def leftovers(parsed: ParsedChange) -> dict[str, Leftover]:
    """By path."""
    task = parsed.task
    files = [
        file
        for file in parsed.files
        if file.status != "deleted" and file.kind != "generated" and is_product(file.path)
        if not (task and _asks_for_file(task, file.path))
    ]
    named = {file.path: each for file in files if (each := _by_name(file, parsed))}
    wanted = {sort for sort in _SCRATCH if named and task and task.mentions(sort)}
    found = {path: each for path, each in named.items() if each.sort not in wanted}
    scratch = [path for path, each in found.items() if each.sort != "local"]
    if scratch:  # code that reads `.env` is no reason to commit it, so only these can be needed
        used = _names_in_use(parsed, set(found))
        for path in scratch:
            if not used.isdisjoint((posixpath.basename(path), stem_of(path))):
                del found[path]
    rest = [file for file in files if file.path not in found]
    # Beside no edit to existing code, a file is likely the point of the change.
    edited = [f for f in parsed.files if f.kind in ("source", "test") and f.status != "added"]
    if task and edited and not task.points_elsewhere:
        found |= dict(_agent_setup(rest, task))
        found |= dict(_unused([file for file in rest if file.path not in found], parsed, task))
    return found


def _asks_for_file(task: Task, path: str) -> bool:
    return task.names_file(path) and task.asks_for(re.escape(posixpath.basename(path).lower()))


def _by_name(file: ChangedFile, parsed: ParsedChange) -> Leftover | None:
    path = file.path
    among_tests = "/" in path and kind_of(f"{folder_of(path)}_") == "test"
    if is_local(file) and not among_tests:
        return Leftover("local", "it holds one person's settings, history or secrets")
    is_set_aside = file.old_path and path.startswith(file.old_path)
    if file.status != "added" and not is_set_aside:
        return None
    original = re.sub(_COPY_MARK, "", path)
    if original != path and file.kind != "test" and original in parsed.base.neighbours:
        return Leftover("backup", f"it is named as a copy of {original}")
    if among_tests:
        return None
    for sort, pattern in _SCRATCH.items():
        if _is_named(path, pattern) and (sort != "script" or _may_be_a_script(file)):
            reason = "it is named as one, and no other changed file refers to it"
            return None if _has_kin(path, pattern, parsed.base) else Leftover(sort, reason)
    if _is_stray_test(file, parsed.base):
        return Leftover("script", "it is a test at the root, where the project keeps no others")
    return None


def _may_be_a_script(file: ChangedFile) -> bool:
    is_beside_its_subject = file.kind == "test" and file.language.tests.finds_tests == "by name"
    return file.new.parsed and not is_beside_its_subject


def _is_stray_test(file: ChangedFile, base: BaseTree) -> bool:
    """A `test_x.py` at the root of a project that has a folder for its tests."""
    if not (file.path.startswith("test_") and "/" not in file.path and _may_be_a_script(file)):
        return False
    has_others = any(path.startswith("test_") and "." in path for path in base.neighbours)
    return not TEST_FOLDERS.isdisjoint(base.neighbours) and not has_others


def _is_named(path: str, pattern: str) -> bool:
    return bool(re.search(pattern, path.lower().replace("-", "_")))


def _has_kin(path: str, pattern: str, base: BaseTree) -> bool:
    """Whether its folder already holds such files. The root holds all sorts."""
    folder = folder_of(path)
    beside = (other for other in base.neighbours if other.startswith(folder))
    return bool(folder) and any(_is_named(other, pattern) for other in beside)


def _names_in_use(parsed: ParsedChange, apart_from: set[str]) -> set[str]:
    """The file names that the change's other files write, and the modules that they import."""
    names: set[str] = set()
    for file in parsed.files:
        if file.path in apart_from or file.path.endswith("ignore"):
            continue
        for number in file.added_lines:
            line = file.new.code[number - 1]
            names.update(name for name in re.findall(r"[\w.-]+", line) if "." in name)
            if number in file.new.import_lines:
                names.update(re.findall(r"[\w-]+", line), identifiers(line))
    return names


def _agent_setup(files: list[ChangedFile], task: Task) -> Iterator[tuple[str, Leftover]]:
    for file in files:
        path = f"/{file.path}"
        if not (path in _AGENT_SETTINGS or (file.status == "added" and path in _INSTRUCTIONS)):
            continue
        # "Add the MCP server" asks for `.mcp.json`.
        tools = re.findall(r"(?<=/\.)(?!github)[a-z]+|claude|agent|gemini|copilot", path.lower())
        is_mentioned = any(task.spells(tool) for tool in tools)
        is_forges = any(_OWN_HOOK in line for hunk in file.hunks for line in hunk.added)
        if not (is_mentioned or is_forges):
            yield file.path, Leftover("setup", "it changes how everyone's agent or editor works")


def _unused(
    files: list[ChangedFile], parsed: ParsedChange, task: Task
) -> Iterator[tuple[str, Leftover]]:
    """New scripts and data files that neither the task nor any other file refers to."""
    new = [file for file in files if file.status == "added"]
    if len(new) > _MAX_NEW_FILES:
        return
    suspects = [file for file in new if _needs_a_user(file, parsed, task)]
    if not suspects:
        return
    called = {file: _called(file.path, parsed.base) for file in suspects}
    others = (file for file in parsed.files if not file.path.endswith("ignore"))
    words = {f.path: set(re.findall(r"[\w-]+", "\n".join(f.new.lines))) for f in others}
    mentions = Counter(word for each in words.values() for word in each)
    suspects = [
        file
        for file in suspects
        if not any(mentions[name] > (name in words[file.path]) for name in called[file])
    ]
    for file in suspects if len(suspects) <= _MAX_SEARCHES else ():
        if not any(map(parsed.base.has_word, called[file])):
            yield file.path, Leftover("unused", "neither the task nor any other file names it")


def _called(path: str, base: BaseTree) -> list[str]:
    """What other code would call it: its own name, or that of a folder of data, read whole."""
    folder = folder_of(path)
    holds_code = any(folder_of(other) == folder and language_of(other) for other in base.neighbours)
    return [stem_of(path).partition(".")[0], *([] if holds_code else path.split("/")[-2:-1])]


def _needs_a_user(file: ChangedFile, parsed: ParsedChange, task: Task) -> bool:
    path, folder, base = file.path, folder_of(file.path), parsed.base
    is_script = file.kind == "source" and file.language.is_shell and not task.mentions("script")
    if not (is_script or path.lower() in _DATA) or _FOUND_BY_TOOLS.has_any(path.split("/")):
        return False
    if kind_of(f"{folder}_") == "test" or parsed.frameworks.loads_file(path):
        return False
    # Where others of its type are found without being named, it will be too.
    ending = posixpath.splitext(path)[1]
    if folder and any(folder_of(p) == folder and p.endswith(ending) for p in base.neighbours):
        return False
    return task.words.keys().isdisjoint(stems(" ".join(_called(path, base))))
