"""The number of features from which a large sample can be separated."""

import math

import scipy  # its optimize is slow to load, and loads on first use

from overparam.problems.problem import Problem
from overparam.theory.shortfalls import LabelLaw
from overparam.theory.spectrum import spectrum_of


def separability_threshold(problem: Problem) -> float:
    """Compute the ratio d / n above which a large sample is separable through the origin.

    It is the least value over s of ``E max(0, h - s u)^2``, where u is a training label times its
    clean target at unit variance, and h is an independent standard normal number. Only the law of
    the labels matters, and not the variances. Here d counts the directions that have any variance.

    Parameters
    ----------
    problem : GaussianFeatures, CorrelatedFeatures, or WeakFeatures with a Gaussian signal
        With two classes, and any `link` and `label_noise`.

    Returns
    -------
    float
        From 0 for clean labels to 1/2 for random ones.

    Raises
    ------
    InputError
        For another kind of problem.

    References
    ----------
    Candes and Sur, "The phase transition for the existence of the maximum likelihood estimate in
    high-dimensional logistic regression", 2020.

    Examples
    --------
    >>> round(op.separability_threshold(op.GaussianFeatures([1, 1], label_noise=0.1)), 3)
    0.334
    """
    spectrum = spectrum_of(problem)
    law = LabelLaw(problem.link, problem.label_noise, spectrum.strength)
    return threshold(law, spectrum.seen())


def threshold(law: LabelLaw, seen: float) -> float:
    """If the features hold only the share `seen` of the target, the rest acts as noise."""
    if law.link == "sign" and law.label_noise in (0, 1) and seen == 1:
        return 0.0

    def mean_square(tilt: float) -> float:
        s = math.sinh(tilt)
        return law.shortfalls(s * math.sqrt(seen), math.sqrt(1 + s**2 * (1 - seen)), 0.0).square

    return float(scipy.optimize.minimize_scalar(mean_square, bounds=(-25, 25)).fun)
