"""Which tests an edit may break, and which of them most likely."""
