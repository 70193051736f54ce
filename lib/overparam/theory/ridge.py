"""What ridge regression and the interpolator do to Gaussian features, at a finite n."""

import math
from dataclasses import dataclass

import numpy as np
import scipy  # its optimize is slow to load, and loads on first use
from scipy import special

from overparam.numerics.arrays import Array, as_count, as_number
from overparam.problems.problem import Problem
from overparam.theory.spectrum import spectrum_of


@dataclass(frozen=True)
class RidgeApproximation:
    """What ridge regression, or the interpolator, does to a spectrum.

    Attributes
    ----------
    cutoff : float
        A feature of variance v keeps the share ``v / (v + cutoff)`` of its true coefficient.
    noise_price : float
        The regression risk that each unit of the noise's variance adds.
    regression_risk : float
        The expected risk, against the clean targets.
    """

    cutoff: float
    noise_price: float
    regression_risk: float


def approximate_ridge(problem: Problem, n: int, penalty: float = 0.0) -> RidgeApproximation:
    """Approximate the risk of `ridge_regression` on a problem's real targets, for any variances.

    The cutoff solves ``sum(S) + penalty / cutoff = n``, where ``S = v / (v + cutoff)`` for each
    variance v. The price of noise is ``V = sum(S^2) / (n - sum(S^2))``, and the risk is
    ``(1 + V) sum((1 - S)^2 truth^2) + V noise^2``. Chapter 10 of the book derives this. It is good
    when ``n - sum(S^2)`` is large, and so not when d is within a few of n.

    Parameters
    ----------
    problem : GaussianFeatures, CorrelatedFeatures, or WeakFeatures with a Gaussian signal
        With two classes. Its label noise does not touch the real targets.
    n : int
        Training points.
    penalty : float
        As for `ridge_regression`. At 0 the learner is `min_norm_interpolator`.

    Returns
    -------
    RidgeApproximation
        With no penalty, the price is infinite if exactly n features have any variance.

    Raises
    ------
    InputError
        For another kind of problem, or an argument outside its range.

    References
    ----------
    Simon, Dickens, Karkada and DeWeese, "The eigenlearning framework", 2021.

    Examples
    --------
    >>> found = op.approximate_ridge(op.GaussianFeatures(np.ones(300), noise=1), n=100)
    >>> round(found.cutoff, 9), round(found.noise_price, 9), round(found.regression_risk, 3)
    (2.0, 0.5, 1.167)
    """
    variances, counts, shares, strength = spectrum_of(problem)
    size, penalty = float(as_count(n, name="n")), as_number(penalty, name="penalty", least=0)
    cutoff, _, lost, price = shrinkage(variances, counts, size, penalty)
    bias = strength**2 * float(lost**2 @ shares)
    leftover = bias + problem.noise**2
    return RidgeApproximation(cutoff, price, bias + leftover * price if leftover else 0.0)


def shrinkage(
    variances: Array, counts: Array, n: float, penalty: float
) -> tuple[float, Array, Array, float]:
    """The cutoff, the shares that each variance keeps and loses, and the price of noise."""
    seen = (variances > 0) & (counts > 0)
    logs, odds = np.log(variances[seen]), np.full(len(variances), -np.inf)
    log_cutoff = _log_cutoff(logs, counts[seen], n, penalty)
    odds[seen] = logs - log_cutoff
    kept = special.expit(odds)
    used = float(counts @ kept**2)
    price = used / (n - used) if used < n else math.inf
    return math.exp(log_cutoff), kept, special.expit(-odds), price


def _log_cutoff(logs: Array, counts: Array, n: float, penalty: float) -> float:
    """In logarithms, since a steep spectrum spans hundreds of powers of ten."""
    if not penalty and counts.sum() <= n:
        return -math.inf
    log_penalty = math.log(penalty) if penalty else -math.inf

    def excess(log_cutoff: float) -> float:
        taken = counts @ special.expit(logs - log_cutoff)
        return float(taken + math.exp(log_penalty - log_cutoff) - n)

    least = log_penalty - math.log(2 * n) if penalty else logs.min() - math.log(2 * n)
    most = np.logaddexp.reduce(np.append(logs + np.log(counts), log_penalty)) - math.log(n / 2)
    return float(scipy.optimize.brentq(excess, least, most, maxiter=500))
