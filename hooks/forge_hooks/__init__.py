"""Every way into forge: the command line, git hooks and coding agents."""
