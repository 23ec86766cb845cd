"""Ways to vary what the code does: parameters, flags, environment variables and settings."""

import re
from collections.abc import Iterator

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import name_parts
from forge_analyzers.code.languages.roles import is_registered
from forge_analyzers.code.syntax.constructs import Branch, Parameter, Token, starting_on, strings_in
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.lean.additions.added import Added, Standing
from forge_analyzers.lean.additions.survey import Survey
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.task.task import wants
from forge_analyzers.task.wishes import Wish

_SYSTEM = Names("HOME PATH USER SHELL LANG TERM TZ CI TMPDIR *_ENV XDG_* APPDATA NO_COLOR DEV PROD")
# A feature that talks to something has to be told where, and as whom.
_ACCESS = Names("*KEY *TOKEN *SECRET *PASSWORD *URL *URI *DSN *_ID *HOST *PORT *USER *ENDPOINT")
_SETTINGS_FILES = Names("settings.* config.* app.config.* site.config.* .env.* application.* *.env")
_PAGES = Names("*.tsx *.jsx *.vue *.svelte *.html *css *.md")  # that show or describe settings
_CREDENTIAL = {"key", "token", "secret", "password"}
_OF_ANY_CREDENTIAL = _CREDENTIAL | set(
    "api auth id client webhook public publishable next vite".split()
)
_KEY = r"""\s*+(?:export )?["']?([A-Za-z_][\w.-]*+)["']? *+[:=](?![:=]) *+[^\s{\[(]"""
_REACH = 6  # tokens from the environment to the variable's name


def find(survey: Survey) -> Iterator[Added]:
    variables: set[str] = set()
    for file in survey.code:
        yield from _parameters(survey, file)
        yield from _flags(survey, file)
        for added in _environment(survey, file):
            if added.name not in variables:
                variables.add(added.name)
                yield added
    for file in survey.parsed.files:
        name = file.path.rpartition("/")[2]
        holds_settings = name in _SETTINGS_FILES and name not in _PAGES and file.kind != "test"
        if file.status == "modified" and holds_settings:
            yield from (added for added in _keys(survey, file) if added.name not in variables)


def _parameters(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    """Those that callers may leave out."""
    for parameter in starting_on(file.after.parameters, survey.fresh(file)):
        function = file.new.symbol_at(parameter.line)
        if parameter.default is None or function is None or not _declares(function, parameter):
            continue
        is_injected = survey.parsed.frameworks.spells(
            file.path, "injection_calls", parameter.default[:1]
        )
        if is_injected or _was_there(file, function, parameter.name):
            continue
        tokens = file.after.tokens_on(function.lines)
        lines = {token.line for token in tokens if token.text == parameter.name}
        for branch in file.after.branches:
            if branch.line in lines and branch.end == branch.body_end:
                lines.update(range(branch.line, branch.end + 1))
        name = f"{function.name}({parameter.name})"
        standing = _standing_of(survey, file, function, parameter)
        own = file.added_lines & lines
        yield Added("option", name, file, parameter.line, own, standing, [parameter.name], True)


def _declares(function: Symbol, parameter: Parameter) -> bool:
    """And not a callback inside it."""
    is_function = function.kind in ("function", "method")
    return is_function and parameter.line <= function.body and not parameter.name.startswith("_")


def _was_there(file: ChangedFile, function: Symbol, name: str) -> bool:
    versions = [symbol for symbol in file.old.symbols if symbol.name == function.name]
    had = (p for old in versions for p in starting_on(file.before.parameters, old.lines))
    return any(parameter.name == name for parameter in had)


def _standing_of(
    survey: Survey, file: ChangedFile, function: Symbol, parameter: Parameter
) -> Standing:
    around = file.new.enclosing(function)[1:2]
    if _is_passed(survey, file, function, parameter) or "override" in function.heading:
        return Standing.ACCOUNTED
    if is_registered(file.language, function) or any(owner.bases for owner in around):
        return Standing.UNASKED  # a framework may be the caller
    if parameter.by_name and parameter.name in survey.old_names(file):
        return Standing.UNASKED  # it may have come in before, among `...props`
    # In a new function, a default is often just a constant with a name.
    is_new = all(old.qualified != function.qualified for old in file.old.symbols)
    if is_new and not survey.is_used(file, function):
        return Standing.UNASKED  # with no caller at all, that none passes it says nothing
    is_a_switch = any(_hangs_on(branch, parameter) for branch in file.after.branches)
    is_a_switch |= parameter.default in (("False",), ("false",), ("True",), ("true",))
    return Standing.RARE if is_a_switch or not is_new else Standing.UNASKED


def _hangs_on(branch: Branch, parameter: Parameter) -> bool:
    compares = not {"<", ">", "<=", ">="}.isdisjoint(branch.condition)
    return parameter.name in branch.condition and not compares


def _is_passed(survey: Survey, file: ChangedFile, function: Symbol, parameter: Parameter) -> bool:
    """It is new, so a call that gives it is in the change."""
    own = starting_on(file.after.parameters, range(function.line, function.body + 1))
    earlier = own[: own.index(parameter)]
    position = sum(each.name not in ("self", "cls") for each in earlier)
    called_as = {function.name}
    if function.name in file.language.definitions.constructors:
        called_as.update(symbol.name for symbol in file.new.enclosing(function)[1:2])
    for other in survey.parsed.files:
        for call in other.after.calls:
            is_recursion = other is file and call.line in function.lines
            unnamed = [code for code in call.arguments if code[1:2] not in (("=",), (":",))]
            reaches_it = len(unnamed) > position and not parameter.by_name
            if call.name in called_as and reaches_it and not is_recursion:
                return True
    return survey.uses_outside(parameter.name, file, function.lines) > 0


def _flags(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    for call in starting_on(file.after.calls, survey.fresh(file)):
        names = [text for argument in call.arguments[:3] for text in strings_in(argument[:1])]
        name = next((text for text in names if "--" in text), "".join(names[:1]))
        is_new = name and not any(name in line for line in file.old.code)
        if is_new and survey.parsed.frameworks.spells(file.path, "option_calls", [call.callee]):
            lines = file.added_lines.intersection(range(call.line, call.end + 1))
            long_name = name.rpartition("--")[2].partition(" ")[0]
            yield Added("option", name, file, call.line, lines, Standing.UNASKED, [long_name], True)


def _environment(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    tokens, fresh = file.after.tokens, survey.fresh(file)
    for index, token in enumerate(tokens):
        if (
            token.line in fresh
            and token.kind == "name"
            and token.text in file.language.idioms.environment
        ):
            name = next(filter(None, map(_variable, tokens[index + 1 : index + _REACH])), "")
            if not name or name in _SYSTEM or survey.parsed.base.has_word(name):
                continue
            if _replaces_a_variable(file, token.line):
                continue
            needed = name in _ACCESS and wants(survey.parsed.task, Wish.FEATURE)
            is_usual = needed or file.status == "added" or survey.is_large
            standing = Standing.UNASKED if is_usual else Standing.RARE
            lines = frozenset([token.line])
            yield Added("setting", name, file, token.line, lines, standing, _known_as(name), True)


def _replaces_a_variable(file: ChangedFile, line: int) -> bool:
    """Its function read as many before, so one was only given another name."""
    function = file.new.owner_at(line)
    if function is None:
        return False
    versions = (old for old in file.old.symbols if old.qualified == function.qualified)
    before = [token for old in versions for token in file.before.tokens_on(old.lines)]
    had, has = (
        sum(token.text in file.language.idioms.environment for token in tokens)
        for tokens in (before, file.after.tokens_on(function.lines))
    )
    return had >= has


def _known_as(setting: str) -> list[str]:
    """To ask for a service is to ask for its credentials."""
    parts = name_parts(setting)
    service = " ".join(part for part in parts if part not in _OF_ANY_CREDENTIAL)
    is_one = _CREDENTIAL.intersection(parts[-1:]) or parts[-2:] == ["client", "id"]
    return [setting, service] if is_one else [setting]


def _variable(token: Token) -> str:
    name = token.text.strip('"')
    return name if len(name) > 2 and name.isupper() and name.isidentifier() else ""


def _keys(survey: Survey, file: ChangedFile) -> Iterator[Added]:
    """Most settings files have no grammar here, and all write a key the same way."""
    for line in sorted(survey.fresh(file)):
        key = re.match(_KEY, file.new.code[line - 1])
        owner = file.new.owner_at(line)
        is_local = owner is not None and owner.kind == "method"
        if key and not is_local and not any(key[1] in old for old in file.old.lines):
            lines, names = frozenset([line]), _known_as(key[1])
            yield Added("setting", key[1], file, line, lines, Standing.UNASKED, names, True)
