"""Additions in code: options, settings, ways in, layers, retries, caches, fallbacks and logs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import clip, identifiers, name_parts
from forge_analyzers.code.syntax.constructs import Call, Handler, starting_on, strings_in
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import CALLABLE, Symbol
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import (
    Added,
    NewCode,
    ParsedChange,
    is_found_by_name,
    with_comments_above,
    within,
)
from forge_analyzers.lean.report import AdditionKind
from forge_analyzers.lean.segments import stands_alone

_SYSTEM_VARIABLES = Names(
    "HOME PATH USER SHELL LANG TERM TZ CI TMPDIR *_ENV XDG_* APPDATA NO_COLOR DEV PROD"
)
_TOKENS_TO_VARIABLE = 6  # from `environ` or the like to the variable's name
_SETTINGS_FILES = Names("settings.* config.* app.config.* site.config.* .env.* application.* *.env")
_PAGES = Names("*.tsx *.jsx *.vue *.svelte *.html *css *.md")  # that show or describe settings
# Most settings files, and markup, have no grammar here.
_SETTING = r"""\s*+(?:export )?["']?([A-Za-z_][\w.-]*+)["']? *+[:=](?![:=]) *+[^\s{\[(]"""
_BUTTON = r">\s*+([A-Z][^<>{}\n]{1,40}?)\s*+</(?:[Bb]utton|a)>"
_KEY_EVENT = r"(?i)keydown|keyup|hotkey"
_ROUTE_FILLER = r"<[^<>]*+>|\{[^{}]*+\}|\[[^\[\]]*+\]|:\w+|\b(?:api|v\d+|GET|POST|PUT|DELETE)\b"
_MAX_LAYER_LINES = 40  # a longer class does some work of its own
_NAME_PARTS: dict[AdditionKind, set[str]] = {
    "retry": {"retry", "retries", "retrying", "backoff", "attempt", "attempts", "tries"},
    "cache": {"cache", "cached", "caching", "memoize", "memoized", "lru"},
}
_SWITCHES = (("True",), ("true",), ("False",), ("false",))
_PASSES_ON = {"raise", "throw", "exit", "abort", "reject", "panic"}
_TROUBLE = {"error", "exception", "warn", "warning", "fatal", "fatalf", "critical", "err", "stderr"}
_HABIT = 3  # earlier calls or handlers in one file


def find(parsed: ParsedChange) -> Iterator[Added]:
    settings: dict[str, Added] = {}
    for code in parsed.code:
        yield from _parameters(parsed, code)
        yield from _ways_in(parsed, code)
        yield from _definitions(parsed, code)
        yield from _retries_and_caches(code)
        yield from _fallbacks(parsed, code)
        yield from _logs(parsed, code)
        for added in _environment(parsed, code):
            settings.setdefault(added.name, added)
    for added in _settings(parsed):
        settings.setdefault(added.name, added)
    yield from settings.values()
    # A large feature has too many controls to list.
    for file in parsed.files if not parsed.is_large else ():
        if file.kind == "source" and file.status == "modified":
            yield from _buttons(file)
            yield from _shortcut(file)


def _parameters(parsed: ParsedChange, code: NewCode) -> Iterator[Added]:
    """Those that callers may leave out. A caller that passes one accounts for it."""
    file, frameworks = code.file, parsed.frameworks
    had = {(s.name, p.name) for p in file.before.parameters if (s := file.old.symbol_at(p.line))}
    for parameter in starting_on(file.after.parameters, code.lines):
        name, function = parameter.name, file.new.symbol_at(parameter.line)
        if parameter.default is None or function is None or function.kind not in CALLABLE:
            continue
        is_a_callbacks = parameter.line > function.body
        is_injected = frameworks.spells(file.path, "injection_calls", parameter.default[:1])
        if is_a_callbacks or is_injected or name.startswith("_") or (function.name, name) in had:
            continue
        own = within(file.after.parameters, range(function.line, parameter.line + 1))
        position = sum(each.name not in ("self", "cls") for each in own[: own.index(parameter)])
        is_constructor = function.name in file.language.definitions.constructors
        callees = file.new.enclosing(function)[: 2 if is_constructor else 1]
        is_reached = any(parsed.most_arguments[callee.name] > position for callee in callees)
        is_passed = is_reached and not parameter.by_name
        is_passed = is_passed or parsed.uses_outside(name, file, function.lines) > 0
        title = f"{function.name}({name})"
        yield Added("option", title, file, parameter.line, asked=is_passed, known_as=name)


def _environment(parsed: ParsedChange, code: NewCode) -> Iterator[Added]:
    file, tokens = code.file, code.file.after.tokens
    for index, token in enumerate(tokens):
        if token.line in code.lines and token.text in file.language.idioms.environment:
            texts = (t.text.strip('"') for t in tokens[index + 1 : index + _TOKENS_TO_VARIABLE])
            name = next((t for t in texts if len(t) > 2 and t.isupper() and t.isidentifier()), "")
            if name and name not in _SYSTEM_VARIABLES and not parsed.base.has_word(name):
                yield Added("setting", name, file, token.line, known_as=name)


def _settings(parsed: ParsedChange) -> Iterator[Added]:
    for file in parsed.files:
        name = file.path.rpartition("/")[2]
        holds_settings = name in _SETTINGS_FILES and name not in _PAGES and file.kind != "test"
        if file.status != "modified" or not holds_settings:
            continue
        had = set(re.findall(r"[\w.-]+", "\n".join(file.old.lines)))
        for line in sorted(parsed.written_lines(file)):
            key, owner = re.match(_SETTING, file.new.code[line - 1]), file.new.owner_at(line)
            if key and key[1] not in had and not (owner and owner.kind == "method"):
                yield Added("setting", key[1], file, line, known_as=key[1])


def _ways_in(parsed: ParsedChange, code: NewCode) -> Iterator[Added]:
    """Endpoints, commands, and options of a command line."""
    file, frameworks = code.file, parsed.frameworks
    spells = partial(frameworks.spells, file.path)

    def way_in(kind: AdditionKind, name: str, lines: range) -> Added:
        words = re.sub(_ROUTE_FILLER, " ", name)
        last = "".join(identifiers(words)[-1:])
        is_linked = bool(last) and parsed.uses_outside(last, file, lines) > 0
        span = with_comments_above(file, lines)
        return Added(kind, name, file, lines.start, span, is_linked and kind != "option", words)

    if file.status == "added" and (route := frameworks.route_of(file.path)):
        yield way_in("endpoint", route, range(1, len(file.new.lines) + 1))
    marked = {mark.line for symbol in file.new.symbols for mark in symbol.annotations}
    had = {text for call in file.before.calls for text in _leading_strings(call)}
    # A call whose string is only edited adds nothing.
    gained = Counter(call.callee for call in file.after.calls)
    gained -= Counter(call.callee for call in file.before.calls)
    for call in starting_on(file.after.calls, code.lines):
        names, lines = _leading_strings(call), range(call.line, call.end + 1)
        if not names or names[0] in had or call.callee not in gained:
            continue
        if spells("option_calls", [call.callee]):
            yield way_in("option", next((name for name in names if "--" in name), names[0]), lines)
        elif call.line in marked:
            continue
        elif "/" in names[0] and call.arguments[1:] and spells("endpoint_calls", [call.callee]):
            yield way_in("endpoint", names[0], lines)
        elif spells("command_calls", [call.callee]):
            yield way_in("command", names[0], lines)
    for symbol in code.symbols:
        for mark in symbol.annotations:
            given = mark.arguments.partition(",")[0].strip("\"'")
            if spells("endpoint_marks", mark.spellings):
                yield way_in("endpoint", given if "/" in given else symbol.name, symbol.lines)
            elif spells("command_marks", mark.spellings):
                yield way_in("command", symbol.name, symbol.lines)


def _leading_strings(call: Call) -> list[str]:
    return [text for argument in call.arguments[:3] for text in strings_in(argument[:1]) if text]


def _buttons(file: ChangedFile) -> Iterator[Added]:
    """Buttons and links that a page gains."""
    if not any("</" in line for hunk in file.hunks for line in hunk.added):
        return
    text = "\n".join(file.new.lines)
    before = re.findall(_BUTTON, "\n".join(file.old.lines))
    after = [*re.finditer(_BUTTON, text)]
    for button in after if len(after) > len(before) else ():
        if button[1] not in before:
            line = 1 + text.count("\n", 0, button.start(1))
            yield Added("command", f'"{button[1]}"', file, line, known_as=button[1])


def _shortcut(file: ChangedFile) -> Iterator[Added]:
    """A file's first listener for keys."""
    lines = [line for line in file.added_lines if re.search(_KEY_EVENT, file.new.code[line - 1])]
    if lines and not re.search(_KEY_EVENT, "\n".join(file.old.code)):
        yield Added("command", "for a key", file, min(lines), known_as="key")


def _definitions(parsed: ParsedChange, code: NewCode) -> Iterator[Added]:
    """Layers, second names and public names, among the new definitions at the top of a file."""
    file, definitions = code.file, code.file.language.definitions
    if file.kind != "source" or not code.symbols:
        return
    defined = {symbol.name for symbol in file.new.symbols}
    with_methods = {s.qualified.partition(".")[0] for s in code.symbols if s.kind == "method"}
    for symbol in code.symbols:
        if symbol.parent >= 0 or is_found_by_name(parsed, file, symbol):
            continue
        name, span = symbol.name, with_comments_above(file, symbol.lines)
        uses = parsed.uses_outside(name, file, symbol.lines)
        values = [binding.value for binding in within(file.after.bindings, symbol.lines)]
        has_base = any(base not in definitions.inert_bases for base in symbol.bases)
        if name in with_methods and not has_base and _is_a_layer(parsed, code, symbol, uses):
            yield Added("layer", name, file, symbol.line, span, parsed.is_large, name)
        elif symbol.kind == "variable" and values and "".join(values[0]) in defined and not uses:
            yield Added("alias", name, file, symbol.line, span, known_as=name)
        elif symbol.kind in ("function", "class") and not definitions.is_private(symbol):
            is_used = uses > 0 or has_base or name in code.old_names
            yield Added("export", name, file, symbol.line, span, is_used, name, woven=is_used)


def _is_a_layer(parsed: ParsedChange, code: NewCode, symbol: Symbol, uses: int) -> bool:
    """An interface with at most one implementation, or a small class with a single user."""
    heirs = parsed.heirs.get(symbol.name, ())
    if symbol.kind == "interface" or heirs:
        return len(heirs) <= 1
    imports = 1 if code.file.status == "added" else 0
    return len(symbol.lines) <= _MAX_LAYER_LINES and 0 < uses <= 1 + imports


def _retries_and_caches(code: NewCode) -> Iterator[Added]:
    """Such code says so in its names. It is news only in a file that had no such name."""
    file = code.file
    bindings = starting_on(file.after.bindings, code.lines)
    switches = {binding.name for binding in bindings if binding.value in _SWITCHES}
    named = [(binding.line, binding.name) for binding in bindings]
    for symbol in code.symbols:
        if all(each.kind not in ("interface", "type") for each in file.new.enclosing(symbol)):
            named.append((symbol.line, symbol.name))
    marks = (mark for symbol in file.new.symbols for mark in symbol.annotations)
    # `cached_property` is how a lazy attribute is spelt.
    named += [(m.line, m.name) for m in marks if m.line in code.lines and "property" not in m.name]
    parts = {name: set(name_parts(name)) for _, name in named if name not in switches}
    for kind, words in _NAME_PARTS.items():
        own = [(line, name) for line, name in named if not words.isdisjoint(parts.get(name, ()))]
        if own and all(words.isdisjoint(name_parts(name)) for name in code.old_names):
            line, name = min(own)
            yield Added(kind, name, file, line, known_as=name)


def takes_any_error(handler: Handler, language: Language) -> bool:
    return not handler.types or language.idioms.broad_errors.has_any(handler.types)


def _fallbacks(parsed: ParsedChange, code: NewCode) -> Iterator[Added]:
    """Handlers of any error, or of a failed import, after which the program carries on."""
    file, language = code.file, code.file.language

    def carrying_on(handlers: Iterable[Handler]) -> list[Handler]:
        swallowing = (handler for handler in handlers if _PASSES_ON.isdisjoint(handler.body))
        imports = language.idioms.import_errors
        return [h for h in swallowing if takes_any_error(h, language) or imports.has_any(h.types)]

    # Where errors are values, handling one is ordinary control flow.
    after = [] if language.idioms.errors_are_values else carrying_on(file.after.handlers)
    gained = max(len(after) - len(carrying_on(file.before.handlers)), 0)
    new = starting_on(after, code.lines)[:gained]
    had = len(carrying_on(file.old.constructs.handlers)) if new and not parsed.is_large else 0
    for handler in new:
        name = clip(file.new.code[handler.line - 1].strip(" \t}{:"), 40)
        span = range(handler.line, handler.end + 1)
        yield Added("fallback", name, file, handler.line, span, parsed.is_large or had >= _HABIT)


def _logs(parsed: ParsedChange, code: NewCode) -> Iterator[Added]:
    """One is accounted for if it reports a failure, or if its file already speaks that way."""
    file, language = code.file, code.file.language
    logs, prints = language.idioms.log_calls, language.idioms.print_calls

    def speaking(calls: Iterable[Call]) -> list[Call]:
        """`getLogger` says nothing."""
        found = (call for call in calls if call.callee in logs or call.callee in prints)
        return [call for call in found if "logger" not in name_parts(call.name)]

    before, after = speaking(file.before.calls), speaking(file.after.calls)
    if len(after) <= len(before):  # a call that is reworded is not new
        return
    known = {call.arguments[:1] for call in before}
    in_handlers = {line for h in file.after.handlers for line in range(h.line, h.end + 1)}
    is_usual = parsed.is_large or language.is_shell or file.status == "added"
    is_usual = is_usual or len(speaking(file.old.constructs.calls)) >= _HABIT
    for call in starting_on(after, code.lines):
        if call.arguments[:1] not in known:
            span = range(call.line, call.end + 1)
            is_trouble = call.line in in_handlers or bool(_TROUBLE & {*name_parts(call.callee)})
            woven = not stands_alone(call, file.after.tokens_on(span))
            yield Added(
                "log", call.callee, file, call.line, span, is_usual or is_trouble, woven=woven
            )
