"""The second reviewer: a model of the user's own, which reads the task and the change."""
