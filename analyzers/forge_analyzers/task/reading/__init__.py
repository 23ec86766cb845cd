"""A task's text, read once into what it asks for and what it rules out."""
