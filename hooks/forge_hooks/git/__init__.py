"""Git hooks, and their installer."""
