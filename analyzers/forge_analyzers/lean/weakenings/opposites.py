"""What code gives when a test with `!=` does not hold, put as if it were written with `==`."""

from collections.abc import Iterator

from forge_analyzers.code.syntax.constructs import Branch, Choice, Code, Constructs, split_at
from forge_analyzers.lean.weakenings.values import constant_in, telling

_UNEQUAL = {"!=", "!=="}
_JOINTS = {"and", "or", "&&", "||"}


def opposites(constructs: Constructs) -> Iterator[Choice]:
    """Each is placed at its result, since a new guard before an old result is no special case."""
    found = [
        _otherwise(branch, constructs)
        for branch in constructs.branches
        if _excludes_one_value(branch.condition)
    ]
    found += [
        _other_arm(choice, constructs)
        for choice in constructs.choices
        if _excludes_one_value(choice.when)
    ]
    for choice in found:
        # Most guards end in a plain `true` or `nil`.
        if choice and telling(constant_in(choice.then) or ()):
            when = tuple("==" if text in _UNEQUAL else text for text in choice.when)
            yield choice._replace(when=when)


def _excludes_one_value(condition: Code) -> bool:
    return not _UNEQUAL.isdisjoint(condition) and _JOINTS.isdisjoint(condition)


def _otherwise(branch: Branch, constructs: Constructs) -> Choice | None:
    arms = split_at(_code_on(constructs, branch.line, branch.end), "else")
    if len(arms) == 2:
        return Choice(branch.condition, arms[1], False, branch.body_end, branch.end)
    leaving = next((each for each in constructs.exits if each.line > branch.end), None)
    if len(arms) > 2 or "return" not in branch.body or leaving is None:
        return None
    if _code_on(constructs, branch.end + 1, leaving.line - 1):
        return None
    return Choice(branch.condition, leaving.code, False, leaving.line, leaving.end)


def _other_arm(choice: Choice, constructs: Constructs) -> Choice | None:
    code = _code_on(constructs, choice.line, choice.end)
    for before in ((*choice.when, "else"), (*choice.then, ":"), (*choice.then, "else")):
        for end in range(len(before), len(code)):
            if code[end - len(before) : end] == before:
                return choice._replace(then=code[end:], line=choice.end)
    return None


def _code_on(constructs: Constructs, first: int, last: int) -> Code:
    return tuple(token.text for token in constructs.tokens_on(range(first, last + 1)))
