"""The files that a task confines itself to, those that it forbids, and what it wants edited."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import Kind, kind_of
from forge_analyzers.task.prose import VERBS, sentences_of
from forge_analyzers.task.task import Task

_MAX_SENTENCES = 50
_MAX_PLACES = 20

_WORD = r"[\w./*?@+-]+"
_DECORATION = r"[`\"]|(?<!\w)'|'(?!\w)|(?<![/*])\*\*(?![/*])"
_LIMITING = (
    r"\b(?:only|not?|don'?t|never|avoid|without|nothing|leave|keep|stay|off)\b"
    r"|\b(?:limit|restrict|confine)"
)

# An instruction opens a clause. "It should only change a.py" describes a program.
_OPENS = (
    r"(?:^(?:[-*] |\d\) )?|[,:(\u2014] ?| - |\b(?:and|but|please|you (?:may|must|should|can)) )"
)
_EDIT = r"(?:touch|chang|edit|modif|alter|updat|rewrit)(?:e|y|ing|ying)?"
_CHANGES = r"(?:changes?|edits?|modifications?|work|fix|diff|yourself|it)"
_DO_NOT = r"(?:do not|don't|dont|never|must not|avoid)"
_OUTSIDE = r"(?:outside(?: of)?|except(?: for| in)?|other than|but|besides|beyond|apart from)"
_ANYTHING = r"(?:(?:any|anything|other|else|files?|code|changes|edits|to) ){0,4}"
_WITHIN = r"(?:(?:files? |code |anything |things )?(?:in|inside|under|within|to) )?"
_DOES = r"^(?:please )?(?:fix|change|edit|do|make|rename|update|refactor|implement|replace|add)\b"
_ONLY_AFTER = (
    rf"\byou(?: are|'re) only allowed to {_EDIT} {_WITHIN}",
    rf"(?<!should )(?<!will )(?<!we )(?<!to )\bonly touch {_WITHIN}",
    rf"{_OPENS}(?:only (?:{_EDIT}|make changes|work)|(?:{_EDIT}|make changes|work) only) {_WITHIN}",
    rf"\b(?:by|while) (?:only {_EDIT}|{_EDIT} only) {_WITHIN}",
    rf"{_OPENS}(?:limit|restrict|confine|keep) (?:\w+ )?{_CHANGES} (?:to|in|inside|within) ",
    rf"{_OPENS}stay (?:in|inside|within) ",
    rf"\bchanges (?:should|must) (?:only be|be (?:limited|confined|restricted)) {_WITHIN}",
    rf"(?:{_OPENS}{_DO_NOT}|\bwithout) (?:{_EDIT}|make|making) {_ANYTHING}{_OUTSIDE} ",
    rf"{_OPENS}(?:(?:make )?no (?:\w+ )?{_CHANGES}|(?:{_EDIT} )?nothing) {_OUTSIDE} ",
)
_ONLY_AROUND = (
    (rf"{_DOES}.{{0,200}}?\b(?:in|inside|under|within) ", r" only\b"),
    (rf"{_DOES}.{{0,200}}?\bonly (?:in|inside|under|within) ", None),
    (rf"(?:^|[,(] ?|{_OPENS}{_EDIT} )(?:in )?", r" only(?:$|[),:])"),
)
_NEVER_AFTER = (
    rf"(?:{_OPENS}{_DO_NOT}|\bwithout) (?:{_EDIT}|make (?:any )?changes)(?: or \w+)? {_WITHIN}",
    rf"{_OPENS}(?:make )?no {_CHANGES} (?:to|in|under) ",
    rf"{_OPENS}(?:stay out of|keep out of|hands off) ",
)
_NEVER_AROUND = (
    (rf"{_OPENS}(?:leave|keep) ", r" (?:alone|untouched|unchanged|as is|as it is|as they are)\b"),
    (_OPENS, r" (?:(?:is|are) off.limits|must not (?:change|be (?:changed|edited|modified)))"),
)
# "Don't modify config.json when saving" is about the program, so the clause has to end here.
_CLAUSE_END = (
    r" ?(?:$|[,():\u2014-]|(?:and|or|but|please|either|at all|for (?:this|now)|because|since|as"
    r"|to (?:fix|make|do)|except|other than|apart from)\b)"
)
_DESCRIBES = r"\b(?:happen|occur|appear|seen|shows|fails|reproduc|that|which|when|is\b|are\b)"
_ARTICLES = r"(?:(?:the|any|of|its|their|our|my|existing|other|unit|file|folder|directory) ){0,4}"
_PLACE = rf"{_ARTICLES}({_WORD})( (?:files?|folders?|director(?:y|ies)|dir|package|suite))?"
_SEPARATOR = r"(?:,? (?:and|or|nor|plus) |, )"
_EXCEPTION = r",? \(?(?:except(?: for)?|other than|apart from) "
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("test", "tests", "specs"), "test"),
    **dict.fromkeys(("docs", "documentation"), "docs"),
    **dict.fromkeys(("lockfile", "lockfiles"), "lock"),
}
_WELL_KNOWN = ("readme", "changelog", "makefile", "dockerfile", "license", "src", "lib")

_NO_EDITS = (
    rf"(?:{_OPENS}|\bjust )(?:(?:{_DO_NOT}|without) (?:{_EDIT}|make|making|write|implement)"
    r"(?: or \w+)? (?:anything|(?:any |the )?(?:code|files|(?:code )?changes|edits))"
    rf"|(?:make )?no (?:code changes|edits)|make no changes|{_EDIT} nothing)"
    r"(?: (?:yet|for now|please|at all))*(?:$|\)|(?:,| -| ?\u2014) ?(?:just|only|please|i)\b)"
)
_WANTS_WORDS = (
    r"(?:(?:and|also|so|just|please|only|can you|could you) )*(?:what|why|how|where|which|is|are"
    r"|does|explain|describe|tell|show|list|review|check|read|give|trace|report|compare|look)\b"
    r"(?! about| not| don't|.* (?:possible|should|could|can) )"
)
_ORDER = rf"(?i){_OPENS}(?:(?:also|then|now|please|can you|could you) )*(?=(\w+) ([^,;]*))"
_NAMED = r"(?:the )?[`@]*([\w./-]*\w)(?:\(\))?`?"
_LOOKS_LIKE_A_NAME = r"`|\w[._]\w|[a-z][A-Z]|(?i:readme|changelog)"
# As in "add a test for the bug in a.py", and "add it as described in a.md".
_PLACES_SOMETHING_ELSE = r"\b(?:for|of|about|that|which|from|as|tests?|link|reference)\b|\wed $"
_EDITS_ITS_OBJECT = "update edit change modify rename rewrite refactor remove delete".split()
_WRITES_INTO = "add document mention note put record describe write".split()
_HEDGE = r"\b(?:if|unless|when|once|maybe|later|optional\w*|or|e\.g|like|as needed)\b"
_TAKES_BACK = r"\b(?:actually|never ?mind|instead|skip|revert|undo|forget|leave|no|not|don'?t)\b"


class Bound(NamedTuple):
    only: bool  # False where the places are forbidden
    places: list[str]  # paths, globs and words such as "tests", in lower case
    exceptions: list[str]
    sentence: str


def read_bounds(task: Task, paths: list[str]) -> list[Bound]:
    """`paths` are known to exist, which tells an unusual file name from an attribute."""
    known = {part for path in paths for part in path.lower().split("/")}
    plain = (re.sub(_DECORATION, "", sentence.replace("\\", "/")) for sentence in task.sentences)
    # Most tasks end here, and never pay for compiling the other patterns.
    likely = [sentence for sentence in plain if _may_set_a_limit(sentence, known)]
    return [bound for sentence in likely[:_MAX_SENTENCES] for bound in _bounds_in(sentence, known)]


def ban_on_edits(said: str) -> str | None:
    """The sentence that forbids every edit, unless any other may ask for one.

    Each prompt of a conversation is a paragraph, so the other paragraphs may only ask questions.
    """
    if not re.search(r"(?i)\b(?:anything|nothing|code|files|changes|edits)\b", said):
        return None
    sentences = sentences_of(said)[:_MAX_SENTENCES]
    limiting = (sentence for sentence in sentences if re.search(_LIMITING, sentence.plain))
    ban = next((sentence for sentence in limiting if re.search(_NO_EDITS, sentence.plain)), None)
    if ban is None or len(sentences) == _MAX_SENTENCES:
        return None
    for sentence in sentences:
        orders = re.findall(_ORDER, re.sub(_NO_EDITS, "", sentence.plain))
        if any(verb in VERBS and not re.match(_WANTS_WORDS, verb) for verb, _ in orders):
            return None
        if sentence.paragraph != ban.paragraph and not re.match(_WANTS_WORDS, sentence.plain):
            return None
    return ban.plain


def edits_asked_for(task: Task) -> dict[str, str]:
    """The files and the names in code that it orders a change to, each with its sentence."""
    asked: dict[str, str] = {}
    if not re.search(_LOOKS_LIKE_A_NAME, task.said):
        return asked
    for sentence in sentences_of(task.said)[:_MAX_SENTENCES]:
        if re.search(_TAKES_BACK, sentence.plain):
            asked.clear()
        elif not re.search(_HEDGE, sentence.plain):
            for verb, rest in re.findall(_ORDER, sentence.text[:400]):
                names = _objects_of(verb.lower(), rest, len(task.requests) > 1)
                asked |= dict.fromkeys(names, sentence.text)
    return asked


def _objects_of(verb: str, rest: str, is_one_of_several: bool) -> list[str]:
    """A lone "make `total` round up" may be met anywhere, so it names no place to edit."""
    into = "in|to|into" if verb in _WRITES_INTO else "in"
    in_a_file = rf"\b(?:{into}) {_NAMED}(?: and {_NAMED})?(?:$| and | to )"
    if verb in (*_WRITES_INTO, *_EDITS_ITS_OBJECT) and (place := re.search(in_a_file, rest)):
        if re.search(_PLACES_SOMETHING_ELSE, rest[: place.start()]) and "test" not in place[1]:
            return []
        return [name for name in place.groups() if name and _is_place(name.lower(), set())]
    is_direct = verb in _EDITS_ITS_OBJECT or (verb in ("make", "fix") and is_one_of_several)
    # In "update `total` calls" and "remove `total` from the page", the object is something else.
    ending = r" \w" if verb == "make" else r"(?:$|:| (?:to|so|and|with|too|accordingly|as well)\b)"
    found = re.match(rf"{_NAMED}(?: and {_NAMED})?{ending}", rest) if is_direct else None
    names = filter(None, found.groups() if found else ())
    return [name for name in names if f"`{name}" in rest or re.search(_LOOKS_LIKE_A_NAME, name)]


def _may_set_a_limit(sentence: str, known: set[str]) -> bool:
    return bool(re.search(_LIMITING, sentence)) and any(
        _is_place(word, known) or word.startswith(("folder", "dir"))
        for word in re.findall(_WORD, sentence)
    )


def covers(place: str, path: str, kind: Kind) -> bool:
    path = path.lower()
    if place in _KINDS:
        return kind == _KINDS[place]
    if place in _WELL_KNOWN and path.rpartition("/")[2].partition(".")[0] == place:
        return True
    place = place.removeprefix("./").strip("/")
    patterns = {place, place.replace("**/", "")}
    return any(fnmatchcase(f"/{path}/", f"*/{pattern}/*") for pattern in patterns)


def _bounds_in(sentence: str, known: set[str]) -> list[Bound]:
    forms: list[tuple[bool, str, str | None]] = [
        *((True, before, None) for before in _ONLY_AFTER),
        *((False, before, None) for before in _NEVER_AFTER),
        *((False, before, after) for before, after in _NEVER_AROUND),
    ]
    last_clause = sentence.rpartition(", ")[2]
    if not re.search(_DESCRIBES, sentence if "only" not in last_clause else last_clause):
        forms += [(True, before, after) for before, after in _ONLY_AROUND]
    bounds = []
    for only, before, after in forms:
        if after and not re.search(after, sentence):
            continue
        for opening in re.finditer(before, sentence):
            places, rest = _places(sentence[opening.end() :], known)
            # "a.py and its callers" allows more than can be told from paths.
            vague = only and re.match(_SEPARATOR + r"(?:the|its|their|any\w*|what\w*)\b", rest)
            if not places or vague or not re.match(after or _CLAUSE_END, rest):
                continue
            exception = re.match(_EXCEPTION, rest)
            exceptions = _places(rest[exception.end() :], known)[0] if exception else []
            if exceptions or not exception:
                bounds.append(Bound(only, places, exceptions, sentence))
    return bounds


def _places(text: str, known: set[str]) -> tuple[list[str], str]:
    """The list of places that the text starts with, and the text after it."""
    places: list[str] = []
    while len(places) < _MAX_PLACES and (
        found := re.match((_SEPARATOR if places else "") + _PLACE, text)
    ):
        word, noun = found[1], found[2] or ""
        is_folder = noun.startswith((" folder", " dir"))
        if not (is_folder or _is_place(word, known)):
            break
        places.append(word + "/" if is_folder and "/" not in word else word)
        text = text[found.end() :]
    return places, text


def _is_place(word: str, known: set[str]) -> bool:
    if word in _KINDS or word in _WELL_KNOWN or "/" in word or "*." in word:
        return True
    if "." not in word:
        return False
    # `request.headers` is no file.
    return word in known or language_of(word) is not None or kind_of(word) != "source"
