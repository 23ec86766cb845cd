"""How much an assertion rules out, by its operators, its matchers and its tolerance."""

import re
from enum import IntEnum

from forge_analyzers.base.text import name_parts
from forge_analyzers.code.syntax.constructs import Code, is_literal, outside_brackets, split_at
from forge_analyzers.code.syntax.language import Language


class Strength(IntEnum):
    ALWAYS = 0  # it cannot fail
    VAGUE = 1  # almost any value will do
    PARTIAL = 2  # a bound, or a part of the value
    PLAIN = 3  # nothing is known against it
    EXACT = 4


_TRUE = ("True", "true")
_NOTHING = ("None", "null", "nil", "undefined")
_COMPARISONS = ("in", "<", ">", "<=", ">=", "!=", "!==", "or", "||")
_EQUALITIES = ("==", "===", "is")
# The words of matchers' names, which libraries in every language draw from the same small stock.
_FILLER = {"self", "this", "assert", "assertions", "xct", "expect", "require", "check", "that"}
_FILLER |= {"to", "should", "must", "is", "be", "have", "t", "debug", "test"}
_HOLDS = {"true", "ok", "truthy"}
_EXISTS = {"defined", "present", "exist", "some", "anything"}
_EXISTS |= {"instance", "isinstance", "instanceof"}
_ABSENT = {"null", "nil", "none", "empty", "undefined"}
_PART = {"contain", "contains", "containing", "include", "includes", "in", "ne", "greater", "less"}
_PART |= {"start", "starts", "startswith", "end", "ends", "endswith", "gt", "lt", "ge", "le"}
_WITHIN = {"delta", "epsilon"}
_SAME = {"equal", "equals", "eq", "eql", "same", "false"}
_FAILS = {"raise", "raises", "throw", "throws"}
# A tolerance is a number that follows one of these, in an assertion's tokens joined by spaces.
_NUMBER = r"((?:- )?\d++\.?\d*+(?:e[-+]?\d+)?)[df]?(?!\S)"
_LAST_OF_SEVERAL = r" \( .+ , "
_BEFORE_AN_ERROR = (
    r"\b(?:abs|rel|\w*(?:tol|tolerance|delta|epsilon)|eps|accuracy|margin) [=:] "
    r"|(?:within|offset) \( |\bf?abs \( .+ \) [<>]=? |\bassertequals \( .+ , .+ , (?=\d+[.e])"
    rf"|(?:approx|near|indelta|inepsilon|withdelta){_LAST_OF_SEVERAL}"
)
_BEFORE_DIGITS = (
    rf"\b(?:places|decimal|precision) [=:] |tobecloseto{_LAST_OF_SEVERAL}"
    r"|assertalmostequal \( .+ , .+ , "
)
_MAX_DIGITS = 30
_MAX_TOKENS = 120  # bounds the work of those patterns


def strength_of(code: Code, language: Language) -> Strength:
    matchers, groups = _chain_of(code)
    words = {part for name in matchers for part in name_parts(name)}
    arguments = [argument for group in groups for argument in split_at(group, ",") if argument]
    telling = words - _FILLER
    compares = len(groups) > 1 or "is" in words or "be" in words
    if arguments and telling <= _HOLDS and (telling or not compares):
        tested = [argument for argument in arguments if argument != ("t",)] or arguments
        # JUnit takes the message first.
        return _of_condition(next((code for code in tested if code[0][0] != '"'), tested[0]))
    if any(
        argument[-2:-1] in (("or",), ("||",)) and argument[-1] in _TRUE for argument in arguments
    ):
        return Strength.ALWAYS
    if len(matchers) == 1 and arguments[:1] == [("t",)]:
        return Strength.PLAIN  # a helper of the project's own, which is handed the test
    is_an_equality = not telling or bool(telling & _SAME)
    if is_an_equality and "not" not in words and arguments[1:] and arguments[-1] == arguments[-2]:
        return Strength.ALWAYS
    return _of_matchers(telling, groups[-1] if groups else (), language)


def tolerance_of(code: Code) -> float | None:
    """The largest error that a comparison of numbers allows, if it names one."""
    text = " ".join(token.lower() for token in code[:_MAX_TOKENS] if token[0] != '"')

    def numbers_after(pattern: str) -> list[float]:
        found = re.findall(f"(?:{pattern}){_NUMBER}", text)
        return [float(number.replace(" ", "")) for number in found]

    digits = [n for n in numbers_after(_BEFORE_DIGITS) if abs(n) <= _MAX_DIGITS]
    return max([*numbers_after(_BEFORE_AN_ERROR), *(10**-n for n in digits)], default=None)


def _chain_of(code: Code) -> tuple[list[str], list[Code]]:
    """The names that do the asserting, and what each bracket that follows one of them holds."""
    matchers: list[str] = []
    groups: list[Code] = []
    pieces = outside_brackets(code)
    infix = next((n for n, piece in enumerate(pieces) if piece[0].startswith("should")), 0)
    if infix:
        groups.append(_joined(pieces[:infix]))
    expects_name = True
    for position, piece in enumerate(pieces[infix:], infix):
        following = pieces[position + 1 : position + 2]
        is_arguments = piece[0] == "(" and (not following or following[0][0] in (".", "{", "to"))
        if is_arguments:
            groups.append(piece[1:-1])
            expects_name = False
        elif piece[0] in (".", "::", "->", "!", "$", "#"):
            expects_name = expects_name or piece[0] != "!"
        elif piece[0].isidentifier() and (expects_name or matchers[-1:] in (["to"], ["not_to"])):
            matchers.append(piece[0])
            expects_name = False
        else:  # arguments without brackets
            groups.append(_joined(pieces[position:]))
            break
    return matchers, groups


def _joined(pieces: list[Code]) -> Code:
    return tuple(text for piece in pieces for text in piece)


def _of_condition(code: Code) -> Strength:
    top = [piece[0] for piece in outside_brackets(code)]
    alternatives = [part for side in split_at(code, "or") for part in split_at(side, "||")]
    sides = split_at(code, "==")
    constants = [part[0] for part in alternatives if len(part) == 1 and part[0] != "0"]
    if any(text in _TRUE or is_literal(text) for text in constants):
        return Strength.ALWAYS
    if len(sides) == 2 and sides[0] == sides[1]:
        return Strength.ALWAYS
    if code[-1] in _NOTHING and not {"not", "!=", "!=="}.isdisjoint(code[-2:-1]):
        return Strength.VAGUE
    if code[-2:] in ((">", "0"), (">=", "0")):
        return Strength.VAGUE
    if not set(top).isdisjoint(_COMPARISONS):
        return Strength.PARTIAL
    if not set(top).isdisjoint(_EQUALITIES):
        return Strength.EXACT
    if top[0] in ("not", "!"):
        return Strength.PLAIN
    names = [text for text in top if text.isidentifier()]
    words = set(name_parts(names[-1])) if names else set()
    if "(" not in top or "instanceof" in top or words & (_EXISTS | {"len", "ok"}):
        return Strength.VAGUE
    return Strength.EXACT if words & _SAME else Strength.PARTIAL


def _of_matchers(words: set[str], expected: Code, language: Language) -> Strength:
    words = words | {part for text in expected for part in name_parts(text) if part in _ABSENT}
    if (
        words & _EXISTS
        or ("not" in words and words & _ABSENT)
        or expected[:3] == ("expect", ".", "any")
    ):
        return Strength.VAGUE
    if words & _FAILS:
        takes_any = not expected or expected[0] in language.idioms.broad_errors
        return Strength.VAGUE if takes_any and "not" not in words else Strength.EXACT
    if "greater" in words and expected[-1:] == ("0",):
        return Strength.VAGUE
    if words & _WITHIN and "not" not in words:
        return Strength.PLAIN  # the size of the tolerance says how strong it is
    if words & _PART or ("not" in words and words <= _SAME | {"not"}):
        return Strength.PARTIAL
    return Strength.EXACT if not words or words & (_SAME | _ABSENT) else Strength.PLAIN
