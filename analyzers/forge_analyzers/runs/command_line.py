"""What a command line is likely to run: a check at all, and if so which tests."""

import re
from functools import cache
from itertools import pairwise, takewhile

MAX_CHARACTERS = 10_000


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# They may print a failure, but only one that they found in a file.
_NOT_CHECKS = _set(
    "awk cat cd chmod cp curl cut date diff du echo exit export false file find gh git grep head"
    " jq kill less ln ls mkdir more mv nl patch pip pip3 popd printf ps pushd pwd rg rm sed set"
    " sleep sort source . stat tac tail tee touch tr tree true type uniq wc wget which xargs ["
    " test forge git-forge apply_patch for do done if then else fi while printenv get-content"
    " wait disown"
)
_WRAPPERS = _set(
    "env time timeout nice nohup sudo command exec npx bunx uv uvx poetry pipenv bundle run"
)
_SHELLS = _set("sh bash zsh dash")
_INTERPRETER = r"python[\d.]*|py|node|ruby|php|sh|bash"
_TEST_FILE = r"(?:^|[/.])(?:tests?|specs?)(?:[/._]|$)|_(?:test|spec)\.|::"
# What a script of any kind is likely to take. Each tool adds its own.
_SUBCOMMANDS = _set("run test tests check clean build install all")
_SWITCHES = _set("-q -v -- --verbose --quiet")
_REDIRECTIONS = (">", "&>", ">|")
_EDITS_FILES = r"git (?:stash|checkout|restore|switch|reset|apply|pull)|sed -i|patch"


def checks_in(line: str) -> list[list[str]]:
    """The simple commands of a shell line that could be checks, without their wrappers."""
    return [words for words in _unwrapped(line) if words[0] not in _NOT_CHECKS]


def program_of(words: list[str]) -> tuple[str, list[str]]:
    """The program and its arguments. For an interpreter, it is the module or the script."""
    program, *arguments = words
    if not re.fullmatch(_INTERPRETER, program) or "--test" in arguments or "-c" in arguments:
        return program, arguments
    at = next((n for n, word in enumerate(arguments) if not word.startswith("-")), None)
    if at is None or re.search(_TEST_FILE, arguments[at]):
        return program, arguments
    return _name(arguments[at]), arguments[at + 1 :]


def folders_entered(line: str) -> list[str]:
    """For `cd web && npm test`, "web"."""
    before = takewhile(lambda words: words[0] in _NOT_CHECKS, _unwrapped(line))
    return [words[1] for words in before if words[0] in ("cd", "pushd") and len(words) == 2]


def is_plain(line: str) -> bool:
    """Whether all that the line prints, and its exit code, are those of its one check."""
    commands = [words for words in _unwrapped(line) if words[0] not in ("cd", "source", "export")]
    return len(commands) == 1 and not re.search(r"[|>]", line.replace("2>&1", ""))


def edits_after_check(line: str) -> bool:
    """Whether the line goes on to change files, as `git stash; pytest; git stash pop` does."""
    after = takewhile(lambda words: words[0] in _NOT_CHECKS, reversed(_unwrapped(line)))
    return any(re.match(_EDITS_FILES, " ".join(words[:2])) for words in after)


def output_file(line: str) -> str | None:
    """The file that the last check's output replaces, as the line writes it."""
    commands = _simple_commands(line[:MAX_CHARACTERS], redirections=True)
    for position in reversed(range(len(commands))):
        words = commands[position]
        if not checks_in(" ".join(takewhile(lambda word: word not in _REDIRECTIONS, words))):
            continue
        targets = [target for mark, target in pairwise(words) if mark in _REDIRECTIONS]
        following = commands[position + 1] if position + 1 < len(commands) else []
        copies = following[1:] if following[:1] == ["tee"] and len(following) == 2 else []
        return next((path for path in (*targets, *copies) if not path.startswith("/dev/")), None)
    return None


def runs_in_background(line: str) -> bool:
    """Whether the line starts something with `&`, and does not wait for it."""
    bare = re.sub(r"""'[^']*+'|"[^"]*+\"""", "", line[:MAX_CHARACTERS])
    return bool(re.search(r"(?<![&>|])&(?![&>])", bare)) and not re.search(r"\bwait\b", bare)


def stops_early(line: str) -> bool:
    option = rf"(?:{_vocabulary().fail_fast})(?:=\d+)?"
    return any(re.fullmatch(option, word) for words in checks_in(line) for word in words)


def selects(line: str, path: str | None, name: str | None) -> bool:
    """Whether a test is among those that the line's arguments leave in."""
    test = f"{path or ''} {name or ''}".lower()
    return any(_selects(*program_of(words), test) for words in checks_in(line))


class _Vocabulary:
    """Every tool's words at once, as `npm test` or `make` may hand them to any runner."""

    def __init__(self) -> None:
        # Imported late: most of an agent's commands are told from checks without any tool.
        from forge_analyzers.tools import all_tools

        tools = all_tools()
        arguments = [tool.arguments for tool in tools]
        self.programs = {program for tool in tools for program in tool.programs}
        self.subcommands = _SUBCOMMANDS.union(*(own.subcommands for own in arguments))
        self.switches = _SWITCHES.union(*(own.switches for own in arguments))
        self.filters = {option for own in arguments for option in own.filters}
        self.excluders = {option for own in arguments for option in own.excluders}
        self.settings = {option for own in arguments for option in own.settings}
        self.fail_fast = "|".join(pattern for own in arguments for pattern in own.fail_fast)


_vocabulary = cache(_Vocabulary)


def _selects(program: str, arguments: list[str], test: str) -> bool:
    known = _vocabulary()
    targets, option = [], ""
    for word in arguments:
        if word.startswith("-"):
            option, equals, word = word.partition("=")
            if not equals:
                continue
        if option in known.filters and not _filter_keeps(word.lower(), test):
            return False
        if option in known.excluders and _names(word, test):
            return False
        takes_value = option and option not in known.switches
        is_value = takes_value and not re.search(r"/|::|test|spec", word)
        taken = option in known.filters | known.excluders | known.settings or word.endswith(".xml")
        # What a script of the project's own makes of its arguments is anyone's guess.
        obscure = program not in known.programs and not re.search(_TEST_FILE, word)
        is_subcommand = word in known.subcommands or word.startswith("test:")
        if not (is_value or taken or obscure or is_subcommand):
            targets.append(word)
        option = ""
    return not targets or any(_names(target, test) for target in targets)


def _names(target: str, test: str) -> bool:
    """A path names whole words; a bare word, as cargo and jest take, may be a part of one."""
    if re.fullmatch(r"\w+", target):
        return target.lower() in test
    own = re.findall(r"\w+", target.partition("[")[0].lower())
    # Only the end of an absolute path is in the test's own.
    return set(own[-2:] if target.startswith("/") else own) <= set(re.findall(r"\w+", test))


def _filter_keeps(pattern: str, test: str) -> bool:
    def holds(term: str) -> bool:
        words = re.findall(r"\w+", term)
        negated = words[:1] == ["not"]
        return all(word in test for word in words[negated:]) != negated

    choices = re.split(r" or |[|,]", pattern)
    return any(all(map(holds, choice.split(" and "))) for choice in choices)


def _unwrapped(line: str) -> list[list[str]]:
    commands = []
    for words in _simple_commands(line[:MAX_CHARACTERS]):
        start = next((n for n, word in enumerate(words) if not _wraps(word)), len(words))
        program, *arguments = words[start:] or [""]
        if _name(program) in _SHELLS and arguments[:1] in (["-c"], ["-lc"]):
            commands += _unwrapped(" ".join(arguments[1:2]))
        elif program:
            commands.append([_name(program), *arguments])
    return commands


def _wraps(word: str) -> bool:
    return _name(word) in _WRAPPERS or bool(re.match(r"\w+=|-|\d+\w?$", word))


def _simple_commands(line: str, redirections: bool = False) -> list[list[str]]:
    import shlex

    lexer = shlex.shlex(_without_documents(line), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if not word or word.strip("();<>|&\n"):
                commands[-1].append(word)
            elif "<" in word or ">" in word:
                target = next(lexer, "")
                stream = commands[-1].pop() if commands[-1][-1:] in (["1"], ["2"]) else "1"
                if redirections and stream == "1" and word in _REDIRECTIONS:
                    commands[-1] += [word, target]
            else:
                commands.append([])
    except ValueError:  # a quote that the limit cut short
        pass
    return commands


def _without_documents(line: str) -> str:
    """A here-document is data, whatever its lines look like."""
    kept, end = [], None
    for row in line.replace("\\\n", " ").split("\n"):
        if end is None:
            kept.append(row)
            opening = re.search(r"<<-? ?['\"]?(\w+)", row) if "<<" in row else None
            end = opening[1] if opening else None
        elif row.strip() == end:
            end = None
    return "\n".join(kept)


def _name(program: str) -> str:
    return program.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
