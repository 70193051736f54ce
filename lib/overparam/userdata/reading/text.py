"""A user's text: how it is compared, and how messages show it."""

import unicodedata
from collections.abc import Sequence
from contextvars import ContextVar

ON_COMMAND_LINE = ContextVar("on_command_line", default=False)


def flag(name: str) -> str:
    """An option as this user would write it."""
    if ON_COMMAND_LINE.get():
        return "--no-header" if name == "header" else f"--{name.replace('_', '-')}"
    return {"header": "header=False", "transpose": "transpose=True"}.get(name, f"{name}=...")


def spelt(cell: object) -> str:
    """A label or a name as it would stand in a text file."""
    text = cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell).strip()
    return text.removesuffix(".0") if isinstance(cell, float) else text


def key(text: object) -> str:
    """Text without what a person would not count as a difference."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).casefold()


def quoted(value: object) -> str:
    """A user's text for a message: short, and with control characters spelt out."""
    text = str(value).strip()
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(values: Sequence[object], most: int = 8) -> str:
    names = [quoted(value) for value in values[:most]]
    return ", ".join(names) + (f" and {len(values) - most:,} more" if len(values) > most else "")
