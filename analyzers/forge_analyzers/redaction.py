"""Takes secrets out of logs, command lines and task text, and leaves prose and code alone."""

import os
import re
from functools import cache

REDACTED = "[redacted]"

# A block that was cut short has no END line, so only what looks like a key is taken.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
    r"(?:(?:\s|\\[nr])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version): [^\n\\]*+))*+"
    r"(?:(?:[\sA-Za-z0-9+/=]|\\[nr]){0,200}+-----END [A-Z ]{0,40}-----)?"
)
_ISSUED_TOKEN = (
    r"(?<![\w-])(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{20,}|xox[a-z]-[\w-]{10,}"
    r"|sk-(?=[\w-]{0,60}\d)[\w-]{20,}|(?:[sr]k_live|[sr]k_test|whsec)_[A-Za-z0-9]{10,}"
    r"|(?:npm|hf|dop_v1|shpat)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{20,}|SG\.[\w-]{16,}+\.[\w-]{16,}"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)?)"
)
_QUOTED = r"""\\?"(?:[^"\\\n]|\\[^"\n]|\\"(?=\w))*+|'[^'\n]*+"""
# The group `secret` is replaced. A pattern is compiled only for text that holds one of its cues.
_BY_POSITION = (
    (("private key",), f"(?P<secret>{_PRIVATE_KEY})"),
    (("_", "-", ".", "ia", "aiza"), f"(?P<secret>{_ISSUED_TOKEN})"),
    (("://",), r"://[^\s/:@'\"]*+:(?P<secret>[^\s/'\"]{1,300}(?=@)|(?!\d)[\w%-]++(?=\.\.\.))"),
    (("://",), r"://(?P<secret>[\w-]{20,}+)@"),
    (("hooks",), r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]++)"),
    (("?", "&"), r"(?i)[?&](?:key|sig|auth|(?:x-\w++-)?signature)=(?P<secret>[\w%+/=.-]{8,}+)"),
    (
        ("authorization",),
        r"(?i)authorization['\"]?(?:: ?|=| => )b?['\"]?(?:bearer|basic|token|digest) "
        r"(?P<secret>[\w.~+/=-]++)",
    ),
    (("bearer ",), r"\b[Bb]earer (?P<secret>(?=[\w.~+/-]{0,60}\d)[\w.~+/=-]{8,}+)"),
    (("cookie",), r"(?i)\bcookie['\"]?: ?['\"]?(?P<secret>[\w.-]++=[^\n'\"]++)"),
    (("curl ",), r"\s(?:-u ?|--user[ =])['\"]?[^\s:]{1,99}+:(?P<secret>[^\s'\"]++)"),
    (("mysql", "mariadb"), r"\b(?:mysql|mariadb)[^\n|;&]{0,200}? -p(?P<secret>\S++)"),
    (
        (" login ", "sshpass", "redis-cli"),
        r"\b(?:(?:(?:docker|podman|az|oc) login|sshpass)[^\n|;&]{0,200}? -p"
        r"|redis-cli[^\n|;&]{0,200}? -a) (?P<secret>\S++)",
    ),
)
_NAME_CUES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "_pat")
_ASSIGNMENT = (
    r"(?<![\w.-])(?P<name>[\w.-]++)"
    r"(?P<sign>(?:\\?['\"])?\]?[ \t]{0,40}+(?:=>|:=|=(?!=)|:(?!:))[ \t]{0,40}+| )"
)
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|secret|token|credentials?|_(?:pass|pwd|auth|pat)"
    r"|(?:api|access|secret|private|signing|encryption|account|license|master)_?key(?:_base)?)$"
)
_VALUE = rf"[bru]?(?:{_QUOTED})|[^\s'\"&]++"
# What stands after `password =` in code, rather than a password.
_CODE = (
    r"(?i)[$<{%(\[*-]|(?:none|null|nil|true|false|undefined|str|string)\b(?!-)"
    r"|[a-z_][\w.]*+[(\[]|(?:self|this|os|process|args|settings|config|env)\."
    r"|[a-z_.]*(?:password|secret|token|key)[,;)]*+$"
)
_SECRET_VARIABLE = r"(?i)token(?!s|i[sz]er)|secret|passw|credential|(?:api|access|private)_?key"
_ABOUT_A_SECRET = ("_FILE", "_PATH", "_DIR", "_NAME", "_TYPE", "_BACKEND")
_MIN_VALUE = 8  # characters; a shorter one would be found in ordinary text
_MIN_LINE = 24
# What a development set-up has for a password. Each is far likelier to be meant as a word.
_STAND_INS = "password postgres changeme development localhost placeholder disabled required"


def redact(text: str) -> str:
    for value in secrets_in_environment():
        text = text.replace(value, REDACTED)
    lowered = text.lower()
    for cues, pattern in _BY_POSITION:
        if any(cue in lowered for cue in cues):
            text = re.sub(pattern, _without_secret, text)
    return _without_named_values(text) if any(cue in lowered for cue in _NAME_CUES) else text


@cache
def secrets_in_environment() -> list[str]:
    """A secret of no known shape is still known by the variable that holds it. Longest first."""
    found = set()
    for name, value in os.environ.items():
        value = value.strip()
        if len(value) >= _MIN_VALUE and _holds_a_secret(name, value):
            # A log is read line by line, and so a key of several lines is never seen whole.
            lines = (line.strip() for line in value.split("\n"))
            found |= {value, *(line for line in lines if len(line) >= _MIN_LINE)}
    return sorted(found, key=lambda value: (-len(value), value))


def _holds_a_secret(name: str, value: str) -> bool:
    if name.upper().endswith(_ABOUT_A_SECRET) or value.lower() in _STAND_INS.split():
        return False
    is_named_so = re.search(_SECRET_VARIABLE, name) or _names_a_secret(name)
    return bool(is_named_so) and not (os.path.isabs(value) and os.path.exists(value))


def _without_secret(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[match.start() : start] + REDACTED + match.string[end : match.end()]


def _without_named_values(text: str) -> str:
    kept, done, examined = [], 0, 0
    for match in re.finditer(_ASSIGNMENT, text):
        name = match["name"]
        if match.start() < done or not _names_a_secret(name):
            continue
        # A run such as `token:token:token:` is measured once, which keeps the time linear.
        end = match.end() + 80 if match.start() < examined else len(text)
        if not (value := re.compile(_VALUE).match(text, match.end(), end)):
            continue
        examined = max(examined, value.end())
        in_url = text[match.start() - 1 : match.start()] in ("?", "&")
        if span := _secret_part(name, match["sign"], value[0], in_url):
            kept += [text[done : value.start() + span[0]], REDACTED]
            done = value.start() + span[1]
    return "".join([*kept, text[done:]])


def _names_a_secret(name: str) -> bool:
    if name.isupper() and name.endswith("_KEY"):
        return not name.endswith(("PRIMARY_KEY", "FOREIGN_KEY", "SORT_KEY", "CACHE_KEY"))
    return bool(re.search(_SECRET_NAME, name[-30:].lower().replace("-", "_")))


def _secret_part(name: str, sign: str, value: str, in_url: bool) -> tuple[int, int] | None:
    option = name.startswith("-")
    if sign == " " and not option:
        return None
    # Parsers have tokens too: `Unexpected token: '}'`.
    ambiguous = name.lower() == "token" and not (option or in_url or name.isupper())
    if quote := re.match(r"[bru]?\\?['\"]", value):
        content = value[quote.end() :]
        if not content or content.startswith(("$", "{{", REDACTED)):
            return None
        return None if ambiguous and len(content) < 12 else (quote.end(), len(value))
    if re.match(_CODE, value[:200]) and not (in_url and value[0].isalnum()):
        return None
    if value.startswith(REDACTED) or not (value := value.rstrip(",;)}]")):
        return None
    random_looking = len(value) >= 6 and bool(re.search(r"[\d@#!%^*]|\w-\w", value))
    if sign == " ":  # `add a --password option` is prose
        prose = ("option", "flag", "argument", "parameter", "switch", "is", "to", "and", "or", "in")
        secret = value.rstrip(".") not in (*prose, "for", "when", "with", "from", "should", "was")
    elif ambiguous:
        secret = random_looking and len(value) >= 8
    else:
        secret = sign == "=" or random_looking or (name.isupper() and "=" not in sign)
    return (0, len(value)) if secret else None
