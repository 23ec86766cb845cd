import pytest

RULE = "swallowed-error"
PYTHON = "def save(x):\n    try:\n        write(x)\n    @\n"
SCRIPT = "function save(x) {\n  try { write(x) }\n  @\n}\n"
CLASS = "class A {\n  void save() {\n  try { write(); }\n  @\n  }\n}\n"
SHAPES = {
    "py": PYTHON,
    "js": SCRIPT,
    "php": "<?php\n" + SCRIPT.replace("x", "$x"),
    "java": CLASS,
    "cs": CLASS,
    "go": "package a\nfunc save() {\n\t@\n}\n",
    "rs": "fn save() {\n  match write() {\n    @\n  }\n}\n",
    "rb": "def save\n  write\n@\nend\n",
}
QUIET = [
    ("py", "except KeyError:\n        pass"),
    ("py", "except Exception:\n        undo()\n        raise"),
    ("py", "except Exception as error:\n        log(error)"),
    ("py", "except Exception:  # noqa: S110\n        pass"),
    ("py", "except: return None"),
    ("js", "catch {\n    // fine\n  }"),
    ("js", "catch { failed = true }"),
    ("js", "finally { flush().catch(() => {}) }"),
    ("js", "catch (e) { report(e) }"),
    ("java", "catch (IOException e) {}"),
    ("java", "catch (Exception ignored) {}"),
    ("go", "if err != nil {\n\t\treturn err\n\t}"),
    ("rb", "rescue => e\n  warn e"),
]
FOUND = [
    ("py", "except Exception:\n        pass"),
    ("py", "except: ..."),
    ("js", "catch (e) {}"),
    ("php", "catch (\\Throwable $e) {}"),
    ("java", "catch (Exception e) {\n }"),
    ("cs", "catch\n  {\n  }"),
    ("go", "defer func() { recover() }()"),
    ("rs", "Err(_) => {}"),
    ("rb", "rescue\n  nil"),
]
PLAIN = "import collections\n\nclass Jar(collections.Mapping):\n    pass\n"
SHIMMED = (
    "try:\n    from collections.abc import Mapping\nexcept ImportError:\n"
    "    from collections import Mapping\n\nclass Jar(Mapping):\n    pass\n"
)


def added(ending, handler):
    return {f"a.{ending}": SHAPES[ending].replace("@", handler)}


@pytest.mark.parametrize("case", QUIET)
def test_quiet(findings, case):
    assert findings(RULE, None, {}, added(*case)) == []


def test_quiet_when_only_edited(findings):
    assert findings(RULE, None, added(*FOUND[1]), added(*FOUND[0])) == []


@pytest.mark.parametrize("case", FOUND)
def test_finds_a_catch_all(findings, case):
    assert len(findings(RULE, None, {}, added(*case))) == 1


def test_a_comment_above_the_try_shows_that_it_is_meant(findings):
    text = "function save(x) {\n  // best effort\n  try { write(x) } catch {}\n}\n"
    assert findings(RULE, None, {}, {"a.js": text}) == []


def test_one_that_moves_to_another_file_is_not_new(findings):
    text = added(*FOUND[0])["a.py"]
    before = {"a.py": text + PLAIN, "b.py": "x = 1\n"}
    assert findings(RULE, None, before, {"a.py": PLAIN, "b.py": f"x = 1\n{text}"}) == []


def test_an_import_shim_is_only_listed(project):
    project.commit({"jar.py": PLAIN})
    project.write({"jar.py": SHIMMED})
    footprint = project.judge("fix Jar")
    assert ([each.kind for each in footprint.additions], footprint.findings) == (["fallback"], [])


def test_a_waiver_covers_its_own_handler_alone(findings):
    text = "".join(f"function f{n}() {{\n  try {{ g({n}) }} catch {{}}\n}}\n" for n in range(2))
    text = text.replace("  try", "  // forge: allow swallowed-error -- a draft\n  try", 1)
    assert [found.line for found in findings(RULE, None, {}, {"a.js": text})] == [6]
