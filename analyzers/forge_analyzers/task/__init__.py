"""What was asked: a text read into requests, and the task that is open."""
