"""What forge knows of source code: syntax, languages, frameworks and paths."""
