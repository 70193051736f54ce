"""Every learner on every problem, with exact risks."""

import inspect
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, get_args

import numpy as np
import pandas as pd
from numpy.random import Generator

from overparam.errors import InputError, RunError
from overparam.numerics.arrays import as_choice, as_count, as_list
from overparam.problems.gaussian import GaussianFeatures
from overparam.problems.probing import weights_from_scores
from overparam.problems.problem import Problem, Sample
from overparam.problems.reduced import Reduced, Sampler
from overparam.studies import declarations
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
        From a label to a function from a `Sample` to a fit, or to a scikit-learn estimator whose
        scores are linear in the features, which may be a pipeline or a grid search. A copy of a
        classifier is fitted to the labels, and of a regressor to the targets.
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
        distribution. The declaration is first tried on small explicit samples, and every fit is
        checked against it.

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
        If a learner fails, or belies the declaration. It names the learner, the problem and the
        trial.

    Examples
    --------
    >>> problems = {d: op.GaussianFeatures(np.ones(d)) for d in (2, 200)}
    >>> svm = {"SVM": lambda s: op.hard_margin_svm(s.X, s.y)}
    >>> risks = op.compare(problems, svm, n=20, trials=30, seed=0)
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
    if sampler != "features":
        declarations.try_out(laws, fitters, min(sizes))

    def rows(rng: Generator, trial: int, problem: Hashable, size: int) -> Iterator[Row]:
        law = laws[problem]
        sample = _read_only(law.sample(size, rng))
        random_state = int(rng.integers(2**31))
        for learner, train in fitters.items():
            try:
                fit = train(sample, random_state)
                risks = (
                    declarations.risks(law, fit, sample)
                    if isinstance(law, Reduced)
                    else law.risks(fit)
                )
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
        if changed := _overridden(problem):
            raise InputError(
                f"The problem {label!r} overrides {changed[0]}, which sampler={sampler!r} would "
                'ignore. Use sampler="features".'
            )
        problem = Reduced(problem, interpolating=sampler == "interpolation")
    try:
        for size in sizes if isinstance(problem, Problem | Reduced) else []:
            problem.require_room(size)
    except InputError as error:
        hint = ' Or see whether sampler="gram" or "interpolation" fits.' if gaussian else ""
        raise InputError(f"The problem {label!r} is too large. {error}{hint}") from None
    return problem


def _overridden(problem: GaussianFeatures) -> list[str]:
    methods = inspect.getmembers(GaussianFeatures, inspect.isfunction)
    return [
        name
        for name, method in methods
        if not name.startswith("__") and inspect.getattr_static(problem, name) is not method
    ]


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
        # Those of a pipeline's steps too, whose names end alike.
        unseeded = [
            name
            for name, value in model.get_params().items()
            if value is None and name.split("__")[-1] == "random_state"
        ]
        model.set_params(**dict.fromkeys(unseeded, random_state))
        return model.fit(sample.X, sample.targets if is_regressor(model) else sample.y)

    # Only a fitted estimator shows whether it is linear.
    y = np.resize([1.0, -1.0], 20)
    X = np.column_stack([y, np.arange(20.0)])
    try:
        with warnings.catch_warnings(action="ignore"):
            fitted = train(Sample(X, y, y), 0)
    except Exception:  # so small a sample proves nothing, and each real fit is checked anyway
        return train
    try:
        weights_from_scores(fitted, X)
    except InputError as error:
        raise InputError(f"The learner {label!r} cannot be measured. {error}") from None
    return train


def _read_only(sample: Any) -> Any:
    """No learner may change what the next one sees."""
    for value in vars(sample).values() if isinstance(sample, Sample) else []:
        if isinstance(value, np.ndarray):
            value.setflags(write=False)
    return sample
