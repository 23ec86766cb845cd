"""Records as JSON values."""

from collections.abc import Mapping


def fields(record: tuple[object, ...]) -> dict[str, object]:
    """Of a named tuple."""
    return {name: plain(value) for name, value in record._asdict().items()}  # type: ignore[attr-defined]


def plain(value: object) -> object:
    """A named tuple becomes an object, where `json` alone would make it a list."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return fields(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value
