"""forge's analyzers: they take values, return typed data, and never print or exit."""

__version__ = "0.2.0"
