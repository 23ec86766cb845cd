"""What a repository's private files hold comes out nowhere."""

import json
import os

import pytest

from forge_analyzers.base.redaction import is_private, private_texts, redact
from forge_analyzers.git.location import locate

VALUE = "quartz81lamp27river"
HEADER = "-----BEGIN EC PRIVATE " + "KEY-----"
KEY = f"{HEADER}\n{'a1B2c3D4' * 8}\n"


def said_in(project, files, text):
    project.write(files)
    locate(str(project.root))
    return redact(text)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".env", f"DEBUG=true\nMAPS={VALUE}\n".encode()),
        ("apps/my café/.env.local", f'export MAPS="{VALUE}" # ours\r\n'.encode("utf-8-sig")),
        ("api/.env", f"MAPS = '{VALUE}'\r\n".encode("utf-16")),
        (".env", f"DATABASE_URL=postgres://app:{VALUE}@db/shop".encode()),
        ("config/secrets.yml", f"mail:\n  password: {VALUE}\n".encode()),
        ("credentials.json", json.dumps({"a": {"user": "me", "token": VALUE}}).encode()),
        (".netrc", f"machine example.test login me password {VALUE}\n".encode()),
        (".pgpass", f"db:5432:shop:app:{VALUE}\n".encode()),
        ("env.backup", f"DB_PASSWORD={VALUE}\n".encode()),
    ],
)
def test_a_value_is_known_however_it_was_saved(project, path, content, monkeypatch):
    monkeypatch.setattr("forge_analyzers.base.redaction._in_private_files", {})
    assert said_in(project, {path: content}, f"refused '{VALUE}'") == "refused '[redacted]'"


def test_a_value_is_known_when_cut_short_or_encoded(project):
    files = {".env": f"MAPS={VALUE}\nDB_PASS=o'pen&sesame\n"}
    text = f"{VALUE[:8]}...{VALUE[-7:]} o%27pen%26sesame"
    assert said_in(project, files, text) == "[redacted]...[redacted] [redacted]"


def test_ordinary_settings_and_samples_stay(project):
    settings = "DEBUG=true\nMODE=production\nTOKEN_TTL=86400000\nURL=http://localhost:8000\n"
    files = {
        ".env": f"{settings}DB_PASSWORD=warehouse\nMODEL=large-3-20241022\n",
        "api/.env": "DB=postgres://app:secret@db/shop\n",
        ".env.example": "API_KEY=put-yours-here1\n",
        "warehouse/locales/en/auth.json": '{"password": "Your password"}',
    }
    text = "true production 86400000 http://localhost:8000 large-3-20241022 warehouse"
    text += " put-yours-here1 Your password secret"
    assert said_in(project, files, text) == text


def test_only_a_changed_folder_is_listed_again(project, monkeypatch):
    monkeypatch.setattr("forge_analyzers.base.redaction._CLOCK_SECONDS", -1)
    project.write({"a/b/x.py": "", "c/x.py": "", ".git/forge/journal.jsonl": ""})
    where, listed, scandir = (str(project.root), str(project.root / ".git")), [], os.scandir
    assert private_texts(*where) == []
    project.git("status")  # which outlasts a tick of the disk's clock
    project.write({"a/b/.env": "A=1\n"})
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    assert private_texts(*where) == ["A=1\n"]
    assert listed == [f"{project.root}/a/b/"]


@pytest.mark.parametrize("text", [KEY, json.dumps({"private_key": KEY}), f"DB_PASSWORD={VALUE}\n"])
def test_a_file_is_private_by_its_content(text):
    assert is_private("notes", text)


@pytest.mark.parametrize("text", [f'START = "{HEADER}"\n', "DEBUG=true\n", "TOKEN=$CI_TOKEN_2\n"])
def test_a_look_alike_is_not(text):
    assert not is_private("notes", text)


@pytest.mark.parametrize("staged", [False, True])
def test_a_key_under_any_name_is_not_copied(fees, staged):
    fees.write({"server": KEY.encode("utf-16")})
    if staged:
        fees.git("add", "server")
    fees.data("task", "Fix the fee")
    id = fees.git("hash-object", "server")
    assert not (fees.root / ".git/forge/objects" / id[:2] / id[2:]).exists()


def test_no_report_or_record_has_the_value(fees):
    fees.commit({".gitignore": "api/.env\n"})
    fees.write({"api/.env": f"MAPS={VALUE}\n", ".env": "COLOUR=vermilion\n"})
    fees.attempt(f"print('DEBUG', '{VALUE}') or int('{VALUE}')")
    log = fees.run("pytest", "-q").stdout
    said = [fees.forge("signature", "--json", "-", stdin=log).stdout]
    for command in (
        *(f"lean --format={form}" for form in ("text", "markdown", "github", "sarif")),
        *("lean --json", "substrate --json", "review --json", "review --format=html"),
    ):
        said.append(fees.forge(*command.split(), f"Fix `fee` for {VALUE}").stdout)
    for text in (*said, (fees.root / ".git/forge/journal.jsonl").read_text()):
        assert VALUE not in text and "vermilion" not in text
    assert all("redacted" in text for text in (said[0], *said[-4:]))
