"""Checks that no regular expression of forge's takes more than linear time. Exits 1 if one does.

Each pattern is given long, repetitive texts that are built from its own parts, in the way that its
code uses it. It is reported if four times the text costs over ten times the CPU, every time.
"""

import ast
import builtins
import importlib
import pkgutil
import re
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from re import _parser
from types import ModuleType
from typing import Any, NamedTuple

import forge_analyzers
import forge_hooks
from forge_analyzers.runners.logs.reader import LazyPattern

LENGTH = 3000
NOTICEABLE_SECONDS = 0.001
ANCHORED = {"match", "fullmatch"}
METHODS = ANCHORED | {"search", "findall", "finditer", "sub", "subn", "split"}
ALPHABET = "a 1A_-./:(\n\t\"'\\,=*x"
CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


class Use(NamedTuple):
    place: str
    pattern: str
    method: str


class AnyName(dict[str, Any]):
    """A name that is only known at run time stands for a plain word."""

    def __missing__(self, name: str) -> object:
        return getattr(builtins, name, "word")


def modules() -> Iterator[ModuleType]:
    for package in (forge_analyzers, forge_hooks):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not found.name.endswith("__main__"):
                yield importlib.import_module(found.name)


def uses() -> list[Use]:
    trees = {module: ast.parse(Path(module.__file__).read_bytes()) for module in modules()}
    found: dict[tuple[str, str], Use] = {}
    for module, tree in trees.items():
        calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
        for use in (use for call in calls for use in uses_in(module, call)):
            found.setdefault(use[1:], use)
    # A pattern in a table reaches `re` through a variable.
    called = {pattern for pattern, _ in found}
    for module in trees:
        tables = (value for value in vars(module).values() if isinstance(value, dict))
        for text in (text for table in tables for text in table.values() if isinstance(text, str)):
            if r"\b" in text and text not in called:
                found.setdefault((text, "search"), Use(module.__name__, text, "search"))
    return [*found.values()]


def uses_in(module: ModuleType, call: ast.Call) -> Iterator[Use]:
    if not isinstance(call.func, ast.Attribute) or call.func.attr not in METHODS:
        return
    is_of_re = ast.unparse(call.func.value) == "re"
    written = call.args[0] if is_of_re else call.func.value
    if not is_of_re and not isinstance(written, ast.Name | ast.Attribute):
        return
    try:
        value = eval(ast.unparse(written), {}, AnyName(vars(module)))
    except Exception:  # it is put together from more than names
        return
    if isinstance(value, LazyPattern):
        value = value.match.__self__
    if isinstance(value, re.Pattern):
        value = value.pattern
    elif not is_of_re:
        return
    text = value.decode("latin-1") if isinstance(value, bytes) else value
    yield Use(f"{module.__name__}:{call.lineno}", text, call.func.attr)


def characters(operation: object, argument: Any) -> list[str]:
    """A few that a single step accepts."""
    name = str(operation)
    if name == "LITERAL":
        return [chr(argument)]
    if name != "IN":
        return [c for c in ALPHABET[:3] if name == "ANY" or ord(c) != argument]
    own = [chr(value) for kind, value in argument if str(kind) == "LITERAL"]
    is_negated = str(argument[0][0]) == "NEGATE"
    accepted = [c for c in [*ALPHABET, *own] if is_among(c, argument) != is_negated]
    return [*dict.fromkeys(accepted)][:4] or ["a"]


def is_among(character: str, members: Any) -> bool:
    for kind, value in members:
        if str(kind) == "CATEGORY":
            holds = re.match(CATEGORIES[str(value).rpartition("_")[2]], character)
            if bool(holds) != ("NOT" in str(value)):
                return True
        elif str(kind) != "NEGATE":
            low, high = value if str(kind) == "RANGE" else (value, value)
            if low <= ord(character) <= high:
                return True
    return False


def walk(steps: Any, before: str, repeats: list[tuple[str, str]]) -> str:
    """Gives a short text that the steps accept. Adds what leads to each repeat, and its body."""
    text = ""
    for operation, argument in steps:
        name, here = str(operation), before + text
        if name.endswith("_REPEAT"):
            least, most, body = argument
            once = walk(body, here, repeats)
            if most > LENGTH and once:
                is_single = len(body) == 1 and str(body[0][0]) in ("IN", "ANY", "NOT_LITERAL")
                repeats += [(here, one) for one in (characters(*body[0]) if is_single else [once])]
            text += once * least
        elif name == "BRANCH":
            text += next(iter([walk(choice, here, repeats) for choice in argument[1]]))
        elif name in ("SUBPATTERN", "ATOMIC_GROUP"):
            text += walk(argument[-1] if name == "SUBPATTERN" else argument, here, repeats)
        elif name.startswith("ASSERT"):
            walk(argument[1], here, repeats)
        elif name in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
            text += characters(operation, argument)[0]
    return text


def seconds(use: Use, start: str, repeated: str, length: int) -> float:
    pattern = re.compile(use.pattern)
    text = start + repeated * (length // len(repeated)) + "\0"
    apply = (
        pattern.findall if use.method not in (*ANCHORED, "search") else getattr(pattern, use.method)
    )
    started = time.thread_time()
    signal.setitimer(signal.ITIMER_REAL, 10)
    try:
        apply(text)
    except TimeoutError:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return time.thread_time() - started


def slow_text(use: Use) -> str | None:
    repeats: list[tuple[str, str]] = []
    walk(_parser.parse(use.pattern), "", repeats)
    texts = {*repeats, *(("", start + body) for start, body in repeats)}
    for start, repeated in sorted(texts):
        if seconds(use, start, repeated, LENGTH) < NOTICEABLE_SECONDS:
            continue
        # A busy machine makes one measure slow, and not the best of three.
        short, long = (
            min(seconds(use, start, repeated, length) for _ in range(3))
            for length in (LENGTH, 4 * LENGTH)
        )
        if long >= 10 * short:
            return f"{start!r} + {repeated!r} * n"
    return None


def give_up(*_: object) -> None:
    raise TimeoutError


def main() -> int:
    signal.signal(signal.SIGALRM, give_up)
    checked = uses()
    slow = [(use, text) for use in checked if (text := slow_text(use))]
    for use, text in slow:
        print(f"{use.place}: {use.method} of {use.pattern[:200]}\n  is slow on {text}")
    print(f"{len(checked)} patterns, {len(slow)} of them slower than linear")
    return int(bool(slow))


if __name__ == "__main__":
    sys.exit(main())
