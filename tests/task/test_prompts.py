import pytest

from forge_analyzers.session.prompts import accepts, meaning_of, request_in

TASK = "Fix the rounding of fees in checkout"


@pytest.mark.parametrize(
    ("prompt", "with_task", "without"),
    [
        ("yes, go ahead", "none", "none"),
        ("Sounds good, please continue!", "none", "none"),
        ("2", "none", "none"),
        ("why does the mailer retry three times?", "none", "none"),
        ("Can you explain the parser?", "none", "none"),
        ("commit and push", "none", "none"),
        ("How are fees worked out?", "none", "none"),
        ("why is the header overlapping on phones?", "more", "new"),
        ("is there a way to export the basket as CSV?", "more", "new"),
        ("Where do we log in? I want a link to it in the footer.", "more", "new"),
        ("SHOP-482", "new", "new"),
        ("sidebar", "more", "new"),
        ("also update the changelog", "more", "new"),
        ("No, use Decimal instead", "more", "new"),
        ("make it round half up", "more", "new"),
        ("the fees are still off by a cent", "more", "new"),
        ("Add a test for rounding fees", "more", "new"),
        ("Add a changelog entry", "more", "new"),
        ("Use Decimal rather than float", "more", "new"),
        ("Make sure negative amounts raise ValueError", "more", "new"),
        ("Add a CSV exporter with tests", "new", "new"),
        ("Add a dark mode to the settings page", "new", "new"),
        ("Thanks! Now rename Mailer to Postman", "new", "new"),
        ("Could you add retries to the uploader?", "new", "new"),
        ("Why is login slow? Please speed up the session lookup.", "new", "new"),
        ("New task: round the fees in invoices", "new", "new"),
    ],
)
def test_what_a_prompt_means(prompt, with_task, without):
    assert (meaning_of(prompt, TASK), meaning_of(prompt, None)) == (with_task, without)


@pytest.mark.parametrize(
    ("prompt", "request_"),
    [
        ("/compact keep the plan", ""),
        ("/shop:feature a dark mode", "a dark mode"),
        ("/fix-issue 12", "fix issue 12"),
        ("/src/fees.py is broken", "/src/fees.py is broken"),
        ("<ide_opened_file>a.py</ide_opened_file>\nRound the fee", "Round the fee"),
    ],
)
def test_the_persons_own_words(prompt, request_):
    assert request_in(prompt) == request_


@pytest.mark.parametrize(
    "prompt",
    [
        "go ahead",
        "OK",
        "2",
        "Yes, but keep the old name",
        "fix issues 6 and 7",
        "Implement the plan.",
    ],
)
def test_these_take_up_a_proposal(prompt):
    assert accepts(prompt)


@pytest.mark.parametrize(
    "prompt",
    ["thanks", "no", "ok, commit and push", "SHOP-482", "Add a CSV export", "see the PR review"],
)
def test_these_do_not(prompt):
    assert not accepts(prompt)
