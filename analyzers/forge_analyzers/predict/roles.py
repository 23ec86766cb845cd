"""What a definition is to a runner or a framework, judged from its name and its decorators."""

import re

from forge_analyzers.predict.records import Role
from forge_analyzers.syntax.outline import Symbol

_DECORATOR = re.compile(r"(?:@|#\[|^\s*+\[)\s*+((?:\w++(?:\.|::))*+)(\w++)")
_MARKS_A_TEST = re.compile(
    r"[Tt]est|(?:Parameterized|Repeated)Test|Test(?:Factory|Template|Method|Case)|Property"
    r"|rstest|test_case|quickcheck|wasm_bindgen_test|Fact|Theory"
)
# These wrap or describe a definition, and hand it to nobody.
_INERT = re.compile(
    r"dataclass|define|frozen|s|total_ordering|unique|final|overload|runtime_checkable|wraps"
    r"|(?:lru_)?cache|(?:async)?contextmanager|singledispatch|[Dd]eprecated|no_type_check"
    r"|skip\w*|patch|Suppress\w*|FunctionalInterface|Jvm\w+|Serializable"
)
_GO_TEST = re.compile(r"(?:Test|Example|Fuzz)(?![a-z])")
# The standard library calls these through its interfaces.
_GO_PROTOCOL = re.compile(
    r"(?:String|GoString|Error|Unwrap|Is|As|Format|Len|Less|Swap|Push|Pop|Close|Seek|Flush|Scan"
    r"|Value|Set|Get|Open|Stat|Lock|Unlock|ServeHTTP|RoundTrip|Handle|Enabled|LogValue|Done|Err)$"
    r"|Read|Write|Marshal|Unmarshal|Gob"
)
_PYTHON_HOOK = re.compile(
    r"pytest_|pytestmark$|(?:setup|teardown)(?:_module|_function)?$|(?:setUp|tearDown)Module$"
    r"|load_tests$|collect_ignore|__(?:getattr|dir|path)__$"
)


def role_of(symbol: Symbol, heading: str, family: str, is_member: bool) -> Role:
    """`heading` is the definition's text down to the line of its name."""
    name, callable_ = symbol.name, symbol.kind in ("function", "method")
    if symbol.kind == "test":
        return "test"
    if symbol.kind == "variable" and is_member:
        return ""
    if family == "go":
        return _go(name, heading, callable_, is_member)
    marks = _DECORATOR.findall(heading) if "@" in heading or "[" in heading else []
    if family == "python":
        if marks and any(mark.endswith("fixture") for _, mark in marks):
            return "hook" if "autouse" in heading and not is_member else "fixture"
        if name.startswith("test") and callable_:
            return "test"
        if not is_member and _PYTHON_HOOK.match(name):
            return "hook"
    elif callable_ and any(_MARKS_A_TEST.fullmatch(mark) for _, mark in marks):
        return "test"
    elif family == "rust":
        return "fixture" if "macro_rules!" in heading else ""
    elif family != "javascript" and callable_ and is_member and _is_xunit(name, heading, family):
        return "test"
    if is_member or not marks:
        return ""
    registered = any(not _INERT.fullmatch(mark) and "mark." not in owner for owner, mark in marks)
    return "hook" if registered and "Test" not in name else ""


def _is_xunit(name: str, heading: str, family: str) -> bool:
    return name.startswith("test") and (family != "java" or "public void" in heading)


def _go(name: str, heading: str, callable_: bool, is_member: bool) -> Role:
    if is_member:
        return "override" if _GO_PROTOCOL.match(name) or _GO_TEST.match(name) else ""
    if name in ("init", "TestMain") or (name == "_" and re.search(r"= [\w.]++\(", heading)):
        return "hook"
    return "test" if callable_ and _GO_TEST.match(name) else ""
