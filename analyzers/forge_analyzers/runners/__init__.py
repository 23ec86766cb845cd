"""What forge knows of test runners and checkers: their command lines and their logs."""
