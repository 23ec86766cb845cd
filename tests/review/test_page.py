import re
import sys
from html import unescape
from html.parser import HTMLParser

import pytest

MARKUP = "<img src=x onerror=a()></style><script>b()</script>--> [c](http://d) @e"
TOKEN = "ghp_" + "a1B2" * 9
KEY_LINES = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj", "Zm9yZ2U1=="]
MAILER = """
class Mailer:
    def __init__(self, host):
        self.host = host

    def send(self, letter):
        return f"{self.host}: {letter}"
"""


def page_of(project, *options):
    done = project.forge("review", "--format", "html", *options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def code_of(page):
    rows = re.findall(r"<(ins|del|div)><i>(\d*)</i><i>(\d*)</i><code>(.*?)</code>", page)
    return [(kind, old, new, unescape(text)) for kind, old, new, text in rows]


def elements(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: found.append((name, dict(attributes)))
    parser.feed(page)
    return found


def test_beyond_comes_first_and_is_said_in_words(shop):
    shop.write({"the_mailer.py": MAILER})
    diff = page_of(shop).partition('id="diff"')[2]
    marks = re.findall(r'<h3><span class="mark \w+">(\w+)', diff)
    assert marks == ["beyond", "asked"]
    assert diff.index("class Mailer") < diff.index("round(sum")


def test_each_line_is_shown_once_with_both_its_numbers(project):
    project.commit({"list.txt": "a\nb\nc\nd\ne\n"})
    project.write({"list.txt": "new\na\nc\nD\ne\n"})
    assert code_of(page_of(project)) == [
        ("ins", "", "1", "new"),
        ("div", "1", "2", "a"),
        ("del", "2", "", "b"),
        ("div", "3", "3", "c"),
        ("del", "4", "", "d"),
        ("ins", "", "4", "D"),
        ("div", "5", "5", "e"),
    ]


def test_users_text_stays_text(shop):
    name = "a&b [c](d).py" if sys.platform == "win32" else "<img src=x>|[c](d).py"
    failing = f"def test_it():\n    raise ValueError({MARKUP!r})\n"
    shop.write({name: f"A = {MARKUP!r}  # \u202e\x1b[31m\n", "test_markup.py": failing})
    shop.test("-k", "test_it")
    page = page_of(shop, f"Round total {MARKUP}\n# {MARKUP}")
    for element, attributes in elements(page):
        assert element not in ("img", "script", "link", "iframe")
        assert {"src", "onerror"}.isdisjoint(attributes)
        assert attributes.get("href", "#").startswith("#")
    assert not re.search(r"url\(|@import", page)
    assert ("ins", "", "1", f"A = {MARKUP!r}  # \\u202e\\x1b[31m") in code_of(page)
    assert f"ValueError: {MARKUP}" in unescape(page)
    text = shop.forge("review", "--format", "markdown", f"Round total {MARKUP}\n# Done").stdout
    assert not re.search(r"(?<!\\)(<img|<script|\[c)|@e|http://|^# Done", text, re.MULTILINE)


@pytest.mark.parametrize("form", ["--json", "--format=text", "--format=markdown", "--format=html"])
def test_secrets_are_redacted(shop, form):
    pem = "\n".join(["-----BEGIN PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----\n"])
    code = f"def send():\n    print('DEBUG', '{TOKEN}')\n"
    shop.write({"id.pem": pem, "send.py": code, "review.key": "correct-horse-battery\n"})
    text = shop.forge("review", form, f"Round total, {TOKEN}", "--key-file", "review.key").stdout
    assert "redacted" in text
    assert not [secret for secret in (TOKEN, *KEY_LINES, "correct-horse") if secret in text]


def test_a_huge_diff_gives_a_bounded_page_that_says_so(project):
    project.commit()
    project.write({f"part{n}.txt": f"{'<é' * 200}\n" * 100 for n in range(60)})
    page = page_of(project)
    assert len(page) < 500_000
    assert "20 more added, not shown" in page
    assert "The diff is too long for one page" in page


def test_files_that_have_no_lines_to_show(project):
    project.commit(
        {"old.py": "A = 1\n", "gone.py": "B = 2\n", "wide.py": "C = 3\n".encode("utf-16")}
    )
    project.write({"old.py": None, "new.py": "A = 1\n", "gone.py": None, "logo.png": b"\0\1"})
    project.write({"wide.py": "C = 4\n".encode("utf-16")})
    page = page_of(project)
    assert "renamed from old.py" in page
    assert "a binary file is not shown" in page
    assert [text for *_, text in code_of(page)] == ["B = 2", "C = 3", "C = 4"]
