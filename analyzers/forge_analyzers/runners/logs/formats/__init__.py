"""One module for each kind of XML report."""
