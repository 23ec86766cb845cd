"""`Package.swift`, which is Swift."""

from forge_analyzers.code.languages import language_of
from forge_analyzers.code.languages.manifests import Manifest
from forge_analyzers.code.syntax.constructs import strings_in
from forge_analyzers.code.syntax.source import Source


def read_package(text: str) -> Manifest:
    calls = Source(text, language_of("Package.swift")).constructs.calls
    arguments = [code for call in calls if call.name == "package" for code in call.arguments]
    addresses = [text for code in arguments if code[:1] == ("url",) for text in strings_in(code)]
    return Manifest([address.rpartition("/")[2].removesuffix(".git") for address in addresses])
