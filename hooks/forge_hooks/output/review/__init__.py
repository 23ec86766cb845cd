"""A review for a terminal, for a pull request, and as a page."""
