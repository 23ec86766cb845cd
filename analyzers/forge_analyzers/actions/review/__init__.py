"""One report of a change: its scope, its evidence, and a seal over both."""
