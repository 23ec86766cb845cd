def cases(*names, body="assert fetch()"):
    return "from app import fetch\n" + "".join(
        f"def test_{name}():\n    {body}\n" for name in names
    )


STORE = {
    "app/__init__.py": "from .cache.store import *\n",
    "app/cache/store.py": "def fetch():\n    return 1\n",
}


def test_folders_tell_namesakes_apart(project, after):
    tests = {f"tests/{name}/test_store.py": cases(name[0]) for name in ("auth", "cache", "mail")}
    project.commit(STORE | tests)
    assert after("app/cache/store.py", "1", "2")[0] == "test_c"


def test_a_name_that_the_edit_brings_in_finds_its_test(project, after):
    project.commit(STORE | {"tests/test_a.py": cases("a") + cases("b", body="fetch(TTL)")})
    assert after("app/cache/store.py", "1", "TTL") == ["test_b", "test_a"]


def test_a_changed_comment_beside_changed_code_counts(project, after):
    project.commit(STORE | {"tests/test_a.py": cases("plain", "expired_entry")})
    assert after("app/cache/store.py", "1", "2  # it has expired")[0] == "test_expired_entry"


def test_a_test_with_no_chain_does_not_sink_below_an_unlikely_file(project, after):
    own = cases("fetch") + cases("fetch_twice", body="pass")
    project.commit(STORE | {"tests/test_store.py": own, "tests/test_a.py": cases("far")})
    project.commit({"tests/test_a.py": "def test_far():\n    __import__(name)\n"})
    assert after("app/cache/store.py", "1", "2") == ["test_fetch", "test_fetch_twice", "test_far"]


def test_a_methods_name_alone_selects_no_test_of_another_type(project, after):
    project.commit(
        {
            "box.py": "class Box:\n    def pop(self):\n        return 1\n",
            "test_a.py": "def test_list():\n    [0].pop()\n",
            "test_b.py": "from box import Box\ndef test_box():\n    Box().pop()\n",
        }
    )
    assert after("box.py", "1", "2") == ["test_box"]


def test_a_source_files_own_tests_do_not_lead_for_being_in_it(project, after):
    project.commit(
        {
            "Cargo.toml": '[package]\nname = "shop"\n',
            "src/lib.rs": "pub fn fee() -> u8 { 1 }\n#[test]\nfn idle() {}\n"
            "#[test]\nfn far() { Command::new(); }\n",
            "tests/all.rs": "use shop::fee;\n#[test]\nfn near() { fee(); }\n",
        }
    )
    assert after("src/lib.rs", "1", "2")[0] == "near"
