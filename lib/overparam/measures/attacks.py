"""Attacks on a classifier of [-1, 1] that look at chosen points, where `signs` looks at all."""

import numpy as np
from numpy.typing import ArrayLike

from overparam.errors import InputError
from overparam.measures.signs import SignPattern, sign_pattern
from overparam.models.expansions import FourierSeries
from overparam.models.inputs import as_unit_inputs, midpoints, sign
from overparam.numerics.arrays import Array, as_number


def grid_attack(pattern: SignPattern, epsilon: float, points: int) -> float:
    """Estimate the adversarial risk against ``sign(x)``, with inputs and attacks on a grid.

    Parameters
    ----------
    pattern : SignPattern
        The classifier.
    epsilon : float
        An attack moves an input by less than this.
    points : int
        The grid is ``midpoints(points)``.

    Returns
    -------
    float
        The share of the grid that can be fooled. It misses errors between grid points.

    Raises
    ------
    InputError
        For an argument outside its range.

    Examples
    --------
    >>> op.grid_attack(op.SignPattern([0], first_sign=-1), epsilon=0.25, points=16)
    0.125
    """
    x, epsilon = midpoints(points), as_number(epsilon, name="epsilon", least=0)
    steps = max(int(np.ceil(min(epsilon, 4) * points / 2 - 1e-9)) - 1, 0)  # strictly below epsilon
    index = np.arange(points)
    first, last = np.maximum(index - steps, 0), np.minimum(index + steps + 1, points)
    votes = np.append(0, np.cumsum(pattern.labels(x)))
    return float(np.mean(votes[last] - votes[first] != sign(x) * (last - first)))


def misclassified_troughs(f: FourierSeries, x: ArrayLike) -> Array:
    """Find the dips beside training points in which a score has the wrong sign.

    From each input, walk in each direction to the first local minimum of ``sign(x) f``.

    Parameters
    ----------
    f : FourierSeries
        The score.
    x : array of shape (n,)
        The training inputs, in [-1, 1].

    Returns
    -------
    ndarray
        Those minima at which `f` is misclassified, in increasing order.

    Raises
    ------
    InputError
        For another kind of function, or an input outside [-1, 1].

    Examples
    --------
    >>> f = op.FourierSeries([0, 1, 0, 0, 0, 2])
    >>> op.misclassified_troughs(f, [0.2]).round(3).tolist()
    [0.5]
    """
    if not isinstance(f, FourierSeries):
        raise InputError(f"f must be a FourierSeries, not {type(f).__name__}.")
    x, turning, found = as_unit_inputs(x), sign_pattern(f.derivative()), []
    for label in (-1, 1):
        # Where the slope of label * f turns positive.
        minima = turning.roots[int(turning.first_sign == label) :: 2]
        right = np.searchsorted(minima, x[sign(x) == label])
        sides = np.append(right - 1, right)
        found.append(minima[sides[(sides >= 0) & (sides < len(minima))]])
    troughs = np.unique(np.concatenate(found))
    return troughs[sign(f(troughs)) != sign(troughs)] if len(troughs) else troughs
