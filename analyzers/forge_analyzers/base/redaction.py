"""The one way out: what forge stores, shows or sends goes through `redact` or `redacted`.

A secret is known by its shape, by the words around it, or by being the value of a variable in the
environment or in a private file. Prose and code are left alone.
"""

import json
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from typing import Any

from forge_analyzers.base.state import (
    cache_folder,
    find_working_tree,
    newly_opened_trees,
    replace_file,
    state_folder,
)
from forge_analyzers.base.text import start_of_file

_BETWEEN_LINES = (
    r"""(?:[\s"'+,]|\\[nr]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,200}+)*+"""
)
# A header alone is no key. A block that was cut short has no END line.
PRIVATE_KEY = (
    rf"-----BEGIN [A-Z ]{{0,30}}PRIVATE KEY[A-Z ]{{0,9}}-----"
    rf"(?={_BETWEEN_LINES}[A-Za-z0-9+/]{{24}})"
    rf"(?:{_BETWEEN_LINES}[A-Za-z0-9+/=]{{16,}}+)++"
    r"(?:(?:[\sA-Za-z0-9+/=]|\\[nr]){0,200}+-----END [A-Z ]{0,40}-----)?"
    r"|AGE-SECRET-KEY-1[A-Z0-9]{50,}|Private-Lines: \d++(?:\s++[A-Za-z0-9+/=]{16,}+)++"
)
_NAMES = (
    r"\.env(?:[._-].*)?|.*\.env|\.envrc|\.flaskenv|\.dev\.vars(?:\..*)?"
    r"|[._]netrc|\.(?:npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|vault-token)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]*)?"
    r"|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(?:\.backup)?)"
    r"|\.?(?:credentials|secrets?)(?:(?:\.\w+)?\.(?:json|ya?ml|toml|ini|txt))?"
    r"|(?:client_secret|service[_-]?account).*\.json|(?:local\.settings|token|auth)\.json|kubeconfig"
)
_SAMPLES = {"example", "sample", "template", "dist"}
_TRANSLATIONS = {"locale", "locales", "i18n", "lang", "translations"}  # each has an `auth.json`
_SETTINGS_ONLY = r"(?:\s*+(?:#|(?:export )?[A-Z][A-Z0-9_]*+=).*+)++\s*+"
_SECRET_SETTING = r"(?m)^[\w ]*(?:PASSWORD|SECRET|TOKEN|_KEY)=['\"]?(?=\S*\d)[^\s$<]{8}"
# The search opens only files with such a name, and those with a private one.
_WORTH_A_LOOK = r"[^.]*(?:key|secret|env)[^.]*(?:\.(?:txt|bak|backup|local|old))?"
_NOT_SEARCHED = {".git", "node_modules", "site-packages", "__pycache__", "target", *_TRANSLATIONS}
_MAX_FOLDERS = 3000
_MAX_ENTRIES = 5000  # of one folder
_MAX_FILES = 200
_MAX_BYTES = 64 * 1024
_CLOCK_SECONDS = 2  # the coarsest time that a disk keeps

REDACTED = "[redacted]"

# Tokens that services issue: how they start, and what follows.
_ISSUED_TOKENS = {
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"): r"[A-Za-z0-9]{20,}",
    ("github_pat_",): r"\w{20,}",
    ("glpat-",): r"[\w-]{16,}",
    ("AKIA", "ASIA"): r"[A-Z0-9]{16}\b",
    ("AIza",): r"[\w-]{30,}",
    ("ya29.", "pypi-AgE"): r"[\w-]{20,}",
    ("xox",): r"[a-z]-[\w-]{10,}",
    ("sk-",): r"(?=[\w-]{0,60}\d)[\w-]{20,}",
    ("sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"): r"[A-Za-z0-9]{10,}",
    ("npm_", "hf_", "dop_v1_", "shpat_"): r"[A-Za-z0-9]{30,}",
    ("SG.",): r"[\w-]{16,}+\.[\w-]{16,}",
    ("eyJ",): r"[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)?",
}
_QUOTED = r"""\\?"(?:[^"\\\n]|\\[^"\n]|\\"(?=\w))*+|'[^'\n]*+"""
# The group `secret` is replaced. A pattern is compiled only for text that holds one of its cues.
_BY_POSITION = (
    (("private key", "age-secret", "private-lines"), f"(?P<secret>{PRIVATE_KEY})"),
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
# As in "the password for staging is X", "set the token to X" and "log in with password X".
_TOLD = (
    r"(?i)(?<![a-z-])(?P<noun>pass(?:word|wd|phrase|code)|pwd|secret|credentials?|token"
    r"|(?:api|access|secret|private|signing|license)[ _-]?key|key)\b"
    r"(?P<link>(?: (?:for|of|on|to|in|at)(?: [\w@.'/-]++){1,4}?)?"
    r"(?:(?: is| was| are|'s| should be| will be| to)(?: now| still| just| set to)?:?|:))?\s++"
    r"(?=(?P<quote>[`'\"“]?)(?P<secret>(?<=[`'\"“])[^\n`'\"”]{4,99}+(?=[`'\"”])|[^\s`'\"]{4,200}+))"
)
# What a sentence says of a secret: code, a path, a date, a measure or a standard's name.
_DESCRIPTION = (
    r"(?i)[$<{%(\[*/~.-]|.*(?:[(\[=]|://|::|\.[a-z]{1,4}(?::\d+)*$)|[\d.:/-]++[a-z]{0,7}(?:-[a-z]+)*$"
    r"|(?:sha|md|base|utf|aes|[hre]s|rsa|ed|argon|pbkdf|oauth|u?int|v)-?\d+(?:id)?(?:-[a-z]+)*$"
)
_NAME_CUES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "_pat", "_pw", "_salt")
_ASSIGNMENT = (
    r"(?<![\w.-])(?P<name>[\w.-]++)"
    r"(?P<sign>(?:\\?['\"])?\]?[ \t]{0,40}+(?:=>|:=|=(?!=)|:(?!:))[ \t]{0,40}+| )"
)
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|secret|token|credentials?|_(?:pass|pwd?|auth|pat|salt)"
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
_ABOUT_A_SECRET = (
    r"(?i)_(?:file|path|dir|name|type|backend|url|uri|header|algorithm|hasher|issuer|provider"
    r"|ttl|timeout|lifetime|expir\w{1,20}|enabled)$"
)
_PUBLIC_SETTING = r"(?i)(?:sha|commit|version|release|host|name|region|bucket|model|id|user)$"
_SETTING = (
    r"""(?m)(?:^|(?<=[\s{,:$#]))['"]?(?P<name>[\w.-]++)['"]?[ \t]*+(?:=|:(?!/))"""
    r"""[ \t]*+(?:"(?P<double>(?:[^"\\]|\\.)*+)"|'(?P<single>[^']*+)'|(?P<bare>[^\s{\[].*+))"""
)
_UNNAMED_PASSWORDS = (
    r"://[^\s/:@]*+:([^\s/]+)@",
    r"\blogin \S++\s++password (\S++)",  # .netrc
    r"(?m)^[\w.*-]++:[\d*]++:[^:\n]++:[^:\n]++:(\S++)$",  # .pgpass
)
_RANDOM = r"(?<![A-Za-z0-9])(?=[A-Za-z0-9]*?(?:\d\d[A-Za-z]|\d[A-Za-z]+\d))[A-Za-z0-9]{10,}+"
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_MIN_VALUE = 8  # characters; a shorter one would be found in ordinary text
_MIN_PART = 6  # of a value that is not all letters, or of a value that was cut short
_MIN_LINE = 24
# What a development set-up has for a password. Each is far likelier to be meant as a word.
_STAND_INS = "password postgres changeme development localhost placeholder disabled required"
# Programs look things up by these fields.
_IDENTIFIERS = {"path", "paths", "old_path", "rule", "level", "scope", "kind"}
_WITHOUT_TEXT = {"seal", "segments", "stats"}

_in_private_files: dict[str, list[str]] = {}  # by working tree


def is_private(path: str, text: str = "") -> bool:
    """By its name, or by its text: a private key, or nothing but variables, one of them secret."""
    *folders, name = path.lower().split("/")
    if ("PRIVATE KEY" in text or "-KEY-1" in text or "Private-Lines" in text) and re.search(
        PRIVATE_KEY, text
    ):
        return True
    if _SAMPLES.intersection(name.split(".")) or _TRANSLATIONS.intersection(folders):
        return False
    if re.fullmatch(_NAMES, name):
        return True
    return bool(text and re.fullmatch(_SETTINGS_ONLY, text) and re.search(_SECRET_SETTING, text))


def is_private_on_disk(root: str, path: str) -> bool:
    return is_private(path, start_of_file(os.path.join(root, path)))


def private_texts(root: str, git_dir: str) -> list[str]:
    """The texts of a working tree's private files, ignored or not."""
    memo = _Memo(root, git_dir)
    folders, candidates = [""], []
    for folder in islice(folders, _MAX_FOLDERS):  # it grows, so the nearest come first
        inner, files = memo.about(folder, _list) or ((), ())
        folders += [f"{folder}{name}/" for name in inner]
        candidates += [folder + name for name in files]
    private = [path for path in candidates[:_MAX_FILES] if memo.about(path, is_private_on_disk)]
    memo.save()
    return [start_of_file(os.path.join(root, path), _MAX_BYTES) for path in private]


class _Memo:
    """Every hook searches, so what was found in a file or folder is kept until that changes."""

    def __init__(self, root: str, git_dir: str) -> None:
        self._root, self._git_dir = root, git_dir
        self._path = os.path.join(cache_folder(git_dir), "private-files")
        self._settled = time.time() - _CLOCK_SECONDS
        self._now: dict[str, Any] = {}
        try:
            with open(self._path, "rb") as file:
                self._before = json.load(file)["paths"]
        except (OSError, ValueError, KeyError, TypeError):
            self._before = {}

    def about(self, path: str, look: Callable[[str, str], Any]) -> Any:
        """What `look(root, path)` gives; None for a path that cannot be read."""
        try:
            changed = os.stat(f"{self._root}/{path}").st_ctime
            then, found = self._before.get(path, (None, None))
            if then != changed:
                found = look(self._root, path)
        except OSError:
            return None
        if changed < self._settled:
            self._now[path] = [changed, found]
        return found

    def save(self) -> None:
        if self._now != self._before and os.path.isdir(state_folder(self._git_dir)):
            with suppress(OSError):  # the store is read-only
                replace_file(self._path, json.dumps({"paths": self._now}).encode())


def _list(root: str, folder: str) -> tuple[list[str], list[str]]:
    """The folders to search, and the files to open."""
    with os.scandir(f"{root}/{folder}") as entries:
        is_folder = {e.name: e.is_dir(follow_symlinks=False) for e in islice(entries, _MAX_ENTRIES)}
    if "pyvenv.cfg" in is_folder and ".git" not in is_folder:
        return [], []
    wanted = re.compile(f"{_NAMES}|{_WORTH_A_LOOK}", re.IGNORECASE).fullmatch
    names = sorted(is_folder.keys() - _NOT_SEARCHED)
    return [n for n in names if is_folder[n]], [n for n in names if not is_folder[n] and wanted(n)]


def redact(text: str) -> str:
    for value in _known_secrets() if len(text) >= _MIN_PART else ():
        if value[:_MIN_PART] in text or value[-_MIN_PART:] in text:
            text = _without_value(text, value)
    lowered = text.lower()
    for cues, pattern in _BY_POSITION:
        if any(cue in lowered for cue in cues):
            text = re.sub(pattern, _without_secret, text)
    for starts, rest in _ISSUED_TOKENS.items():
        for start in (start for start in starts if start in text):
            text = re.sub(rf"(?<![\w-]){re.escape(start)}{rest}", REDACTED, text)
    if not any(cue in lowered for cue in _NAME_CUES):
        return text
    return _without_told(_without_named_values(text))


def redacted(value: Any, also: str | None = None) -> Any:
    """The same text, list, dictionary or record. `also` is one more secret."""
    if isinstance(value, str):
        return redact(value.replace(also, REDACTED) if also and len(also) >= _MIN_VALUE else value)
    if isinstance(value, dict):
        kept = _IDENTIFIERS | _WITHOUT_TEXT
        return {key: item if key in kept else redacted(item, also) for key, item in value.items()}
    if hasattr(value, "_asdict"):
        return value._make(redacted(value._asdict(), also).values())
    if isinstance(value, list | tuple):
        return type(value)(redacted(item, also) for item in value)
    return value


def _known_secrets() -> Iterator[str]:
    """Of the environment, and of each working tree that was opened, or else of the current one."""
    trees = newly_opened_trees()
    if not (trees or _in_private_files) and find_working_tree(os.curdir):
        trees = newly_opened_trees()
    for root, git_dir in trees.items():
        values = {value for text in private_texts(root, git_dir) for value in _secrets_in(text)}
        if values:  # a development database often has the project's own name for a password
            values -= {os.path.basename(root), *os.listdir(root)}
        _in_private_files[root] = _spellings(values)
    return chain(secrets_in_environment(), *_in_private_files.values())


@cache
def secrets_in_environment() -> list[str]:
    """A secret of no known shape is still known by the variable that holds it."""
    values = ((name, value.strip()) for name, value in os.environ.items())
    return _spellings(v for name, v in values if len(v) >= _MIN_VALUE and _holds_a_secret(name, v))


def _secrets_in(private_text: str) -> Iterator[str]:
    """A private file also has ordinary settings, such as `DEBUG=true`."""
    if "PRIVATE KEY" in private_text or "-----BEGIN" not in private_text:  # not a certificate
        yield from re.findall(rf"(?m)^[A-Za-z0-9+/=_-]{{{_MIN_LINE},}}(?<![=-])$", private_text)
    settings = [
        (name, double.replace("\\n", "\n") or single or bare.split(" #")[0].strip())
        for name, double, single, bare in re.findall(_SETTING, private_text)
    ]
    for pattern in _UNNAMED_PASSWORDS:
        settings += [("password", value) for value in re.findall(pattern, private_text)]
    for name, value in settings:
        if len(value) < (_MIN_VALUE if value.isalpha() or value.isdigit() else _MIN_PART):
            continue
        random = [] if re.search(_PUBLIC_SETTING, name) else re.findall(f"{_RANDOM}|{_UUID}", value)
        if "://" in value:
            yield from random
        elif re.match(r"\$\{|\$[A-Z_]+$|\.{0,2}/[\w./-]+\.\w+$", value):  # it is kept elsewhere
            continue
        elif random or _holds_a_secret(name, value):
            yield value


def _spellings(values: Iterable[str]) -> list[str]:
    """Each as it is, and as a string literal or a URL has it. Longest first."""
    found = set()
    for value in values:
        encoded = re.sub(r"[^\w.~-]", lambda match: f"%{ord(match[0]):02X}", value)
        found |= {value, encoded, json.dumps(value)[1:-1], repr(value)[1:-1]}
        # A log is read line by line, and so a key of several lines is never seen whole.
        lines = (line.strip() for line in value.split("\n") if not line.startswith("-----"))
        found |= {line for line in lines if len(line) >= _MIN_LINE}
    return sorted(found, key=lambda value: (-len(value), value))


def _without_value(text: str, value: str) -> str:
    if value.replace("_", "").isalpha() and len(value) < _MIN_LINE:  # it may be part of a name
        return re.sub(rf"(?:\b|(?<=\\n)){value}\b", REDACTED, text)
    text = text.replace(value, REDACTED)
    # Runners cut a long value short, and so does forge.
    for dots in ("...", "…"):
        if dots in text:
            for size in range(min(len(value), 300), _MIN_PART - 1, -1):
                text = text.replace(value[:size] + dots, REDACTED + dots)
                text = text.replace(dots + value[-size:], dots + REDACTED)
    return text


def _holds_a_secret(name: str, value: str) -> bool:
    if not any(cue in name.lower() for cue in _NAME_CUES):
        return False
    if re.search(_ABOUT_A_SECRET, name) or value.lower() in _STAND_INS.split():
        return False
    is_named_so = re.search(_SECRET_VARIABLE, name) or _names_a_secret(name)
    return bool(is_named_so) and not (os.path.isabs(value) and os.path.exists(value))


def _without_secret(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[match.start() : start] + REDACTED + match.string[end : match.end()]


def _without_told(text: str) -> str:
    for match in reversed([*re.finditer(_TOLD, text)]):
        value = match["secret"] if match["quote"] else match["secret"].rstrip(".,;:?)")
        if _is_told(match["noun"].lower(), match["link"] or "", value, bool(match["quote"])):
            start = match.start("secret")
            text = text[:start] + REDACTED + text[start + len(value) :]
    return text


def _is_told(noun: str, link: str, value: str, is_quoted: bool) -> bool:
    """Whether the word after "the password is" is the password, as "wrong" is not."""
    is_password = noun.startswith(("pass", "pwd"))
    if is_password and link and re.fullmatch(r"\d{6,}", value):
        return True
    if re.match(_DESCRIPTION, value) and not re.fullmatch(rf"{_UUID}|[\w+/]{{16,}}=+", value):
        return False
    if noun in ("key", "token"):  # dictionaries and parsers have these too
        return bool(re.search(f"{_RANDOM}|{_UUID}", value))
    if is_password and is_quoted and link.endswith(" is") and re.search(r"\w[ -]\w+[ -]\w", value):
        return True
    mixed = re.search(r"\d|\w[@#!$%^&*]+\w", value) and re.search(r"[^\W\d]", value)
    return bool(mixed) and " " not in value and len(value) >= (_MIN_PART if link else _MIN_VALUE)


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
