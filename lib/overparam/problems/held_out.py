"""Risks estimated on new points, for models whose exact risks have no formula."""

from contextlib import suppress
from typing import Any

import numpy as np

from overparam.errors import InputError
from overparam.models.expansions import Expansion
from overparam.numerics.arrays import Array, as_floats
from overparam.problems.linear import as_linear
from overparam.problems.probing import PROBES
from overparam.problems.problem import Problem, Sample


def estimated_risks(problem: Any, fit: Any, test: Sample) -> dict[str, float]:
    """Those that the model allows: labels alone have no regression risk."""
    classes = test.targets.shape[1] if np.ndim(test.targets) == 2 else 2
    found, scores = {}, _scores(fit, test, classes)
    if scores is not None and scores.shape == np.shape(test.targets):
        misses = np.nan_to_num(scores, neginf=0) - test.targets
        found["regression_risk"] = float(np.mean(misses**2))
    if hasattr(fit, "classes_"):
        wrong = _labels(fit, test.X, classes) != test.y
    elif "regression_risk" not in found or scores is None:
        raise InputError(f"The model must give scores of shape {np.shape(test.targets)}.")
    else:  # a score of 0 is a guess
        wrong = (1 - np.sign(test.y * scores)) / 2 if classes == 2 else scores.argmax(1) != test.y
    found["classification_risk"] = float(wrong.mean())
    if isinstance(problem, Problem) and problem.attack:
        with suppress(InputError):  # only for a linear model is the best attack known
            weights, intercept = problem.linear(fit)
            spare = test.y * (test.X @ weights + intercept) - problem.attack.support_function(
                weights
            )
            found["adversarial_risk"] = float(np.mean(1 - np.sign(spare)) / 2)
    return found


def _scores(fit: Any, test: Sample, classes: int) -> Array | None:
    names = "decision_function", "scores", "predict", "__call__"
    method = next((name for name in names if hasattr(fit, name)), None)
    if isinstance(fit, Expansion):
        return fit(np.asarray(test.inputs))
    if method is None or (method == "scores" and hasattr(fit, "weights")):
        model = as_linear(fit, test.X.shape[1], classes, lambda: test.X[:PROBES])
        return np.asarray(test.X @ model.weights + model.intercept)
    if method == "predict" and hasattr(fit, "classes_"):
        return None
    scores = as_floats(getattr(fit, method)(test.X), name="The scores")
    if not np.isfinite(scores).all():
        raise InputError("The model gave a score that is not finite.")
    return scores[:, 0] if scores.shape[1:] == (1,) else scores


def _labels(model: Any, X: Array, classes: int) -> Any:
    known = [-1, 0, 1] if classes == 2 else range(classes)
    if not np.isin(model.classes_, known).all():
        raise InputError("The classifier was fitted to other labels than the sample's y.")
    labels = np.asarray(model.predict(X))
    return np.where(labels > 0, 1, -1) if classes == 2 else labels
