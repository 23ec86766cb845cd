"""What a change adds and leaves behind, gathered without judging it. The rules do that."""
