import pytest

from forge_analyzers import api

RULE = "unasked-addition"
TASK = "Show the shipping cost in the cart total"
OLD = "def cart_total(items):\n    return sum(items)\n"
ASKED = "def cart_total(items):\n    shipping = 5\n    return sum(items) + shipping\n"
BASE = {
    "cart.py": OLD,
    "app.py": "from cart import cart_total\n\nprint(cart_total([]))\n",
    "pyproject.toml": '[project]\ndependencies = ["PyYAML"]\n',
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
# The change, and a sentence that asks for it.
RARE = {
    "option": (
        {"cart.py": ASKED.replace("(items):", "(items, round_up=False):")},
        "Let callers choose the rounding.",
    ),
    "setting": (inside('    shipping = os.getenv("FLAT_RATE", 5)'), "An env var is fine."),
    "layer": (
        {"cart.py": LAYER + ASKED.replace("= 5", "= ShippingCostProvider().cost()")},
        "Make it swappable.",
    ),
    "cache": ({"cart.py": f"@lru_cache\n{ASKED}"}, "It is slow, so remember results."),
    "retry": (
        inside("    for attempt in range(3):\n        retries = quote()"),
        "The quotes are flaky.",
    ),
    "fallback": (inside(GUARDED), "If the audit fails, carry on."),
    "alias": (
        beside("# Deprecated: kept for backwards compatibility\nget_total = cart_total"),
        "Keep the old name working.",
    ),
    "stub": (inside("    # TODO: free shipping"), "Leave a note for later."),
    "commented-code": (inside("    # shipping = quote(items)"), "Sketch the quote in a comment."),
    "suppression": (inside("    shipping += rate  # type: ignore"), "Silence mypy if you must."),
    "narration": ({"cart.py": NARRATED}, "Comment each line."),
    "undeclared-import": (inside("    import arrow"), "Use a library for dates."),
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
    "option": beside('parser.add_argument("--no-rounding")'),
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
    "telemetry": inside(GUARDED.replace("audit", "analytics.track")),
    "the standard library": inside("    import json"),
    "a package under another name": inside("    import yaml"),
    "a module of the repository": inside("    import app"),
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


@pytest.mark.parametrize("kind", RARE)
def test_a_rare_kind_is_a_finding_unless_it_is_asked_for(judged, project, kind):
    after, wish = RARE[kind]
    footprint = judged(after)
    assert unasked(footprint) == [kind]
    assert footprint.verdict == "over" and len(footprint.findings) == 1
    asked = project.judge(f"{TASK}. {wish}")
    assert (unasked(asked), asked.findings) == ([], [])
    assert kind in [addition.kind for addition in asked.additions]


@pytest.mark.parametrize("kind", LISTED)
def test_a_common_kind_is_only_listed(judged, kind):
    footprint = judged(LISTED[kind])
    assert unasked(footprint) == [kind]
    assert RULE not in [finding.rule for finding in footprint.findings]


@pytest.mark.parametrize("after", ACCOUNTED.values(), ids=ACCOUNTED)
def test_quiet(judged, after):
    assert unasked(judged(after)) == []


def test_a_kind_that_is_ruled_out_is_a_finding(judged):
    (finding,) = judged(LISTED["log"], f"{TASK}. No logging.").findings
    assert (finding.rule, finding.line) == (RULE, 3) and "rules out" in finding.message


def test_a_rename_that_is_ruled_out(judged, project):
    footprint = judged({"cart.py": OLD.replace("cart_total", "basket_sum")}, "Fix app. No renames.")
    assert unasked(footprint) == ["rename"]


def test_several_on_a_small_ask_are_findings(judged):
    footprint = judged(LISTED["doc-section"] | LISTED["log"])
    assert {finding.path for finding in footprint.findings} == {"cart.py", "README.md"}


def test_only_its_own_lines_are_beyond(judged):
    changes = judged(RARE["stub"][0]).changes
    assert [(c.start, c.end, c.scope == "beyond") for c in changes] == [
        (2, 2, False),
        (3, 3, True),
        (4, 4, False),
    ]


def test_what_the_agent_said_excuses_nothing_unless_the_person_accepted_it(project):
    project.commit(BASE)
    project.write(RARE["cache"][0])
    plan, where = "I will add shipping to cart_total, and cache it.", {"folder": str(project.root)}
    assert unasked(api.lean(TASK, context=plan, **where)) == ["cache"]
    assert unasked(api.lean("go ahead", context=plan, **where)) == []
    unseen = api.lean("go ahead", **where)
    assert (unseen.verdict, unasked(unseen)) == ("unknown", [])


def test_an_option_in_an_object_is_not_passed_by_position(findings):
    before = "export function days(from) {\n  return list(from)\n}\n"
    after = before.replace("(from) {", "(from, { skipWeekends = false } = {}) {") + "days(1, {})\n"
    assert len(findings(RULE, "Fill in the days", {"a.js": before}, {"a.js": after})) == 1


def test_a_button_that_the_task_has_no_word_for_is_listed(project):
    project.commit({"a.jsx": "export const Bar = () => (\n  <p>\n  </p>\n)\n"})
    buttons = "<button>Last week</button>\n<button>\n Export CSV\n</button>\n"
    project.write({"a.jsx": f"export const Bar = () => (\n  <p>\n{buttons}  </p>\n)\n"})
    additions = project.judge("Add a filter for the last week").additions
    assert [(each.name, each.asked) for each in additions] == [
        ('"Last week"', True),
        ('"Export CSV"', False),
    ]


FEATURE = {"rates.py": "".join(f"RATE_{n} = {n}\n" for n in range(300))}
NAMED_RULE = inside("    shipping += rate  # noqa: F821")


@pytest.mark.parametrize(
    "after", [NAMED_RULE, *(RARE[kind][0] for kind in ("setting", "fallback", "narration"))]
)
def test_a_usual_part_of_a_large_change_is_no_finding(judged, project, after):
    assert RULE in [finding.rule for finding in judged(after).findings]
    project.write(FEATURE)
    assert RULE not in [finding.rule for finding in project.judge(TASK).findings]


def test_a_blanket_suppression_is_a_finding_in_a_large_change(judged):
    footprint = judged(RARE["suppression"][0] | FEATURE)
    assert RULE in [finding.rule for finding in footprint.findings]


def test_a_service_comes_with_its_credentials(judged, project):
    assert unasked(judged(inside('    os.getenv("SHIPPING_API_KEY")'))) == []
    project.write(inside('    os.getenv("MAIL_API_KEY")'))
    assert unasked(project.judge(TASK)) == ["setting"]


def test_a_retry_without_the_name_is_listed(judged):
    loop = "    for _ in range(3):\n      try:\n        quote()\n      except OSError:\n"
    assert unasked(judged(inside(loop + "        time.sleep(1)"))) == ["retry"]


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
    assert kind in unasked(footprint) and footprint.findings


def test_a_page_or_a_test_of_settings_holds_none(project):
    paths = ("app/settings.tsx", "settings.test.ts")
    project.commit(dict.fromkeys(paths, "const a = {\n}\n"))
    project.write(dict.fromkeys(paths, "const a = {\n  colour: 1,\n}\n"))
    assert unasked(project.judge("Fix the total")) == []


def test_a_variadic_parameter_is_an_option(findings):
    before = "package a\n\nfunc Total(n int) int {\n\treturn n\n}\n"
    after = before.replace("n int", "n int, rules ...Rule")
    (finding,) = findings(RULE, "Fix the total", {"a.go": before}, {"a.go": after})
    assert "Total(rules)" in finding.message


@pytest.mark.parametrize(("path", "listed"), [("shipping.py", []), ("admin.py", ["endpoint"])])
def test_a_large_feature_has_routes_of_its_own(judged, path, listed):
    routes = {path: '@app.get("/zones")\ndef zones():\n    return 5\n'}
    assert unasked(judged(FEATURE | routes)) == listed


LOOK_ALIKES = {
    "an import under a condition": inside("    if items.lazy:\n        import arrow"),
    "a named rule in a new function": {
        "cart.py": ASKED.replace("= 5", "= fee()") + "def fee():\n    return rate  # noqa: F821\n"
    },
    "a listener": beside("def on_retry(task):\n    count(task)"),
    "a lazy attribute": beside("class Cart:\n    @cached_property\n    def shipping(self): 5"),
}


@pytest.mark.parametrize("after", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_a_look_alike_is_no_finding(judged, after):
    assert RULE not in [finding.rule for finding in judged(after).findings]


def test_a_variable_that_is_renamed_is_no_new_setting(project):
    project.commit(inside('    os.getenv("FLAT_RATE")'))
    project.write(inside('    os.getenv("BOX_RATE")'))
    assert unasked(project.judge(TASK)) == []


def test_an_attribute_in_a_settings_module_is_no_setting(project):
    before = "class Limits:\n    def __init__(self):\n        self.hard = 1\n"
    project.commit({"config.py": before})
    project.write({"config.py": before + "        self.soft = 2\n"})
    assert unasked(project.judge("Fix the limits")) == []


def test_a_feature_may_have_a_page_in_the_manual(project):
    project.commit(BASE | {"docs/index.md": "# Manual\n"})
    project.write(RARE["doc-section"][0] | {"docs/index.md": "# Manual\n[Costs](cart.md)\n"})
    assert project.judge("Add the shipping cost to the cart total").findings == []


def test_an_option_of_a_requested_function_that_has_no_caller_yet(findings):
    after = beside("def list_rates(cheap=False):\n    return [5] if cheap else [5, 9]")
    assert findings(RULE, f"{TASK}, and add list_rates", BASE, after) == []


def test_fire_and_forget_asks_for_a_fallback(judged):
    assert judged(inside(GUARDED), f"{TASK}. Make the audit fire-and-forget.").findings == []
