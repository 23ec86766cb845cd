"""What every file of the repository defines and mentions, kept in a cache."""
