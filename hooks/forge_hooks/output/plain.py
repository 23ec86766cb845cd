"""Records as JSON values."""

from collections.abc import Mapping


def plain(value: object) -> object:
    """A named tuple becomes an object, where `json` alone would make it a list."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value
