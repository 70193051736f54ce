"""What all fits share: their two forms, their certificate, and the choice among candidates."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from overparam.errors import InputError
from overparam.numerics.arrays import Array, as_matrix

CERTIFIED = 1e-7  # no answer with a larger KKT residual or duality gap is returned
SHARP = 1e-10  # below this, no further candidate is tried
TIE = 1e-9  # a margin this close to 1 is on the margin


@dataclass(frozen=True, eq=False)
class Fit:
    intercept: Any
    certificate: float
    solver: str

    def __post_init__(self) -> None:
        """No array may change after its certificate was computed."""
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def _scores(self, rows: ArrayLike, weights: Array, name: str) -> Array:
        matrix = as_matrix(rows, name=name)
        if matrix.shape[1] != len(weights):
            raise InputError(f"{name} has {matrix.shape[1]} columns, and the fit {len(weights)}.")
        return np.asarray(matrix @ weights + self.intercept)


@dataclass(frozen=True, eq=False)
class LinearFit(Fit):
    """What every fit to features has: ``f(x) = x @ weights + intercept``.

    Attributes
    ----------
    weights : ndarray of shape (d,), or (d, k) for k classes or columns of targets
        One for each feature.
    intercept : float, or ndarray of shape (k,)
        0 if none was fitted.
    certificate : float
        How far the fit is from its optimality conditions, relatively. It is 0 when exact.
    solver : str
        The name of the route that answered.
    """

    weights: Array

    def scores(self, X: ArrayLike) -> Array:
        """Evaluate the model at new points.

        Parameters
        ----------
        X : array of shape (m, d)
            A row of features for each new point.

        Returns
        -------
        ndarray of shape (m,), or (m, k)
            The scores. For two classes, their signs are the predicted labels.
        """
        return self._scores(X, self.weights, "X")


@dataclass(frozen=True, eq=False)
class KernelFit(Fit):
    """What every fit to a Gram matrix has: ``f(x) = sum_i coefficients_i k(x, x_i) + intercept``.

    Attributes
    ----------
    coefficients : ndarray of shape (n,)
        One for each training point.
    intercept, certificate : float
        As in `LinearFit`. The certificate is computed from the Gram matrix as it was given.
    solver : str
        As in `LinearFit`.
    pointwise_margins : ndarray of shape (n,)
        ``y_i f(x_i)``.
    """

    coefficients: Array
    pointwise_margins: Array

    def scores(self, K: ArrayLike) -> Array:
        """Evaluate the classifier at new points.

        Parameters
        ----------
        K : array of shape (m, n)
            The kernel between each new point and each training point.

        Returns
        -------
        ndarray of shape (m,)
            The scores, whose signs are the predicted labels.
        """
        return self._scores(K, self.coefficients, "K")


class _Checked(Protocol):
    @property
    def certificate(self) -> float: ...


Candidate = TypeVar("Candidate", bound=_Checked)


def best_certified(candidates: Iterable[Candidate]) -> Candidate | None:
    """The first candidate that is sharp, or else the best one that is certified."""
    certified = []
    for candidate in candidates:
        if candidate.certificate <= SHARP:
            return candidate
        if candidate.certificate <= CERTIFIED:
            certified.append(candidate)
    return min(certified, key=lambda each: each.certificate, default=None)
