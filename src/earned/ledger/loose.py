"""Reading JSON or YAML that someone else wrote, in which any value may have any type."""

from typing import Any


def text_of(value: object) -> str:
    """A string, trimmed. Anything else is empty, and so is YAML's null."""
    return value.strip() if isinstance(value, str) and value not in ("null", "~") else ""


def items_of(value: object) -> list[Any]:
    """A list, where one item may stand for a list of one."""
    if isinstance(value, list):
        return value
    return [value] if isinstance(value, dict) or text_of(value) else []


def fields_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
