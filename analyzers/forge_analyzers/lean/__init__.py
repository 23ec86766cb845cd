"""How big a change is, and how much of it the task accounts for."""
