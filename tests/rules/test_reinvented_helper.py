import pytest

RULE = "reinvented-helper"
SLUG = 'def NAME(ARG):\n    return re.sub(r"[^a-z]+", "-", ARG.lower()).strip("-")\n'
CLAMP = "  if (ARG < 0) {\n    return 0;\n  }\n  return ARG > 9 ? 9 : ARG;\n}\n"
SHAPES = {
    "py": SLUG,
    "js": "function NAME(ARG) {\n" + CLAMP,
    "c": "int NAME(int ARG)\n{\n" + CLAMP,
    "go": "package a\nfunc NAME(ARG int) int {\n\tif ARG < 0 {\n\t\treturn 0\n\t}\n"
    "\treturn ARG*ARG + ARG%7\n}\n",
    "rb": "def NAME(ARG)\n  return 0 if ARG.nil?\n  ARG.strip.split(',').map(&:to_i).sum\nend\n",
}


def named(shape, name, argument="title"):
    return shape.replace("NAME", name).replace("ARG", argument)


ORIGINAL = {"lib/text.py": named(SLUG, "slugify", "text")}
COPY = named(SLUG, "make_key")
QUIET = {
    "moved": {"lib/text.py": "", "app/keys.py": COPY},
    "in a test": {"tests/test_keys.py": COPY},
    "other literal": {"app/keys.py": COPY.replace('"-"', '"_"')},
    "other call": {"app/keys.py": COPY.replace("lower", "upper")},
    "asynchronous twin": {"app/keys.py": "async " + named(SLUG, "slugify_async")},
    "platform": {"lib/text_windows.py": COPY},
    "sibling adapter": {"other/text.py": named(SLUG, "slugify")},
}


@pytest.mark.parametrize("after", QUIET.values(), ids=QUIET)
def test_quiet(findings, after):
    assert findings(RULE, None, ORIGINAL, after) == []


def test_quiet_on_a_trivial_body(findings):
    shape = "def NAME(ARG):\n    return ARG.strip()\n"
    assert findings(RULE, None, {"a.py": named(shape, "a")}, {"b.py": named(shape, "b")}) == []


def test_quiet_when_asked(findings):
    assert findings(RULE, "copy slugify into the app", ORIGINAL, {"app/keys.py": COPY}) == []


@pytest.mark.parametrize("ending", SHAPES)
def test_finds_a_copy_under_other_names(findings, ending):
    before = {f"lib/té xt.{ending}": named(SHAPES[ending], "tidy", "value")}
    [found] = findings(RULE, None, before, {f"app/keys.{ending}": named(SHAPES[ending], "fresh")})
    assert found.message.startswith(f"fresh repeats tidy at lib/té xt.{ending}:")


def test_wrappers_around_different_things_are_no_copies(findings):
    def wrapper(name, source):
        body = f"return useQuery(wrap(keyOf(id), {source}, {{ stale: MINUTE, retry: never }}));"
        return f"export function {name}(id) {{\n  {body}\n}}\n"

    before = {"a.js": wrapper("useCart", "fetchCart")}
    assert (
        findings("reinvented-helper", None, before, {"b.js": wrapper("useUser", "fetchUser")}) == []
    )
