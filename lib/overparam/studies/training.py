"""A user's learner, whether a function or a scikit-learn estimator, as one kind of call."""

import inspect
import warnings
from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

import numpy as np

from overparam.errors import InputError
from overparam.problems.probing import weights_from_scores
from overparam.problems.problem import Sample

Train: TypeAlias = Callable[[Sample, int], Any]  # from a sample and a random state to a fit


def as_training(label: Hashable, learner: Any, *, linear: bool) -> Train:
    if hasattr(learner, "get_params") and not isinstance(learner, type):
        train = _of_estimator(learner)
        if linear:
            _require_linear(label, train)
        return train
    try:
        if isinstance(learner, type):
            raise TypeError(f"{learner.__name__} is a class, which needs its brackets")
        inspect.signature(learner).bind(None)
    except TypeError as error:
        raise InputError(
            f"The learner {label!r} must be a scikit-learn estimator or a function of one sample, "
            f"such as lambda s: hard_margin_svm(s.X, s.y): {error}."
        ) from None
    return lambda sample, _: learner(sample)


def _of_estimator(estimator: Any) -> Train:
    from sklearn.base import clone, is_regressor

    def train(sample: Sample, random_state: int) -> Any:
        model = clone(estimator)
        # Those of a pipeline's steps too, whose names end alike.
        unseeded = [
            name
            for name, value in model.get_params().items()
            if value is None and name.split("__")[-1] == "random_state"
        ]
        model.set_params(**dict.fromkeys(unseeded, random_state))
        return model.fit(sample.X, sample.targets if is_regressor(model) else sample.y)

    return train


def _require_linear(label: Hashable, train: Train) -> None:
    """Only a fitted estimator shows whether it is linear."""
    y = np.resize([1.0, -1.0], 20)
    X = np.column_stack([y, np.arange(20.0)])
    try:
        with warnings.catch_warnings(action="ignore"):
            fitted = train(Sample(X, y, y), 0)
    except Exception:  # so small a sample proves nothing, and each real fit is checked anyway
        return
    try:
        weights_from_scores(fitted, X)
    except InputError as error:
        raise InputError(
            f"The learner {label!r} cannot be measured. {error} With test_points, any model can."
        ) from None
