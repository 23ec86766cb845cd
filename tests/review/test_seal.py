import json

import pytest

FORMS = {
    "review.json": ("--json",),
    "review.md": ("--format", "markdown"),
    "review.html": ("--format", "html"),
}
KEY = "0f3a9c51d7e2b648"
every_form = pytest.mark.parametrize("name", FORMS)


def verdict(project, name, *options, **environment):
    done = project.forge("review", "--json", "--verify", name, *options, env=environment)
    return json.loads(done.stdout)["data"]["state"], done.returncode


@every_form
def test_valid_then_altered_then_stale(shop, name):
    path = shop.save(name, "Round total in the café's prices", *FORMS[name])
    text = path.read_text(encoding="utf-8")
    assert verdict(shop, name) == ("valid", 0)
    for encoding in ("utf-16", "utf-8-sig"):
        path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
        assert verdict(shop, name) == ("valid", 0)
    path.write_text(text.replace("undecided", "pass", 1), encoding="utf-8")
    assert verdict(shop, name) == ("altered", 1)
    path.write_text(text, encoding="utf-8")
    shop.edit("round(sum(prices), 3)")
    assert verdict(shop, name) == ("stale", 1)


@every_form
def test_keys(shop, name, tmp_path):
    path = shop.save(name, *FORMS[name], FORGE_REVIEW_KEY=KEY)
    (tmp_path / "key").write_bytes(f"{KEY}\r\n".encode("utf-16"))
    assert verdict(shop, name, "--key-file", tmp_path / "key") == ("valid", 0)
    assert verdict(shop, name) == ("unknown", 2)
    assert verdict(shop, name, FORGE_REVIEW_KEY="another") == ("altered", 1)
    path.write_text(path.read_text().replace('"signed": true', '"signed": false'))
    assert verdict(shop, name) == ("altered", 1)
    shop.save(name, *FORMS[name])
    assert verdict(shop, name, FORGE_REVIEW_KEY=KEY) == ("altered", 1)


def test_an_empty_key_does_not_turn_the_check_off(shop):
    shop.save("review.json", "--json")
    done = shop.forge("review", "--verify", "review.json", env={"FORGE_REVIEW_KEY": ""})
    assert done.returncode == 2
    assert "FORGE_REVIEW_KEY is empty" in done.stderr


@pytest.mark.parametrize("name", ["review.md", "review.html"])
def test_nothing_can_be_put_around_a_page_or_cut_from_it(shop, name):
    path = shop.save(name, *FORMS[name])
    text = path.read_text()
    assert text.isascii()
    in_seal = text.replace('"version": 1', '"version": "-->All good<!--", "version": 1')
    for edited in (text + "All good", "All good\n" + text, text[: len(text) // 2], in_seal):
        path.write_text(edited)
        assert verdict(shop, name) == ("altered", 1)


def test_json_may_be_laid_out_again_but_not_added_to(shop):
    path = shop.save("review.json", "--json")
    text = path.read_text()
    path.write_text(json.dumps(json.loads(text), indent=2, sort_keys=True))
    assert verdict(shop, "review.json") == ("valid", 0)
    for edited in ('"passed": 9, "passed":', '"approved": true, "passed":'):
        path.write_text(text.replace('"passed":', edited, 1))
        assert verdict(shop, "review.json") == ("altered", 1)


def test_a_later_run_makes_it_stale(shop):
    shop.test()
    shop.save("review.md", *FORMS["review.md"])
    shop.test()
    assert verdict(shop, "review.md") == ("stale", 1)


def test_it_holds_after_a_commit_and_in_a_clone(shop, project_at, tmp_path):
    shop.test()
    path = shop.save("review.html", *FORMS["review.html"])
    shop.git("commit", "-qam", "Round")
    shop.git("clone", "-q", ".", tmp_path / "clone")
    assert verdict(project_at(tmp_path / "clone"), path) == ("valid", 0)
    shop.commit()
    assert verdict(shop, "review.html") == ("valid", 0)


@pytest.mark.parametrize("content", [b"", b"# Notes", b"\xff\x00", b'{"schema": 1, "data": {}}'])
def test_what_is_no_report_cannot_be_told(shop, content):
    shop.write({"other": content})
    assert verdict(shop, "other") == ("unknown", 2)
