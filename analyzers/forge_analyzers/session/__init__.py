"""The work in progress: a conversation's events, its task and its change."""
