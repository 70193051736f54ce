"""Kernels."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from overparam.errors import InputError
from overparam.models.arrays import Array, as_choice, as_count, as_number
from overparam.models.memory import require_memory

KERNELS = ("linear", "poly", "rbf")
_ROWS_FOR_A_MEDIAN = 1000


@dataclass(frozen=True)
class Kernel:
    """``x . z``, ``(gamma x . z + coef0) ** degree`` or ``exp(-gamma |x - z|^2)``."""

    name: str = "linear"
    gamma: float | None = None
    degree: int = 3
    coef0: float = 1.0

    def __post_init__(self) -> None:
        as_choice(self.name, name="kernel", choices=KERNELS)
        as_count(self.degree, name="degree")
        as_number(self.coef0, name="coef0", least=0)  # a negative one gives no Gram matrix
        if self.gamma is not None:
            as_number(self.gamma, name="gamma", least=0, strict=True)

    def scaled_to(self, X: Array) -> Self:
        """With `gamma`, if unset, as 1 over the median squared distance (RBF) or length."""
        if self.gamma is not None or self.name == "linear":
            return self
        rows = X[:: -(-len(X) // _ROWS_FOR_A_MEDIAN)]
        squares = _squared_distances(rows, rows if self.name == "rbf" else 0 * rows[:1])
        return replace(
            self, gamma=1 / float(np.median(squares[squares > 0])) if squares.any() else 1.0
        )

    def most_directions(self, X: Array) -> int:
        """The rank that the Gram matrix of `X` has in exact arithmetic (RBF), or a bound on it."""
        rows, d = len(np.unique(X, axis=0)), X.shape[1]
        if self.name == "poly":
            return min(rows, math.comb(d + self.degree - (self.coef0 == 0), self.degree))
        return rows if self.name == "rbf" else min(rows, d)

    def remedy(self, X: Array) -> str:
        """What to do where rounding has made the rows of `X` look dependent."""
        if self.name == "rbf" and len(np.unique(X, axis=0)) > 1:
            return "Exact arithmetic would tell distinct rows apart. Try a larger gamma."
        return "Columns of one scale, or a lower degree, lose less." if self.name == "poly" else ""

    def __call__(self, A: Array, B: Array) -> Array:
        require_memory(3 * len(A) * len(B), f"A kernel matrix of {len(A):,} x {len(B):,}")
        if self.name == "linear":
            return A @ B.T
        gamma = self.gamma or 1.0
        if self.name == "rbf":
            return np.exp(-gamma * _squared_distances(A, B))
        with np.errstate(over="ignore"):
            K: Array = (gamma * (A @ B.T) + self.coef0) ** self.degree
        if not np.isfinite(K).all():
            raise InputError("The polynomial kernel overflows. Choose a smaller gamma or degree.")
        return K


def _squared_distances(A: Array, B: Array) -> Array:
    from scipy.spatial import distance

    squares: Array = distance.cdist(A, B, "sqeuclidean")
    return squares
