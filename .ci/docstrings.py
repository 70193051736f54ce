"""Checks each entry of the library reference with numpydoc's validator."""

import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

from numpydoc.validate import get_doc_object, validate

REFERENCE = Path(__file__).parents[1] / "book" / "guide" / "api.md"
# We start on the line of the quotes, and ask for neither a long description nor a See Also.
WAIVED = {"GL01", "ES01", "SA01"}


def faults(name: str, *, member: bool) -> Iterator[str]:
    found = resolve_name(name)
    sections, waived = get_doc_object(found), set(WAIVED)
    if inspect.isfunction(found) and not member:
        if not sections["Raises"]:
            yield "no Raises section"
    elif not sections["Parameters"] or member or issubclass(found, Exception):
        waived.add("EX01")  # its example stands with the function or the class that gives it
    if sections["Attributes"] and not sections["Parameters"]:
        waived.add("PR01")  # a record of results lists its fields as attributes
    yield from (f"{code} {text}" for code, text in validate(name)["errors"] if code not in waived)


def entries() -> Iterator[tuple[str, bool]]:
    pattern = r":: (overparam\S+)(?:\n +:members:(.*))?"
    for name, listed in re.findall(pattern, REFERENCE.read_text(encoding="utf-8")):
        yield name, False
        for member in re.findall(r"\w+", listed):
            yield f"{name}.{member}", True


report = [f"{name}: {each}" for name, member in entries() for each in faults(name, member=member)]
sys.exit("\n".join(report) or None)
