"""A `Gemfile` or a gemspec, which are Ruby."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.languages.manifests import Manifest
from forge_analyzers.code.syntax.constructs import strings_in
from forge_analyzers.code.syntax.source import Source

_DECLARES = Names("gem *.add_*dependency")


def read_gems(text: str) -> Manifest:
    calls = Source(text, language_of("Gemfile.rb")).constructs.calls
    declared = [call.arguments for call in calls if call.callee in _DECLARES and call.arguments]
    remote = [first for first, *rest in declared if all(code[:1] != ("path",) for code in rest)]
    return Manifest([name for code in remote for name in strings_in(code)[:1]])
