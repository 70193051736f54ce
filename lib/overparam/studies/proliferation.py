"""The chance that every training point is a support vector, for isotropic features."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy import special

from overparam.errors import InputError, NotSeparableError
from overparam.learners.hard_margin import hard_margin_svm_gram
from overparam.models.arrays import Array, as_choice, as_count
from overparam.models.ensembles import ENTRIES, Distribution
from overparam.models.factors import cholesky, cholesky_solve
from overparam.models.memory import require_memory
from overparam.studies.sweep import Row, sweep

_BLOCK = 4096  # columns drawn at a time
_MOST_ENTRIES = 10**10  # to draw for one trial, which takes minutes


@dataclass(frozen=True)
class Estimate:
    """A mean over trials, and its standard error."""

    mean: float
    stderr: float


def all_support_probability(
    n: int, d: int, *, trials: int, seed: int, distribution: Distribution = "gaussian"
) -> Estimate:
    """The chance that all `n` points are support vectors, for `d` independent features.

    The labels are fixed and balanced, and there is no intercept. A Gaussian trial is sampled
    exactly in O(n); the other distributions draw their features.

    Parameters
    ----------
    n, d, trials, seed : int
    distribution : {"gaussian", "uniform", "rademacher", "laplace"}

    Examples
    --------
    >>> round(all_support_probability(40, 300, trials=2000, seed=0).mean, 1)
    0.8
    """
    outcomes = all_support_trials(n, [d], trials=trials, seed=seed, distribution=distribution)
    mean = float(outcomes["all_support"].mean())
    return Estimate(mean, math.sqrt(mean * (1 - mean) / trials))


def all_support_trials(
    n: int, sizes: Sequence[int], *, trials: int, seed: int, distribution: Distribution
) -> pd.DataFrame:
    """A row for each trial and each d in `sizes`. The sizes of one trial share its draw."""
    n, sizes = as_count(n, name="n"), sorted({as_count(d, name="d") for d in sizes})
    distribution = as_choice(distribution, name="distribution", choices=ENTRIES)
    require_memory(floats_needed(n, distribution), f"A trial at n = {n:,}")
    require_drawable(n, sizes[-1], distribution)

    def trial(rng: Generator) -> Iterator[Row]:
        gaussian = distribution == "gaussian"
        outcomes = _by_law(rng, n, sizes) if gaussian else by_features(rng, n, sizes, distribution)
        return ({"d": d, "all_support": each} for d, each in zip(sizes, outcomes, strict=True))

    return sweep(trial, name=f"{distribution} features, n = {n}", trials=trials, seed=seed)


def by_features(
    rng: Generator, n: int, sizes: Sequence[int], distribution: Distribution
) -> Iterator[bool]:
    K, y, drawn = np.zeros((n, n)), np.resize([1.0, -1.0], n), 0
    for d in sizes:
        while drawn < d:
            columns = ENTRIES[distribution](rng, (min(_BLOCK, d - drawn), n))
            K += columns.T @ columns
            drawn += len(columns)
        yield _all_support(K, y)


def student_approximation(n: ArrayLike, d: ArrayLike) -> Array:
    """The exact Gaussian chance for one point, to the power n as if they were independent."""
    n, d = np.asarray(n, dtype=float), np.asarray(d, dtype=float)
    freedom = np.maximum(d - n + 2, 1)
    miss = special.stdtr(freedom, -np.sqrt(freedom / (n - 1)))
    return np.where(d < n, 0, np.exp(n * np.log1p(-miss)))


def floats_needed(n: int, distribution: Distribution) -> int:
    return 2 * n if distribution == "gaussian" else 6 * n * n + 2 * _BLOCK * n


def require_drawable(n: int, d: int, distribution: Distribution) -> None:
    if d > 10**100 or (distribution != "gaussian" and n * d > _MOST_ENTRIES):
        raise InputError(
            f"d is too large. The limit is 1e100 for Gaussian features, and {_MOST_ENTRIES:.0e} "
            "entries a trial for others, which must be drawn."
        )


def _by_law(rng: Generator, n: int, sizes: Sequence[int]) -> Iterator[bool]:
    """For a Wishart K, ``y * K^-1 y`` is proportional to ``chi / sqrt(n) + z - mean(z)``."""
    z = rng.standard_normal(n)
    needed = n * (z.sum() / n - z.min()) ** 2
    return (d >= n and rng.chisquare(float(d - n + 2)) >= needed for d in sizes)


def _all_support(K: Array, y: Array) -> bool:
    factor = cholesky(K)
    if factor is not None and factor.diagonal().min() ** 2 > 1e-6 * K.diagonal().max():
        dual = y * cholesky_solve(factor, y)
        return bool(dual.min() >= -1e-9 * dual.max())  # discrete features can tie
    try:
        return bool(hard_margin_svm_gram(K, y).support.all())
    except NotSeparableError:
        return False
