"""What the graph of a repository is made of: nodes, and weighted edges to their users."""

from enum import Enum
from typing import NamedTuple

# A path, and in it: a unit's index; a name that no unit has, as it is imported or was removed
# (with a dot in front for a member); LOADING; or MODULE.
Node = tuple[str, int | str]
LOADING = 0  # the code that runs when the file is imported
MODULE = -1  # the module as a value, from which any name may be taken

# The share of an effect that passes along each kind of edge.
CALL = 0.8
MENTION = 0.6
IMPLICIT_MEMBER = 0.3  # to the class, from a member that is called without being named
NAMED_MEMBER = 0.05  # the same, from one whose callers can be followed
WHOLE_MODULE = 0.05
IMPORT = 0.3
SIDE_EFFECT = 0.02
FAINTEST = 0.0005  # a weaker tie says nothing about the order


class Link(Enum):
    """What a user does with a node. The value is how a reason words it."""

    CALLS = "calls"
    USES = "uses"
    MAY_CALL = "may call"
    MAY_USE = "may use"
    EXTENDS = "extends"
    HAS = "has"
    HOLDS = "holds"
    IMPORTS = "imports"
    STANDS_FOR = "stands for"
    SETS_UP = "sets up"
    OVERRIDES = "overrides"
    DEFINES = "defines"
    IMPLEMENTED_BY = "is implemented by"
    RUNS_AT_IMPORT = "runs at import"
    LOADED_WITH = "is loaded with"
    LOOKS_UP = "looks up names in"
    REEXPORTS = "re-exports"
    NAMES = "names"
    MAY_READ = "may read"
    NAMED_AFTER = "is named after"
    SPELLS = 'has "{}" from'  # a word of a file's path
    STARTS_WITH = "runs in an application that loads"
    MAY_REQUEST = "sends a request that may reach"
    REQUESTS = "requests {}, which is answered by"
    RUNS_COMMAND = 'names the command "{}", which is'
    RENDERS = "renders {}, which uses"
    EDITED = "you {}"  # where a search starts
    LOADS_BY_NAME = "loads code by name with {}"
    COMPUTES_IMPORT = "imports a computed path"
    STARTS_PROGRAM = "may start the program ({})"


class Edge(NamedTuple):
    user: Node
    weight: float
    link: Link
    detail: str = ""  # fills the gap in the link's words


class Hop(NamedTuple):
    """How a search came to a node."""

    strength: float
    link: Link  # what this node does with `source`
    source: Node | None  # None where a search starts
    detail: str = ""  # fills the gap in the link's words
    place: str = ""  # of an edit


Trail = dict[Node, Hop]
