"""The minimum-norm interpolator on Fourier features of a regular grid, in closed form."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from overparam.errors import InputError
from overparam.learners.solvers.least_squares import INTERPOLATES
from overparam.models.expansions import FourierSeries
from overparam.models.weights import Bilevel, as_variances
from overparam.numerics.arrays import as_vector
from overparam.numerics.memory import require_memory


def fourier_interpolator(variances: ArrayLike | Bilevel, targets: ArrayLike) -> FourierSeries:
    """Interpolate values at the `midpoints` with Fourier features, in O(d + n log n) steps.

    On a regular grid, two waves are either orthogonal or equal up to a factor, and are then called
    aliases. So the interpolator gives wave k the coefficient ``v_k (phi_k . targets) / T_k``, where
    ``v_k`` is its variance and ``T_k`` sums ``v_j |phi_j|^2`` over its aliases, itself included.
    This is the function that `min_norm_interpolator` finds on `FourierFeatures`.

    Parameters
    ----------
    variances : array of shape (d,), or Bilevel
        The variance of each of the `fourier_features`.
    targets : array of shape (n,)
        Real values or labels, at ``midpoints(n)``.

    Returns
    -------
    FourierSeries
        The score, with its coefficients on the unscaled features.

    Raises
    ------
    InputError
        For NaN, a negative variance or a size past the memory limit, or if the targets need a wave
        that has no variance.

    Examples
    --------
    >>> f = op.fourier_interpolator(np.ones(1_000_000), [-1, -1, 1, 1])
    >>> f([-0.75, -0.25, 0.25, 0.75]).round(6).tolist()
    [-1.0, -1.0, 1.0, 1.0]
    """
    targets, weights = as_vector(targets, name="targets"), as_variances(variances)
    n, d = len(targets), len(weights)
    require_memory(5 * d + 50 * n, f"The interpolator of {d:,} Fourier features")
    weights /= weights.max() or 1
    weights[0] /= 2  # the constant is sqrt2 cos(0), at half its variance

    # On the grid the features repeat after 4n, so one period describes them all.
    places = np.arange(4 * n)
    frequencies, cosine = (places + 1) // 2, places % 2 == 0
    lowest = np.minimum(frequencies % n, -frequencies % n)
    families = 2 * lowest + cosine
    # At the frequencies 0 and n / 2, one of the two waves vanishes and the other doubles.
    single = (lowest == 0) | (2 * lowest == n)
    squares = n * np.where(single, 2.0 * (cosine == (lowest == 0)), 1.0)
    shifts = np.exp(1j * np.pi * (frequencies * (n - 1) % (2 * n)) / n)
    sums = np.sqrt(2) * shifts * fft.fft(targets)[frequencies % n]
    products = np.where(cosine, sums.real, -sums.imag)

    periods = np.pad(weights, (0, -d % (4 * n))).reshape(-1, 4 * n)
    totals = np.bincount(families, squares * periods.sum(axis=0))[families]
    unmet = (totals == 0) & (np.abs(products) > INTERPOLATES * n * np.abs(targets).max())
    if unmet.any():
        first = unmet.argmax()
        raise InputError(
            f"These targets need a {'cosine' if cosine[first] else 'sine'} of frequency "
            f"{lowest[first]}, or an alias of it, and none has any variance. Add features."
        )
    periods /= np.where(totals > 0, totals, np.inf)
    periods *= products
    periods[0, 0] *= np.sqrt(2)
    return FourierSeries(periods.ravel()[:d])
