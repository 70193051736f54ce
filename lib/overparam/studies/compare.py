"""Every learner on every problem, with exact risks."""

import contextlib
import inspect
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, get_args

import numpy as np
import pandas as pd
from numpy.random import Generator

from overparam.errors import InputError, RunError
from overparam.models.arrays import as_choice, as_count, as_list
from overparam.problems.gaussian import GaussianFeatures
from overparam.problems.problem import Problem, Sample
from overparam.problems.reduced import Reduced, Sampler
from overparam.studies.sweep import Row, Seed, run_trials


def compare(
    problems: Mapping[Any, Any],
    learners: Mapping[Any, Any],
    *,
    n: int | Sequence[int],
    trials: int,
    seed: Seed,
    sampler: Sampler = "features",
) -> pd.DataFrame:
    """Train every learner on random samples of every problem, and measure its exact risks.

    All learners of a trial see one sample. Streams and workers are as in `sweep`.

    Parameters
    ----------
    problems : mapping
        From a label to a problem: anything with ``sample(n, rng)`` and ``risks(fit)``.
    learners : mapping
        From a label to a function from a `Sample` to a fit, or to a linear scikit-learn estimator.
        A copy of a classifier is fitted to the labels, and of a regressor to the targets.
    n : int, or several
        The numbers of training points.
    trials : int
        The samples of each problem and size.
    seed : int, or (int, str)
        As for `sweep`.
    sampler : {"features", "gram", "interpolation"}
        The first draws every feature. The others are for `GaussianFeatures` whose last features
        share one variance, and never build those. "gram" declares that every learner is blind to
        a rotation of the features, as with any Euclidean penalty; a trial then costs O(n^3).
        "interpolation" declares that each is `min_norm_interpolator` of `y`, `targets` or
        `one_hot`; with s other features, a trial costs O(n + s^3). Both are exact in
        distribution, and every fit is checked against the declaration.

    Returns
    -------
    DataFrame
        A row for each `problem`, `learner`, `n` and `trial`, with the problem's risks and, for a
        fit that has support vectors, their `support_fraction`.

    Raises
    ------
    InputError
        Before any work, for a bad argument or a sample past the memory limit.
    RunError
        If a learner fails. It names the learner, the problem and the trial.

    Examples
    --------
    >>> import overparam as op
    >>> problems = {d: op.GaussianFeatures(np.ones(d)) for d in (2, 200)}
    >>> svm = {"SVM": lambda s: op.hard_margin_svm(s.X, s.y)}
    >>> risks = compare(problems, svm, n=20, trials=30, seed=0)
    >>> risks.groupby("problem")["classification_risk"].mean().round(1).tolist()
    [0.0, 0.4]
    """
    sizes = list(dict.fromkeys(as_count(each, name="n") for each in as_list(n, name="n")))
    sampler = as_choice(sampler, name="sampler", choices=get_args(Sampler))
    laws = {
        label: _checked(label, problem, sampler, sizes)
        for label, problem in _labelled(problems, "problems").items()
    }
    fitters = {
        label: _as_function(label, learner)
        for label, learner in _labelled(learners, "learners").items()
    }

    def rows(rng: Generator, trial: int, problem: Hashable, size: int) -> Iterator[Row]:
        law = laws[problem]
        sample = _read_only(law.sample(size, rng))
        random_state = int(rng.integers(2**31))
        for learner, train in fitters.items():
            try:
                fit = train(sample, random_state)
                risks = law.risks(fit, sample) if isinstance(law, Reduced) else law.risks(fit)
            except Exception as error:
                raise RunError(
                    f"The learner {learner!r} failed on the problem {problem!r} at n = {size}, in "
                    f"trial {trial}. {type(error).__name__}: {error}"
                ) from error
            support = {"support_fraction": fit.support.mean()} if hasattr(fit, "support") else {}
            place = {"problem": problem, "learner": learner, "n": size, "trial": trial}
            yield {**place, **risks, **support}

    return run_trials(rows, trials, seed, list(laws), sizes)


def _labelled(items: object, name: str) -> Mapping[Hashable, Any]:
    if not isinstance(items, Mapping) or not items:
        raise InputError(f"{name} must be a dict from labels to {name}, with at least one entry.")
    return items


def _checked(label: Hashable, problem: Any, sampler: Sampler, sizes: list[int]) -> Any:
    if isinstance(problem, type) or not (hasattr(problem, "sample") and hasattr(problem, "risks")):
        raise InputError(
            f"The problem {label!r} must be an object with sample(n, rng) and risks(fit), such as "
            f"GaussianFeatures(variances), but is a {type(problem).__name__}."
        )
    gaussian = isinstance(problem, GaussianFeatures)
    if sampler != "features":
        if not gaussian:
            raise InputError(f'The problem {label!r} is not Gaussian. Use sampler="features".')
        problem = Reduced(problem, interpolating=sampler == "interpolation")
    try:
        for size in sizes if isinstance(problem, Problem | Reduced) else []:
            problem.require_room(size)
    except InputError as error:
        hint = ' Or see whether sampler="gram" or "interpolation" fits.' * gaussian
        raise InputError(f"The problem {label!r} is too large. {error}{hint}") from None
    return problem


def _as_function(label: Hashable, learner: Any) -> Callable[[Sample, int], Any]:
    if hasattr(learner, "get_params") and not isinstance(learner, type):
        return _of_estimator(label, learner)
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


def _of_estimator(label: Hashable, estimator: Any) -> Callable[[Sample, int], Any]:
    from sklearn.base import clone, is_regressor

    def train(sample: Sample, random_state: int) -> Any:
        model = clone(estimator)
        if model.get_params().get("random_state", 0) is None:
            model.set_params(random_state=random_state)
        return model.fit(sample.X, sample.targets if is_regressor(model) else sample.y)

    # Only a fitted estimator shows whether it is linear. A fit that fails here proves nothing.
    y, linear = np.resize([1.0, -1.0], 20), True
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        linear = hasattr(train(Sample(np.c_[y, np.arange(20.0)], y, y), 0), "coef_")
    if not linear:
        raise InputError(f"The learner {label!r} has no coef_, and exact risks need a linear one.")
    return train


def _read_only(sample: Any) -> Any:
    """No learner may change what the next one sees."""
    for value in vars(sample).values() if isinstance(sample, Sample) else []:
        if isinstance(value, np.ndarray):
            value.setflags(write=False)
    return sample
