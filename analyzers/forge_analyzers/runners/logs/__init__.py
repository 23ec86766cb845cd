"""From what a run printed to its tests, failures and signature."""
