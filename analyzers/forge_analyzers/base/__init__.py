"""What every other package needs: errors, text, the store, configuration and redaction."""
