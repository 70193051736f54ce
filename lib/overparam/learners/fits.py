"""What all fits share: read-only arrays, scores, and the choice among candidate answers."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from overparam.errors import InputError
from overparam.models.arrays import Array, as_matrix

CERTIFIED = 1e-7  # no answer with a larger KKT residual or duality gap is returned
SHARP = 1e-10  # below this, no further candidate is tried
TIE = 1e-9  # a margin this close to 1 is on the margin

Candidate = TypeVar("Candidate")


class Fit(Protocol):
    def scores(self, X: ArrayLike, /) -> Array: ...


class ReadOnly:
    """A record whose arrays cannot be changed after their certificate was computed."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)


def linear_scores(rows: ArrayLike, weights: Array, intercept: float | Array, name: str) -> Array:
    matrix = as_matrix(rows, name=name)
    if matrix.shape[1] != len(weights):
        raise InputError(f"{name} has {matrix.shape[1]} columns, and the fit {len(weights)}.")
    return np.asarray(matrix @ weights + intercept)


def best_certified(
    candidates: Iterable[Candidate], error: Callable[[Candidate], float]
) -> Candidate | None:
    """The first candidate whose `error` is sharp, or else the best one that is certified."""
    certified = []
    for candidate in candidates:
        if error(candidate) <= SHARP:
            return candidate
        if error(candidate) <= CERTIFIED:
            certified.append(candidate)
    return min(certified, key=error, default=None)
