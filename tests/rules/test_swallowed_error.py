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
    ("js", "catch (e) { report(e) }"),
    ("java", "catch (IOException e) {}"),
    ("java", "catch (Exception ignored) {}"),
    ("go", "if err != nil {\n\t\treturn err\n\t}"),
    ("rb", "rescue => e\n  warn e"),
]
FOUND = [
    ("py", "except Exception:\n        pass"),
    ("py", "except: return None"),
    ("js", "catch {\n    // fine\n  }"),
    ("js", "finally { flush().catch(() => null) }"),
    ("php", "catch (\\Throwable $e) {}"),
    ("java", "catch (Exception e) {\n return;\n }"),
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


def test_quiet_when_asked(findings):
    assert findings(RULE, "ignore errors when saving", {}, added(*FOUND[0])) == []


def test_quiet_when_only_edited(findings):
    assert findings(RULE, None, added(*FOUND[1]), added(*FOUND[0])) == []


@pytest.mark.parametrize("case", FOUND)
def test_finds_a_catch_all(findings, case):
    assert len(findings(RULE, None, {}, added(*case))) == 1


def test_a_shim_beside_the_work_is_beyond(project):
    project.commit({"jar.py": PLAIN, "a.py": "def total():\n    return 1\n"})
    project.write({"jar.py": SHIMMED, "a.py": "def total():\n    return 2\n"})
    scopes = {(change.path, change.scope) for change in project.judge("fix total").changes}
    assert scopes == {("a.py", "asked"), ("jar.py", "beyond")}


def test_a_shim_can_be_asked_for(findings):
    assert findings(RULE, "support Python 3.10", {"a.py": PLAIN}, {"a.py": SHIMMED}) == []


@pytest.mark.parametrize(
    "body",
    [
        "try { socket.close() } catch {}",
        "try { posthog.capture(name(x)) } catch {}",
        "try { return new URL(x).host } catch { return null }",
        "if (!x.ok) {\n const why = x.text().catch(() => '')\n throw new Error(why)\n }",
        "try { return JSON.parse(localStorage.getItem(x)) } catch { return {} }",
        "try { if (canEdit(x)) return localStorage.getItem(x) } catch {}",
        "try { poll(x) } catch {\n // the server may be restarting, so keep polling\n }",
        "// fire and forget\n award(x).catch(() => {})",
        "try { return post(x).ok } catch { return false }",
        "try { if (!get(x).ok) return null; return read(x) } catch { return null }",
        "const table = describe(x).catch(() => null)\n if (table) alter(x)",
        "try { return JSON.parse(x) } catch { return null }",
        "const details = x.json().catch(() => ({}))",
    ],
)
def test_a_deliberate_catch_is_left_alone(findings, body):
    assert findings(RULE, None, {}, {"a.js": f"function save(x) {{\n {body}\n}}\n"}) == []


@pytest.mark.parametrize(
    "body",
    [
        "try { write(x) } catch { /* silently ignore any errors */ }",
        "try { write(JSON.parse(x)) } catch {}",
        "try { if (!get(x).ok) return []; return read(x) } catch { return [] }",
        "try { return read(x) } catch { return null }",
        "const rows = read(x).catch(() => [])\n if (x) show(rows)",
    ],
)
def test_a_look_alike_of_a_deliberate_catch(findings, body):
    assert len(findings(RULE, None, {}, {"a.js": f"function save(x) {{\n {body}\n}}\n"})) == 1


@pytest.mark.parametrize(("earlier", "found"), [(2, 1), (3, 0)])
def test_a_habit_of_the_file_is_no_news(findings, earlier, found):
    saves = [f"function save{n}() {{\n  write({n}).catch(() => {{}})\n}}\n" for n in range(4)]
    before, after = ({"a.js": "".join(saves[:n])} for n in (earlier, earlier + 1))
    assert len(findings(RULE, None, before, after)) == found


def test_a_logger_has_nowhere_to_report(findings):
    assert findings(RULE, None, {}, {"logger.py": added(*FOUND[0])["a.py"]}) == []


@pytest.mark.parametrize(("call", "found"), [("client.aclose()", 0), ("client.write()", 1)])
def test_what_a_suppress_guards_comes_after_it(findings, call, found):
    after = {"a.py": f"def save(client):\n    with suppress(Exception):\n        {call}\n"}
    assert len(findings(RULE, None, {}, after)) == found


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("mailer.sendNotification(address(x)).catch(() => {})", 0),
        ("api.getUnreadCount().then((r) => show(r)).catch(() => {})", 0),
        ("try { api.markThreadRead(x) } catch {}", 0),
        ("setInterval(() => {\n load(x).catch(() => {})\n }, 500)", 0),
        ("try { write(x); notify(x) } catch {}", 1),
        ("api.deleteNotification(x).catch(() => {})", 1),
        ("api.logIn(x).catch(() => {})", 1),
        ("setTimeout(() => {\n write(x).catch(() => {})\n }, 500)", 1),
    ],
)
def test_a_notice_or_a_poll_may_fail(findings, body, found):
    assert len(findings(RULE, None, {}, {"a.js": f"function save(x) {{\n {body}\n}}\n"})) == found


SILENT = "function save{}() {{\n  write().catch(() => {{}}){}\n}}\n"


def test_a_few_have_a_finding_each_and_many_one_for_each_file(findings):
    few, many = ("".join(SILENT.format(n, "") for n in range(number)) for number in (2, 3))
    assert [found.line for found in findings(RULE, None, {}, {"c.js": few})] == [2, 5]
    first, second = findings(RULE, None, {}, {"a.js": many, "b.js": few})
    assert (first.line, first.message) == (2, "3 new catch-alls hide every error")
    assert first.evidence.endswith("(also at line 5 and line 8)") and second.path == "b.js"


def test_a_waiver_covers_its_own_handler_alone(findings):
    text = "".join(SILENT.format(n, "") for n in range(5))
    text = text.replace("  write", "  // forge: allow swallowed-error -- a draft\n  write", 1)
    assert [found.line for found in findings(RULE, None, {}, {"a.js": text})] == [6]
