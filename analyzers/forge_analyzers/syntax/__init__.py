"""What tree-sitter sees in a file."""
