"""One module for each subcommand, imported on demand."""
