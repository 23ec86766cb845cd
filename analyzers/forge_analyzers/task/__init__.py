"""A task's text, read into its requests, the names in it and what it forbids."""
