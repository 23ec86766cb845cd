"""The open task: what was asked, and what the working tree held when it was."""
