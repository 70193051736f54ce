"""Sets of disturbances, for the robust SVM."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from overparam.errors import InputError
from overparam.models.arrays import Array, as_array, as_choice, as_floats, as_number, as_vector

DUAL_NORM = {1: math.inf, 2: 2, math.inf: 1}


def as_norm(value: object) -> float:
    return as_choice(math.inf if value == "inf" else value, name="norm", choices=DUAL_NORM)


@dataclass(frozen=True)
class Ball:
    """Disturbances whose norms, summed over the training points, are at most `radius`.

    Parameters
    ----------
    radius : float
    norm : {1, 2, inf}
        The norm of a disturbance. The equivalent penalty on the weights is its dual.

    Examples
    --------
    >>> Ball(2, norm=1).furthest([3, -4]).tolist()
    [0.0, -2.0]
    """

    radius: float
    norm: float = 2

    def __post_init__(self) -> None:
        as_number(self.radius, name="radius", least=0)
        object.__setattr__(self, "norm", as_norm(self.norm))

    def furthest(self, weights: ArrayLike) -> Array:
        """The disturbance of one point that goes furthest along `weights`."""
        w = as_vector(weights, name="weights")
        if self.norm == 2:
            return np.asarray(self.radius * (w / (linalg.norm(w) or 1)))
        moved = np.arange(len(w)) == np.abs(w).argmax() if self.norm == 1 else True
        return np.where(moved, self.radius * np.sign(w), 0.0)

    def support_function(self, weights: ArrayLike) -> float:
        """The most that one point's score can change, which is the equivalent penalty."""
        return float(self.furthest(weights) @ np.asarray(weights, dtype=float))

    def require_features(self, d: int) -> None:
        """A ball fits any number of features."""


@dataclass(frozen=True, eq=False, init=False)
class Ellipsoid:
    """Disturbances ``axes @ u``, where the lengths of the ``u`` sum to at most `radius`.

    The equivalent penalty is ``radius * |axes.T @ w|``.

    Parameters
    ----------
    radius : float
    axes : array of shape (d, k) or (d,)
        Any matrix, or the diagonal of one.

    Examples
    --------
    >>> Ellipsoid(1, [2, 0]).furthest([3, -4]).tolist()
    [2.0, -0.0]
    """

    radius: float
    axes: Array

    def __init__(self, radius: float, axes: ArrayLike) -> None:
        checked = as_floats(axes, name="axes")
        checked = as_array(checked, name="axes", ndim=1 if checked.ndim == 1 else 2)
        object.__setattr__(self, "radius", as_number(radius, name="radius", least=0))
        object.__setattr__(self, "axes", checked.copy())

    def furthest(self, weights: ArrayLike) -> Array:
        """The disturbance of one point that goes furthest along `weights`."""
        w, ball = as_vector(weights, name="weights"), Ball(self.radius)
        if self.axes.ndim == 1:
            return self.axes * ball.furthest(self.axes * w)
        return self.axes @ ball.furthest(w @ self.axes)

    def support_function(self, weights: ArrayLike) -> float:
        """The most that one point's score can change, which is the equivalent penalty."""
        return float(self.furthest(weights) @ np.asarray(weights, dtype=float))

    def require_features(self, d: int) -> None:
        if len(self.axes) != d:
            raise InputError(f"The ellipsoid has {len(self.axes)} rows, but X has {d} features.")


Atom: TypeAlias = Ball | Ellipsoid


@dataclass(frozen=True)
class Box:
    """Every training point has the whole of `each`, a `Ball` or an `Ellipsoid`, to itself."""

    each: Atom

    def __post_init__(self) -> None:
        if not isinstance(self.each, Ball | Ellipsoid):
            raise InputError(f"A Box takes a Ball or an Ellipsoid, not {type(self.each).__name__}.")


def atom_of(uncertainty: object, d: int) -> Atom:
    """The set within which one point can move, checked against the number of features."""
    atom = uncertainty.each if isinstance(uncertainty, Box) else uncertainty
    if not isinstance(atom, Ball | Ellipsoid):
        raise InputError(
            f"The disturbances must be a Ball, an Ellipsoid or a Box, not {type(atom).__name__}. "
            "For a budget c, pass Ball(c)."
        )
    atom.require_features(d)
    return atom
