"""Every learner on every problem."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.random import Generator

from overparam.errors import InputError, OverparamError, RunError
from overparam.numerics.arrays import as_choice, as_count, as_list
from overparam.problems.flat_tail import FlatTailed
from overparam.problems.held_out import estimated_risks
from overparam.problems.linear import in_features
from overparam.problems.problem import Problem, Sample
from overparam.problems.reduced import Reduced, Sampler
from overparam.studies import declarations
from overparam.studies.sweep import Row, Seed, run_trials
from overparam.studies.training import Train, as_training

_REFUSALS = OverparamError, ValueError, ArithmeticError, RuntimeError


def compare(
    problems: Mapping[Any, Any],
    learners: Mapping[Any, Any],
    *,
    n: int | Sequence[int],
    trials: int,
    seed: Seed,
    sampler: Sampler = "features",
    test_points: int | None = None,
    errors: Literal["raise", "record"] = "raise",
) -> pd.DataFrame:
    """Train every learner on random samples of every problem, and measure its risks.

    All learners of a trial see one sample. Streams and workers are as in `sweep`.

    Parameters
    ----------
    problems : mapping
        From a label to a problem: anything with ``sample(n, rng)`` and ``risks(fit)``.
    learners : mapping
        From a label to a function from a `Sample` to a fit, or to a scikit-learn estimator which
        may be a pipeline or a grid search. A copy of a classifier is fitted to the labels, and of a
        regressor to the targets. Exact risks need scores that are linear in the features.
    n : int, or several
        The numbers of training points.
    trials : int
        The samples of each problem and size.
    seed : int, or (int, str)
        As for `sweep`.
    sampler : {"features", "gram", "interpolation"}
        The first draws every feature. The others never build a flat tail: normal directions of one
        variance, on which no label depends. They take an `attack` only if it is a Euclidean ball.
        "gram" declares that every learner is blind to
        a rotation of the features, as with any Euclidean penalty; a trial then costs O(n^3).
        "interpolation" declares that each is `min_norm_interpolator` of `y`, `targets` or
        `one_hot`; with s other features, a trial costs O(n + s^3). Both are exact in
        distribution. The declaration is first tried on small explicit samples, and every fit is
        checked against it.
    test_points : int, optional
        Estimate the risks on this many clean new points, which a trial's learners share. Any model
        with ``predict``, ``decision_function`` or ``scores`` will do, as will a function of the
        rows. Only one with real scores gets a `regression_risk`, and only a linear one an
        `adversarial_risk`.
    errors : {"raise", "record"}
        With "record", a learner that refuses a sample, as when it is not separable, gets a row of
        NaN, with the reason in the column `error`. A bug, such as a NameError, still stops the run.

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
    recording = as_choice(errors, name="errors", choices=("raise", "record")) == "record"
    refusals = _REFUSALS if recording else ()
    tests = 0 if test_points is None else as_count(test_points, name="test_points")
    if tests and sampler != "features":
        raise InputError('test_points needs sampler="features", which builds the new points too.')
    laws = {
        label: _law(label, problem, sampler, sizes, tests)
        for label, problem in _labelled(problems, "problems").items()
    }
    fitters = {
        label: as_training(label, learner, linear=not tests)
        for label, learner in _labelled(learners, "learners").items()
    }
    if sampler != "features":
        declarations.try_out(laws, fitters, min(sizes))

    def results(law: Any, train: Train, sample: Sample, state: int, test: Sample | None) -> Row:
        try:
            fit = train(sample, state)
        except refusals as error:
            attacked = getattr(getattr(law, "problem", law), "attack", None)
            names = [
                "regression_risk",
                "classification_risk",
                *["adversarial_risk"] * bool(attacked),
            ]
            return {**dict.fromkeys(names, np.nan), "error": f"{type(error).__name__}: {error}"}
        support = {"support_fraction": fit.support.mean()} if hasattr(fit, "support") else {}
        return _risks(law, fit, sample, test) | support

    def rows(rng: Generator, trial: int, problem: Hashable, size: int) -> Iterator[Row]:
        law = laws[problem]
        sample, state = _read_only(law.sample(size, rng)), int(rng.integers(2**31))
        clean = law.for_testing() if tests and isinstance(law, Problem) else law
        test = _read_only(clean.sample(tests, rng)) if tests else None
        for learner, train in fitters.items():
            try:
                found = results(law, train, sample, state, test)
            except Exception as error:
                raise RunError(
                    f"The learner {learner!r} failed on the problem {problem!r} at n = {size}, in "
                    f"trial {trial}. {type(error).__name__}: {error}"
                ) from error
            yield {"problem": problem, "learner": learner, "n": size, "trial": trial, **found}

    frame = run_trials(rows, trials, seed, list(laws), sizes)
    if recording:
        frame["error"] = frame.pop("error") if "error" in frame else None
    return frame


def _risks(law: Any, fit: Any, sample: Sample, test: Sample | None) -> dict[str, float]:
    if test is not None or isinstance(law, Problem | Reduced):
        fit = in_features(fit, sample.X)
    if test is not None:
        return estimated_risks(law, fit, test)
    return (
        declarations.risks(law, fit, sample) if isinstance(law, Reduced) else dict(law.risks(fit))
    )


def _labelled(items: object, name: str) -> Mapping[Hashable, Any]:
    if not isinstance(items, Mapping) or not items:
        raise InputError(f"{name} must be a dict from labels to {name}, with at least one entry.")
    return items


def _law(label: Hashable, problem: Any, sampler: Sampler, sizes: list[int], tests: int) -> Any:
    measurable = tests or hasattr(problem, "risks")
    if isinstance(problem, type) or not (hasattr(problem, "sample") and measurable):
        raise InputError(
            f"The problem {label!r} must be an object with sample(n, rng) and risks(fit), such as "
            f"GaussianFeatures(variances), but is a {type(problem).__name__}."
        )
    if sampler != "features":
        problem = declarations.reduced(label, problem, sampler)
    try:
        for size in [*sizes, tests] if isinstance(problem, Problem | Reduced) else []:
            problem.require_room(size)
    except InputError as error:
        hint = ' Or see whether sampler="gram" or "interpolation" fits.'
        hint *= isinstance(problem, FlatTailed | Reduced) and not tests
        raise InputError(f"The problem {label!r} is too large. {error}{hint}") from None
    return problem


def _read_only(sample: Any) -> Any:
    """No learner may change what the next one sees."""
    for value in vars(sample).values() if isinstance(sample, Sample) else []:
        if isinstance(value, np.ndarray):
            value.setflags(write=False)
    return sample
