"""The certificate of a hard-margin SVM: its optimality (KKT) conditions."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from overparam.errors import InputError
from overparam.learners.fits import TIE
from overparam.numerics.arrays import Array, Mask, largest, smallest

_LENGTHS = (1e-140, 1e140)  # multipliers scale as 1 / length^2, and must stay representable


@dataclass(frozen=True, eq=False)
class HardMargin:
    dual: Array
    pointwise_margins: Array
    support: Mask
    margin: float
    residual: float


def kkt(
    y: Array, dual: Array, scores: Array, offset: float, intercept: bool, mismatch: float = 0.0
) -> dict[str, Any]:
    """The fields of a fit, with how far the candidate is from optimal."""
    margins, coefficients, positive = y * (scores + offset), dual * y, dual > 0
    total = float(coefficients @ y) or math.nan
    imbalance = abs(float(dual @ y)) / total if intercept else 0.0
    violations = 1 - smallest(margins), largest(margins * positive) - 1, imbalance, mismatch
    residual = math.inf if math.isnan(sum(violations) + total) else max(violations)
    return {
        "intercept": offset,
        "dual": dual,
        "coefficients": coefficients,
        "pointwise_margins": margins,
        "support": positive | (margins <= 1 + max(TIE, 10 * residual)),
        "margin": total**-0.5,
        "residual": residual,
        "certificate": residual,
    }


def without_dust(dual: Array, squares: Array, intercept: bool) -> Array:
    """A multiplier too small to move any margin is rounding error at a tie."""
    longest = largest(squares)
    effect = dual * longest if intercept else dual * np.sqrt(squares) * math.sqrt(longest)
    return dual if smallest(effect) > 1e-13 else np.where(effect > 1e-13, dual, 0.0)


def longest_square(squares: Array, rows: Array) -> float:
    """The largest of the squared row lengths, if the multipliers can be represented."""
    if not _LENGTHS[0] ** 2 <= (longest := largest(squares)) <= _LENGTHS[1] ** 2 and rows.any():
        raise InputError(
            f"The longest row must have a length between {_LENGTHS[0]:g} and {_LENGTHS[1]:g}, or "
            "the multipliers overflow. Multiply the data by a constant; the classifier is the same."
        )
    return longest
