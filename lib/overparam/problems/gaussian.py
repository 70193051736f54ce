"""Independent Gaussian features with any variances."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy import linalg

from overparam.errors import InputError
from overparam.measures.risks import argmax_risk, sign_risk
from overparam.models.inputs import sign
from overparam.models.weights import Bilevel, as_variances
from overparam.numerics.arrays import Array, as_matrix, as_vector
from overparam.problems.linear import Linear
from overparam.problems.problem import Problem, Sample, one_hot


class GaussianFeatures(Problem):
    """The features ``X = Z * sqrt(variances)`` for a standard normal ``Z``, with a linear truth.

    The clean target is ``Z @ truth``, and the clean label is its sign. `risks` gives
    `regression_risk`, `classification_risk`, `survival` (the multiple of the clean target in a
    score) and `contamination` (the standard deviation of the rest of the score).

    Parameters
    ----------
    variances : array of shape (d,), or Bilevel
        The variance of each feature. A `Bilevel` is never written out, so its d may be huge.
    truth : array of shape (d,), optional
        By default the first column of ``Z`` is the target. With a `Bilevel`, it is enough to give
        the entries of the `s` favoured features.
    noise : float
        The standard deviation of normal noise on the training targets.
    label_noise : float
        The chance that a training label is replaced by another.
    classes : int
        With k > 2, the targets are the first k columns of ``Z``, and the label is the index of the
        largest. The classification risk then has no closed form, and is integrated numerically to
        about 0.003. The other measures are averaged over the classes.

    Raises
    ------
    InputError
        For a negative variance, too many classes, or a truth that is zero, of the wrong length, or
        only on features of variance 0.

    References
    ----------
    Narang, "Overparameterized classification problems", 2020, Sections 1.3 and 1.4.

    Examples
    --------
    >>> problem = op.GaussianFeatures([4, 1], label_noise=0.1)
    >>> problem.sample(5, np.random.default_rng(0)).X.shape
    (5, 2)
    >>> {name: round(value, 9) for name, value in problem.risks([0.5, 1]).items()}
    {'regression_risk': 1.0, 'classification_risk': 0.25, 'survival': 1.0, 'contamination': 1.0}
    """

    def __init__(
        self,
        variances: ArrayLike | Bilevel,
        *,
        truth: ArrayLike | None = None,
        noise: float = 0.0,
        label_noise: float = 0.0,
        classes: int = 2,
    ) -> None:
        if isinstance(variances, Bilevel):
            d, head, tail = variances.d, np.full(variances.s, variances.head), variances.tail
            lengths = {d, variances.s}
        else:
            every = as_variances(variances)
            d, tail, lengths = len(every), float(every[-1]), {len(every)}
            head = every[: len(np.trim_zeros(every - tail, "b"))] if tail else every
        super().__init__(d, noise, label_noise, classes)
        if self.classes > 2 and (truth is not None or self.classes > d):
            raise InputError(
                f"With {classes} classes the targets are the first {classes} features, so there "
                "must be that many, and no truth can be given."
            )
        vector = np.ones(1) if truth is None else as_vector(truth, name="truth")
        if truth is not None and (len(vector) not in lengths or not vector.any()):
            wanted = " or ".join(f"{length:,}" for length in sorted(lengths))
            raise InputError(f"truth must have {wanted} entries, not all 0; it has {len(vector)}.")
        vector = np.trim_zeros(vector, "b")
        # The tail is the rest: features of one variance, on which no label depends.
        size = max(len(head), len(vector), self.classes * (self.classes > 2))
        self.head, self.tail = np.append(head, np.full(size - len(head), tail)), tail
        self.truth = np.pad(vector, (0, size - len(vector)))
        deciding = self.head[: self.classes] if self.classes > 2 else self.head[self.truth != 0]
        if not deciding.any():
            raise InputError(
                "The truth lies only on features of variance 0, so the features say nothing of "
                "the labels. Give one of those a variance, or put the truth elsewhere."
            )

    def at(self, Z: ArrayLike) -> Sample:
        """Make the clean sample for a draw of your own.

        Parameters
        ----------
        Z : array of shape (n, d)
            The features at unit variance.

        Returns
        -------
        Sample
            With no noise.
        """
        Z = as_matrix(Z, name="Z")
        if Z.shape[1] != self.d:
            raise InputError(f"Z has {Z.shape[1]:,} columns, and the problem {self.d:,} features.")
        return replace(self.labelled(Z), X=Z * self.scales(self.d))

    def labelled(self, Z: Array) -> Sample:
        """The clean sample whose features are the first columns `Z`, not yet scaled."""
        if self.classes == 2:
            return _of_targets(Z, Z[:, : len(self.truth)] @ self.truth)
        return _of_targets(Z, Z[:, : self.classes].copy())

    def from_signal(self, signal: Array) -> Sample:
        """The same from the directions alone that decide the labels, at unit variance."""
        unit = linalg.norm(self.truth)
        return _of_targets(signal, unit * signal[:, 0] if self.classes == 2 else signal)

    def scales(self, count: int) -> Array:
        """The standard deviations of the first `count` features."""
        variances: Array = np.append(self.head, np.full(count - len(self.head), self.tail))
        return np.sqrt(variances)

    def risks_of(self, model: Linear) -> dict[str, float]:
        coefficients = (self.scales(len(model.weights)) * model.weights.T).T
        if self.classes > 2:
            return risks_of_classes(coefficients, model.intercept)
        size, power = len(self.truth), float(self.truth @ self.truth)
        survival = float(coefficients[:size] @ self.truth) / power
        coefficients[:size] -= survival * self.truth
        contamination, b = float(linalg.norm(coefficients)), float(model.intercept)
        return {
            "regression_risk": (1 - survival) ** 2 * power + contamination**2 + b**2,
            "classification_risk": sign_risk(survival * math.sqrt(power), contamination, b),
            "survival": survival,
            "contamination": contamination,
        }

    def _clean_sample(self, n: int, rng: Generator) -> Sample:
        # Drawn column by column, so that a larger d adds features to the same points.
        return self.at(rng.standard_normal((self.d, n)).T)


def _of_targets(X: Array, targets: Array) -> Sample:
    if targets.ndim == 1:
        return Sample(X, sign(targets), targets)
    y = targets.argmax(axis=1)
    return Sample(X, y, targets, one_hot(y, targets.shape[1]))


def risks_of_classes(coefficients: Array, intercept: Array) -> dict[str, float]:
    k = len(intercept)
    survival = coefficients.diagonal()
    strays = np.sum((coefficients - np.eye(*coefficients.shape) * survival) ** 2, axis=0)
    offsets = np.nan_to_num(intercept, neginf=0)
    return {
        "regression_risk": float(np.mean((1 - survival) ** 2 + strays + offsets**2)),
        "classification_risk": argmax_risk(coefficients[:k], coefficients[k:], intercept),
        "survival": float(survival.mean()),
        "contamination": math.sqrt(strays.mean()),
    }
