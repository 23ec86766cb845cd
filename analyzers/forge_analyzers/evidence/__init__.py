"""What was run, on which tree, and what that proves."""
