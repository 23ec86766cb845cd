"""From the tests that an edit reaches to their order, and the reason for each."""
