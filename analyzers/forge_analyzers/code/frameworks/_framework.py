"""The record that describes a framework."""

from collections.abc import Callable, Container, Sequence
from typing import Literal, NamedTuple

from forge_analyzers.base.names import Names, stem_of
from forge_analyzers.code.languages import family_of

# What the files of a convention are to the application.
Purpose = Literal[
    "route",  # answers requests, or says what does
    "middleware",  # stands around many routes; a layout is one too
    "settings",
    "template",
    "asset",
    "migration",
    "command",
    "job",
    "model",
    "start",  # runs when the application starts
    "testing",
]

ANY = Names("*")
_NONE = Names()


class Convention(NamedTuple):
    """Files that a framework finds without an import."""

    purpose: Purpose
    files: Names = ANY  # their names, without the last extension
    # Folders that hold them at any depth, with spaces between. "/api" is at the root only.
    under: str = ""
    names: Names | Container[str] = _NONE  # the top-level definitions and exports that it takes
    endings: Names | None = None  # without the dot; by default, those of the family's code
    not_under: Names = _NONE  # folders, inside `under`, that hold other things
    route: Callable[[str], str | None] | None = None  # from the path inside `under` to a URL

    def path_inside(self, path: str, family: str) -> str | None:
        """The path from the folder that holds it. None for a file that it does not take in."""
        if stem_of(path) not in self.files or not self._has_ending(path, family):
            return None
        if not self.under:
            return path
        for folder in self.under.split():
            above, found, inside = f"/{path}".partition(f"/{folder.lstrip('/')}/")
            misplaced = above and folder.startswith("/")
            if found and not misplaced and not self.not_under.has_any(inside.split("/")[:-1]):
                return inside
        return None

    def _has_ending(self, path: str, family: str) -> bool:
        if self.endings is None:
            return family_of(path) == family
        return path.rpartition(".")[2] in self.endings


class Framework(NamedTuple):
    """Marks and calls are written as for `Names`."""

    family: str  # of the languages that its users write
    conventions: Sequence[Convention] = ()
    endpoint_marks: str = ""  # annotations that make a function answer requests
    endpoint_calls: str = ""  # calls that do
    command_marks: str = ""  # annotations that make a definition a command of the program
    command_calls: str = ""
    option_calls: str = ""  # those that give a command line a flag
    injection_calls: str = ""  # as a parameter's default, they have the framework fill it in
    # The rest are terms of the index; see `predict/records.py`.
    signs: Sequence[str] = ()  # of a project whose tests start the application, with its settings
    client_terms: str = ""  # of code that sends a request, though it may spell no URL
    route_name_calls: str = ""  # for calls that give the URL of a route by its name
