"""The proof that a learner may use a sampler that never builds the features.

A reduced sample can be too small or too lopsided to show anything. So the declaration is first
tried on small explicit samples, and then each fit is checked as far as it can be.
"""

import inspect
import warnings
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import linalg

from overparam.errors import InputError, RunError
from overparam.learners.interpolator import min_norm_interpolator
from overparam.models.uncertainty import Ball
from overparam.numerics.arrays import Array
from overparam.problems.flat_tail import FlatTailed
from overparam.problems.gaussian import GaussianFeatures
from overparam.problems.linear import Linear, as_linear, in_features
from overparam.problems.probing import PROBES
from overparam.problems.problem import Problem, Sample
from overparam.problems.reduced import Reduced, Sampler
from overparam.studies.training import Train

_ROWS = 40
_STRAY = 1e-4  # the share of a fit that may lie outside a span; an iterative solver leaves some
_DRIFT = 0.02  # the share by which a fit may move if an iterative solver stops a step sooner
_ROUNDING = 1e-9

_NOT_BLIND = 'so it is not blind to a rotation of the features. It needs sampler="features".'
_NO_INTERPOLATOR = (
    "It does not interpolate the labels or the targets through the origin with the shortest "
    'weights, as sampler="interpolation" requires. Try sampler="gram".'
)


class _BeliedError(InputError):
    """The learner is not what the sampler declares."""


def reduced(label: Hashable, problem: Any, sampler: Sampler) -> Reduced:
    """The stand-in for `problem`, if it is exact."""
    turned = problem.rotated() if isinstance(problem, Problem) else None
    if not isinstance(turned, FlatTailed):
        cause = "has no flat Gaussian tail"
    elif changed := _overridden(problem):
        cause = f"overrides {changed[0]}, which sampler={sampler!r} would ignore"
    elif turned.attack and not (isinstance(turned.attack, Ball) and turned.attack.norm == 2):
        cause = "has an attack that is no Euclidean Ball, and so depends on the features' axes"
    else:
        return Reduced(turned, interpolating=sampler == "interpolation")
    raise InputError(f'The problem {label!r} {cause}. Use sampler="features".')


def _overridden(problem: Problem) -> list[str]:
    ours = next(each for each in type(problem).__mro__ if each.__module__.startswith("overparam."))
    return [
        name
        for name, method in inspect.getmembers(ours, inspect.isfunction)
        if not name.startswith("__") and inspect.getattr_static(problem, name) is not method
    ]


def try_out(laws: Mapping[Hashable, Reduced], learners: Mapping[Hashable, Train], n: int) -> None:
    """Try each learner at each problem's variance for a feature, and at its variance for a row."""
    tried = set()
    for label, law in laws.items():
        problem = law.problem
        total = problem.head.sum() + problem.tail * (problem.d - len(problem.head))
        for variance in (total / problem.d, total / (3 * _ROWS)):
            if (kind := (round(np.log10(variance)), problem.classes)) in tried:
                continue
            tried.add(kind)
            for name, train in learners.items():
                try:
                    _try_at_some_size(train, law, variance, n)
                except Exception as error:
                    crash = f'{error!r}. Unless that is a bug, it needs sampler="features".'
                    cause = error if isinstance(error, _BeliedError) else crash
                    raise RunError(
                        f"The learner {name!r} failed on a small sample like those of the problem "
                        f"{label!r}, on which the sampler's declaration is tried. {cause}"
                    ) from error


def risks(law: Reduced, fit: Any, sample: Sample) -> dict[str, float]:
    """The risks of a fit on a reduced sample, if it bears out the declaration."""
    model = _linear(fit, sample, law.problem.classes)
    _require_row_space(sample.X, model.weights, len(law.problem.head))
    fitted = sample.X @ model.weights
    if law.interpolating and (
        model.intercept.any() or not any(_close(fitted, each) for each in _observed(sample))
    ):
        raise _BeliedError(_NO_INTERPOLATOR)
    return law.problem.risks_of(model)


def _try_at_some_size(train: Train, law: Reduced, variance: float, n: int) -> None:
    try:
        _try(train, law, variance, _ROWS)
    except _BeliedError:
        raise
    except Exception:
        if law.interpolating:
            raise
        _try(train, law, variance, n)  # a learner may need the number of rows that it will get


def _try(train: Train, law: Reduced, variance: float, n: int) -> None:
    rng, classes = np.random.default_rng(0), law.problem.classes
    d = 3 * max(n, _ROWS, classes)
    variances = np.where(np.arange(d) < classes, 10 * variance, variance)
    sample = GaussianFeatures(variances, noise=0.5, classes=classes).sample(n, rng)

    def fit(X: Array) -> Linear:
        seen = replace(sample, X=X)
        with warnings.catch_warnings(action="ignore"):
            return _linear(train(seen, 0), seen, classes)

    model = fit(sample.X)
    _require_row_space(sample.X, model.weights, 0)
    if law.interpolating:
        exact = (min_norm_interpolator(sample.X, each).weights for each in _observed(sample))
        if model.intercept.any() or not any(_close(model.weights, each) for each in exact):
            raise _BeliedError(_NO_INTERPOLATOR)

    def scores(X: Array) -> Array:
        other = fit(X)
        _require_row_space(X, other.weights, 0)
        return np.nan_to_num(X @ other.weights + other.intercept, neginf=0)

    # Within the span of the rows, equal scores mean equal weights. A learner may draw at random.
    first = np.nan_to_num(sample.X @ model.weights + model.intercept, neginf=0)
    allowed = _DRIFT * linalg.norm(first) + 3 * linalg.norm(scores(sample.X) - first)
    rotation = np.linalg.qr(rng.standard_normal((d, d)))[0]
    if linalg.norm(scores(sample.X @ rotation) - first) > allowed:
        raise _BeliedError(f"Rotating the columns changes its scores, {_NOT_BLIND}")
    if linalg.norm(scores(np.pad(sample.X, ((0, 0), (0, 7 * d)))) - first) > allowed:
        raise _BeliedError(
            "Appending columns of zeros changes its scores, and this sampler shows it fewer "
            'columns than the problem has. Take d from the problem, or use sampler="features".'
        )


def _linear(fit: Any, sample: Sample, classes: int) -> Linear:
    return as_linear(
        in_features(fit, sample.X), sample.X.shape[1], classes, lambda: sample.X[-PROBES:]
    )


def _observed(sample: Sample) -> tuple[Array, Array]:
    return sample.y if sample.one_hot is None else sample.one_hot, sample.targets


def _require_row_space(X: Array, weights: Array, head: int) -> None:
    """The first `head` weights are judged on their own, since the others can dwarf them."""
    if head and X.shape[1] == head + len(X):  # the tail is triangular, and settles the combination
        combination = linalg.solve_triangular(
            X[:, head:], weights[head:], "T", lower=True, check_finite=False
        )
    else:
        combination = linalg.lstsq(X.T, weights)[0]
    expected, terms = X.T @ combination, np.abs(X.T) @ np.abs(combination)
    for block in (slice(head), slice(head, None)):
        allowed = _STRAY * linalg.norm(weights[block]) + _ROUNDING * linalg.norm(terms[block])
        if linalg.norm(expected[block] - weights[block]) > allowed:
            raise _BeliedError(f"Its weights are no combination of the training rows, {_NOT_BLIND}")


def _close(found: Array, expected: Array) -> bool:
    return bool(linalg.norm(found - expected) <= _STRAY * linalg.norm(expected))
