"""Masks what differs between two runs of the same failure.

Context decides, not shape: a date, `0x2a` or `30s` stays where it may be the asserted value.
"""

import re

_UNIT = r" ?(?:[nuµm]?s|secs?|(?:milli)?seconds?)\b"
_DURATION = rf"(?:\d++m ?)?\d++(?:\.\d++)?{_UNIT}"
_DATE = r"(?<!\d)\d{4}[-/]\d\d[-/]\d\d[T _]"
_CLOCK = r"\d\d?:\d\d:\d\d"
_ZONE = r"(?: ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d)){0,2}"
_HOST = r"(?:localhost|(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}|\[::1?\]|::1?|://[\w.-]++)"

# Each is (cue, pattern): the match gives way to `#`, after its first group if it has one.
_ALWAYS = (
    ("0x", r"(\bat |\baddr(?:ess)?[= ]|\b[ps][cp][= ]|\w:)0x[0-9a-fA-F]{5,}+"),
    ("0x", r"\b0x(?:0000[0-9a-fA-F]{12}|[0-9a-f]{9,12})\b"),
    ("@", r"([\w;]@)[0-9a-f]{5,8}\b(?![.-]\w)"),  # Java's identity hash
    ("thread '", r"(thread '[^']*+' \()\d++"),
    ("+0x", r"(\w\+)0x[0-9a-f]++"),
    ("id=", r"(\bid=['\"]?)\d{9,}+"),  # Python's mocks
    ("#", r"(#(?:PID|Reference|Port)<)[\d.]++"),
    # Versions 3 and 5 are digests of a name, so they are values.
    ("", r"(?i)(?<![0-9a-f])[0-9a-f]{8}-?[0-9a-f]{4}-?[147][0-9a-f]{3}-?[89ab][0-9a-f]{3}-?"
         r"[0-9a-f]{12}(?![0-9a-f])"),
    (":", rf"{_DATE}{_CLOCK}[.,](?!0++(?!\d))\d++{_ZONE}(?: m=\+[\d.]++)?"),
    (":", rf"(\b(?:at|since|until) ){_DATE}{_CLOCK}(?:\.\d++)?{_ZONE}"),
    ("datetime(", r"(datetime\()\d{4}(?:, \d\d?){5}, \d{3,6}"),
    ("s", rf"(?i)(\b(?:after|took|waited|elapsed|(?:finished|completed|failed) in):? )"
          rf"{_DURATION}"),
    (":", rf"({_HOST}:)[3-6]\d{{4}}\b"),
    ("", r"(?i)(\b(?:pid|tid|ppid|process|goroutine|thread|seed)(?: id)?(?:[ =#-]|: ))\d++"),
    ("", r"(\.[A-Za-z]{1,6})(?::\d++(?::\d++)?|\(\d++,\d++\)|\"?,? (?:on )?line \d++)"),
    ("", r"\b1[5-9]\d{8}(?:\.\d{3,}+|(?!000)\d{3}(?:\d{3}){0,2})\b"),  # the clock, finely
)  # fmt: skip
_UNLESS_COMPARED = (
    (":", rf"{_DATE}{_CLOCK}(?:[.,]\d++)?{_ZONE}"),
    (":", rf"(?:\b[A-Z][a-z]{{2}},? (?:[A-Z][a-z]{{2}} +\d++|\d++ [A-Z][a-z]{{2}}) (?:\d{{4}} )?)?"
          rf"\b{_CLOCK}(?:[.,]\d++)?"),
    ("s", rf"(\bin |\bfor |[(\[]){_DURATION}|(?<![\w.'\"])\d++\.\d++{_UNIT}"),
    ("", rf"(?i)({_HOST}(?::|', )|\bport[ =:]{{1,2}})\d{{2,5}}\b"),
    ("", r"\b1[5-9]\d{8}\b"),
    ("", r"(?<![0-9A-Za-z])(?=[a-f]*+\d)(?=\d*+[a-f])[0-9a-f]{12,}+(?![0-9A-Za-z])"),
    ("...", r"\b(?=[a-f]*+\d)[0-9a-f]{6,8}(?:-[0-9a-f-]{0,27})?(?=\.\.\.$)"),  # an id, cut short
    ("", r"(?i)(\b(?:request|req|trace|span|job|run|session|txn?|transaction|correlation|container)"
         r"(?:[ _-]?id)?['\"]?[ =:#_-]{1,3}['\"]?)(?=[a-z_-]{0,40}+\d)[\w-]{6,}+"),
    ("", r"(?i)(\b(?:attempt|retry|worker|on line|at line)[ #-])\d++|(==)\d++(?===)"),
)  # fmt: skip

_COMPARISON = re.compile(r"(?i)\bassert|\bexpect|\bwant\b|\b(?:actual|received|left):| [!=]==? ")
_PATH = r"(?<![\w.:/\\~-])(?:file://)?(?:[A-Za-z]:[\\/]|/)[\w.@+~-][\w.@+~/\\-]*+"
_TEMPORARY = r"(?i)/(?:te?mp|_temp|var/folders/[^/]++/[^/]++/T)/"
_MACHINE_ROOT = (
    r"\w:|/(?:home|Users|root|srv|opt|usr|var|mnt|private|builds?|work(?:space)?s?|__w)/"
)
_SOURCE_FILE = r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|[ch](?:pp|c)?|cs|swift|exs?|dart|sh)$"
_QUOTES = {0x2018: "'", 0x2019: "'", 0x201C: '"', 0x201D: '"', ord("`"): "'"}


def steady(message: str) -> str:
    """The message without its noise, for comparing rather than for reading."""
    text = message.translate(_QUOTES)
    compared = bool(_COMPARISON.search(text))
    if "/" in text or "\\" in text:
        text = re.sub(_PATH, _portable, text)
    if re.search(r"\d", text):
        for cue, pattern in _ALWAYS if compared else _ALWAYS + _UNLESS_COMPARED:
            if cue in text:
                text = re.sub(pattern, _masked, text)
        text = re.sub(r"(\.[A-Za-z]{1,6})#", r"\1", text)
    if "id you mean" in text:  # depends on the names nearby, and on the tool's version
        text = re.sub(r"[.;]?\s[Dd]id you mean.*", "", text)
    if "{" in text:
        text = re.sub(r"\{([^{}\n]*+)\}", _in_order, text)
    if " set" in text:
        text = re.sub(
            r"(?m)(tems in the .{0,40}:\n)((?:.*+(?<!:)(?:\n|\Z))*+)", _sorted_lines, text
        )
    return " ".join(text.split())


def without_values(message: str) -> str:
    """The wording of an error that has no type or code to stand for it."""
    wording = re.sub(r"'[^']*+'|\"[^\"]*+\"|\d++", "", steady(message.partition("\n")[0]))
    return wording.partition(": ")[0]


def _masked(match: re.Match[str]) -> str:
    return next((group for group in match.groups() if group), "") + "#"


def _portable(match: re.Match[str]) -> str:
    """A file's name without this machine's folders. `/orders/7` is no file, and stays."""
    path = re.sub(r"\\+", "/", match[0].removeprefix("file://")).rstrip("/.")
    name = path.rpartition("/")[2]
    if temporary := re.search(_TEMPORARY, path):
        stem, dot, extension = name.lstrip(".").partition(".")
        if path[temporary.end() :] == name:
            generated = not dot or re.search(r"^tmp|\d|[a-z][A-Z]", stem)
        else:
            generated = re.search(r"^te?mp.{6}|\d{3}|^pytest-\d", stem)
        if generated:
            return "#" + (dot + extension if extension.isalpha() and extension.islower() else "")
        return name
    return name if re.match(_MACHINE_ROOT, path) or re.search(_SOURCE_FILE, name) else match[0]


def _in_order(match: re.Match[str]) -> str:
    """Sets and hash maps print in any order."""
    return "{" + ", ".join(sorted(item.strip() for item in match[1].split(", "))) + "}"


def _sorted_lines(match: re.Match[str]) -> str:
    return match[1] + "\n".join(sorted(match[2].splitlines())) + "\n"
