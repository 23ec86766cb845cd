"""Whether the same failure keeps coming back across different edits."""
