import pytest

from forge_analyzers import api

RULE = "unasked-addition"
TASK = "Show the shipping cost in the cart total"
OLD = "def cart_total(items):\n    return sum(items)\n"
ASKED = "def cart_total(items):\n    shipping = 5\n    return sum(items) + shipping\n"
BASE = {
    "cart.py": OLD,
    "app.py": "from cart import cart_total\n\nprint(cart_total([]))\n",
    "pyproject.toml": '[project]\ndependencies = ["PyYAML", "fastapi", "click"]\n',
    "README.md": "# Shop\n",
}


def inside(lines):
    return {"cart.py": ASKED.replace("    return", f"{lines}\n    return")}


def beside(lines):
    return {"cart.py": f"{ASKED}\n\n{lines}\n"}


NARRATED = """def cart_total(items):
    # Set shipping to 5
    shipping = 5
    # Calculate the sum of the items
    total = sum(items)
    # Return the total and the shipping
    return total + shipping
"""
LAYER = "class ShippingCostProvider:\n    def cost(self):\n        return 5\n\n\n"
GUARDED = (
    "    try:\n        audit(items)\n    except Exception as error:\n        log.warning(error)"
)
# The change, and a sentence with the noun of its kind.
MENTIONED = {
    "option": (
        {"cart.py": ASKED.replace("(items):", "(items, round_up=False):")},
        "Add a parameter for the rounding.",
    ),
    "setting": (inside('    shipping = os.getenv("FLAT_RATE", 5)'), "An env var is fine."),
    "layer": (
        {"cart.py": LAYER + ASKED.replace("= 5", "= ShippingCostProvider().cost()")},
        "Use a class.",
    ),
    "cache": ({"cart.py": f"@lru_cache\n{ASKED}"}, "Cache it."),
    "retry": (
        inside("    for attempt in range(3):\n        retries = quote()"),
        "Retry the quotes.",
    ),
    "fallback": (inside(GUARDED), "Add a fallback."),
    "alias": (
        beside("# Deprecated: kept for backwards compatibility\nget_total = cart_total"),
        "Keep an alias.",
    ),
    "stub": (inside("    # TODO: free shipping"), "Leave a TODO."),
    "commented-code": (inside("    # shipping = quote(items)"), "Leave the quote commented out."),
    "suppression": (inside("    shipping += rate  # type: ignore"), "Suppress what mypy says."),
    "narration": ({"cart.py": NARRATED}, "Comment each line."),
    "doc-section": (
        {"cart.py": ASKED, "docs/cart.md": "# Shipping cost\n\nIn the cart total.\nAlways.\n"},
        "Document it.",
    ),
}
LISTED = {
    "log": inside('    log.info("shipping %s", shipping)'),
    "doc-section": {"cart.py": ASKED, "README.md": "# Shop\n## Rates\n\nFive.\nAlways.\n"},
    "endpoint": beside('@app.get("/rates")\ndef rates():\n    return 5'),
    "command": beside("@cli.command()\ndef rates():\n    return 5"),
    "alias": inside("    cost = shipping  # older clients read this"),
    "option": beside('import argparse\nparser.add_argument("--no-rounding")'),
}
ACCOUNTED = {
    "an option that a caller passes": {
        "cart.py": ASKED.replace("(items):", "(items, flat=False):"),
        "app.py": "from cart import cart_total\n\nprint(cart_total([], True))\n",
    },
    "an option that the task names": {"cart.py": ASKED.replace("s):", "s, shipping_cost=0):")},
    "a comment that gives a reason": inside("    # Set by the carrier, so never zero"),
    "prose with brackets": inside("    # the carrier bills by the box (not by weight)"),
    "a formula": inside("    # Rate: cost = base * max(weight, 1)"),
    "a switch of a library's cache": inside("    cache_ok = True"),
    "a field of an interface": {"cart.ts": "interface Job {\n  max_attempts: number\n}\n"},
    "a pause that is no retry": inside("    for item in items:\n        time.sleep(1)"),
    "an injected parameter": {"cart.py": ASKED.replace("s):", "s, user=Depends(current)):")},
    "a narrow catch": inside(GUARDED.replace("Exception", "KeyError")),
    "a log of a failure": inside('    log.error("no rate")'),
    "a test's own extras": {
        "cart.py": ASKED,
        "test_cart.py": "def test_a(x=1):\n    pass  # TODO\n",
    },
}


@pytest.fixture
def judged(project):
    def judge(after, task=TASK):
        project.commit(BASE)
        project.write(after)
        return project.judge(task)

    return judge


def unasked(footprint):
    return [addition.kind for addition in footprint.additions if not addition.asked]


@pytest.mark.parametrize("after", ACCOUNTED.values(), ids=ACCOUNTED)
def test_quiet(judged, after):
    assert unasked(judged(after)) == []


def test_a_kind_that_is_ruled_out_is_a_finding(judged):
    (finding,) = judged(LISTED["log"], f"{TASK}. No logging.").findings
    assert (finding.rule, finding.line) == (RULE, 3) and "rules out" in finding.message


def test_a_rename_that_is_ruled_out(judged, project):
    footprint = judged({"cart.py": OLD.replace("cart_total", "basket_sum")}, "Fix app. No renames.")
    assert unasked(footprint) == ["rename"]


def test_what_the_agent_said_excuses_nothing_unless_the_person_accepted_it(project):
    project.commit(BASE)
    project.write(MENTIONED["cache"][0])
    plan, where = "I will add shipping to cart_total, and cache it.", {"folder": str(project.root)}
    assert unasked(api.lean(TASK, context=plan, **where)) == ["cache"]
    assert unasked(api.lean("go ahead", context=plan, **where)) == []
    unseen = api.lean("go ahead", **where)
    assert (unseen.verdict, unasked(unseen)) == ("unknown", [])


def test_a_button_that_the_task_has_no_word_for_is_listed(project):
    project.commit({"a.jsx": "export const Bar = () => (\n  <p>\n  </p>\n)\n"})
    buttons = "<button>Last week</button>\n<button>\n Export CSV\n</button>\n"
    project.write({"a.jsx": f"export const Bar = () => (\n  <p>\n{buttons}  </p>\n)\n"})
    additions = project.judge("Add a filter for the last week").additions
    assert [(each.name, each.asked) for each in additions] == [
        ('"Last week"', True),
        ('"Export CSV"', False),
    ]


TOTAL = "export function total(items) {\n  return items[0]\n}\n"
SCRIPT_EXTRAS = {
    "cache": "const cache = new Map()\n"
    + TOTAL.replace("  return", "  cache.set(items, items[1])\n  cache.get(items)\n  return"),
    "retry": TOTAL.replace("  return", "  for (let tries = 0; tries < 3; tries++) f()\n  return"),
    "stub": TOTAL + 'export function save() {\n  throw new Error("Not implemented")\n}\n',
    "alias": TOTAL + "// For backwards compatibility\nexport { total as sum }\n",
    "commented-code": TOTAL.replace("return", "// return items[0]\n  return 1 +"),
}


@pytest.mark.parametrize("kind", SCRIPT_EXTRAS)
def test_an_extra_in_a_script(project, kind):
    project.commit({"a.js": TOTAL})
    project.write({"a.js": SCRIPT_EXTRAS[kind]})
    footprint = project.judge("Fix the total")
    assert kind in unasked(footprint)


def test_a_page_or_a_test_of_settings_holds_none(project):
    paths = ("app/settings.tsx", "settings.test.ts")
    project.commit(dict.fromkeys(paths, "const a = {\n}\n"))
    project.write(dict.fromkeys(paths, "const a = {\n  colour: 1,\n}\n"))
    assert unasked(project.judge("Fix the total")) == []


def test_an_attribute_in_a_settings_module_is_no_setting(project):
    before = "class Limits:\n    def __init__(self):\n        self.hard = 1\n"
    project.commit({"config.py": before})
    project.write({"config.py": before + "        self.soft = 2\n"})
    assert unasked(project.judge("Fix the limits")) == []


@pytest.mark.parametrize("kind", MENTIONED)
def test_an_addition_is_listed_and_its_noun_accounts_for_it(judged, project, kind):
    after, sentence = MENTIONED[kind]
    footprint = judged(after)
    assert unasked(footprint) == [kind]
    assert RULE not in [finding.rule for finding in footprint.findings]
    asked = project.judge(f"{TASK}. {sentence}")
    assert (unasked(asked), asked.findings) == ([], [])
    assert kind in [addition.kind for addition in asked.additions]


@pytest.mark.parametrize("kind", LISTED)
def test_more_kinds_that_are_listed(judged, kind):
    assert unasked(judged(LISTED[kind])) == [kind]


def test_no_pile_of_additions_makes_the_verdict_over(judged):
    footprint = judged(inside(f'    # TODO: free\n    os.getenv("FLAT_RATE")\n{GUARDED}'))
    assert unasked(footprint) == ["stub", "setting", "fallback"]
    assert (footprint.verdict, footprint.findings) == ("lean", [])


def test_only_the_lines_of_what_is_ruled_out_are_beyond(judged):
    changes = judged(MENTIONED["stub"][0], f"{TASK}. No TODOs.").changes
    assert [(c.start, c.end) for c in changes if c.scope == "beyond"] == [(3, 3)]


def test_a_kind_that_is_ruled_out_is_one_finding_for_all_files(judged):
    after = LISTED["log"] | {"app.py": BASE["app.py"] + 'log.info("ready")\n'}
    (finding,) = judged(after, f"{TASK}. No logging.").findings
    assert finding.evidence.endswith("(also at cart.py:3)")


def test_an_option_in_an_object_is_not_passed_by_position(project):
    before = "export function days(from) {\n  return list(from)\n}\n"
    after = before.replace("(from) {", "(from, { skipWeekends = false } = {}) {") + "days(1, {})\n"
    project.commit({"a.js": before})
    project.write({"a.js": after})
    assert unasked(project.judge("Fill in the days")) == ["option"]


def test_a_variadic_parameter_is_an_option(project):
    before = "package a\n\nfunc Total(n int) int {\n\treturn n\n}\n"
    project.commit({"a.go": before})
    project.write({"a.go": before.replace("n int", "n int, rules ...Rule")})
    assert [each.name for each in project.judge("Fix the total").additions] == ["Total(rules)"]


def test_what_follows_a_limit_in_a_clause_of_its_own_is_not_ruled_out(judged):
    task = f"{TASK}. Do it without a restart, env vars are welcome."
    assert judged(MENTIONED["setting"][0], task).findings == []


def test_a_first_listener_for_keys_is_listed(project):
    project.commit({"a.js": TOTAL})
    project.write({"a.js": f'{TOTAL}addEventListener("keydown", total)\n'})
    assert unasked(project.judge("Fix the total")) == ["command"]
