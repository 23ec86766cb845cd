"""From an edit to the code that it can break."""
