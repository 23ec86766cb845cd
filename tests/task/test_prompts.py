import pytest

from forge_analyzers.task.tracking.prompts import meaning_of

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
        ("/compact", "none", "none"),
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
