"""`go.mod`, which has one directive a line, or a bracketed block of the same directive."""

from forge_analyzers.code.languages.manifests import Manifest


def read_module(text: str) -> Manifest:
    name, block = "", ""
    local = set()
    required: list[str] = []
    indirect: list[str] = []
    for line in text.split("\n"):
        code, _, comment = line.partition("//")
        words = code.replace('"', " ").split()
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
            continue
        directive, *arguments = [block, *words] if block else words or [""]
        if directive == "module" and arguments:
            name = arguments[0]
        elif directive == "require" and arguments:
            (indirect if "indirect" in comment else required).append(arguments[0])
        elif directive == "replace" and arguments and arguments[-1].startswith("."):
            local.add(arguments[0])
    return Manifest([module for module in required if module not in local], name, indirect)
