"""The memory limit against which a size is refused before any work starts."""

import os
from decimal import Decimal

from overparam.errors import InputError

LIMIT_VARIABLE = "OVERPARAM_MEMORY_GB"
DEFAULT_LIMIT_GB = 4
FLOATS_A_ROW = 100  # what one row of results costs while a sweep gathers and plots it


def require_memory(floats: int, what: str) -> None:
    """Refuse work that holds more than the limit, counted in 8-byte floats, in one process."""
    text = os.environ.get(LIMIT_VARIABLE, DEFAULT_LIMIT_GB)
    try:
        limit = float(text)
    except ValueError:
        raise InputError(f"{LIMIT_VARIABLE} must be a number of GB, but is {text!r}.") from None
    if 8 * floats > limit * 1e9:
        needed = Decimal(8 * floats) / 10**9  # a mistyped size can overflow a float
        size = f"about {needed:.3g} GB" if needed < 1000 else f"about {needed / 1000:,.0f} TB"
        size = size if needed < 10**9 else "over a million TB"
        raise InputError(
            f"{what} would need {size} of memory, and the limit is {limit:g} GB a "
            f"process. Choose smaller sizes, or raise the limit with {LIMIT_VARIABLE}."
        )
