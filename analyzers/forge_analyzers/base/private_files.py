"""Files that hold secrets: how they are known, and where a working tree has them."""

import json
import os
import re
import time
from itertools import islice
from typing import Any

from forge_analyzers.base.state import cache_folder, replace_file
from forge_analyzers.base.text import start_of_file

_BETWEEN_LINES = r"""(?:[\s"'+,]|\\[nr]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+)*+"""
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
    """Of the private files in a working tree, ignored or not."""
    paths = _candidates(root, os.path.join(cache_folder(git_dir), "private-files"))[:_MAX_FILES]
    texts = {path: start_of_file(os.path.join(root, path), _MAX_BYTES) for path in paths}
    return [text for path, text in texts.items() if is_private(path, text)]


def _candidates(root: str, memo: str) -> list[str]:
    """Nearest the root first. Hooks ask too, so a folder is listed again only if it has changed."""
    try:
        with open(memo, "rb") as file:
            before = json.load(file)
    except (OSError, ValueError):
        before = {}
    listings: dict[str, Any] = {}
    folders, found = [""], []
    for folder in islice(folders, _MAX_FOLDERS):
        try:
            changed = os.stat(f"{root}/{folder}").st_ctime
            listing = before.get(folder)
            if not listing or listing[0] != changed:
                is_settled = changed < time.time() - _CLOCK_SECONDS
                listing = [changed if is_settled else None, *_list(f"{root}/{folder}")]
        except OSError:
            continue
        listings[folder] = listing
        folders += [f"{folder}{name}/" for name in listing[1]]
        found += [folder + name for name in listing[2]]
    if listings != before and os.path.isdir(os.path.dirname(os.path.dirname(memo))):
        try:
            replace_file(memo, json.dumps(listings).encode())
        except OSError:  # the store is read-only
            pass
    return found


def _list(folder: str) -> tuple[list[str], list[str]]:
    """The folders to search, and the files to open."""
    with os.scandir(folder) as entries:
        is_folder = {e.name: e.is_dir(follow_symlinks=False) for e in islice(entries, _MAX_ENTRIES)}
    if "pyvenv.cfg" in is_folder and ".git" not in is_folder:
        return [], []
    wanted = re.compile(f"{_NAMES}|{_WORTH_A_LOOK}", re.IGNORECASE).fullmatch
    names = sorted(is_folder.keys() - _NOT_SEARCHED)
    return [n for n in names if is_folder[n]], [n for n in names if not is_folder[n] and wanted(n)]
