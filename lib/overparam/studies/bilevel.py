"""Risks on the bi-level Gaussian ensemble, without ever drawing its d features."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.random import Generator

from overparam.errors import InputError, NotCertifiedError
from overparam.learners.hard_margin import hard_margin_svm_gram
from overparam.measures.risks import Recovery
from overparam.models.arrays import Array, as_choice
from overparam.models.ensembles import BilevelDraw
from overparam.models.factors import cholesky, cholesky_solve
from overparam.models.memory import require_memory
from overparam.models.weights import Bilevel
from overparam.studies.sweep import Row, sweep

Learner: TypeAlias = Literal["real", "binary", "svm"]
LEARNERS: tuple[Learner, ...] = get_args(Learner)

_LARGEST_SPREAD = 1e10  # of the Gram matrix's eigenvalues; beyond it the tail drowns in rounding


def bilevel_risks(
    n: int,
    p: float,
    q: float | Sequence[float],
    r: float,
    *,
    learner: Learner | Sequence[Learner],
    trials: int,
    seed: int,
) -> pd.DataFrame:
    """Exact risks of a learner on random training sets from `Bilevel` (Figure 1.3).

    The cost does not depend on d. A trial takes O(n^3) with the SVM, and O(n + s^3) without it.
    Both routes are exact in distribution, but they turn one seed into different draws.

    Parameters
    ----------
    n, p, r
        As for `Bilevel`.
    q : float, or several
        Several values share each trial's draw.
    learner : {"real", "binary", "svm"}, or several
        The interpolator of the real targets, that of their signs, or the hard-margin SVM.
    trials, seed : int

    Returns
    -------
    DataFrame
        A row for each `q`, `trial` and `learner`, with `regression_risk`, `classification_risk`,
        `survival`, `contamination` and, for the SVM, `support_fraction`.

    Examples
    --------
    >>> risks = bilevel_risks(10_000, 3, 1.0, 0.5, learner="binary", trials=5, seed=0)
    >>> risks[["regression_risk", "classification_risk"]].mean().round(2).tolist()
    [0.98, 0.04]
    """
    ensembles = [Bilevel(n, p, each, r) for each in _listed(q, "q")]
    learners = [as_choice(v, name="learner", choices=LEARNERS) for v in _listed(learner, "learner")]
    for ensemble in ensembles:
        require_solvable(ensemble)
    with_svm = "svm" in learners
    require_memory(floats_needed(ensembles[0], with_svm), f"A trial at n = {n}")
    sample = BilevelDraw.sample if with_svm else BilevelDraw.sample_rotated

    def trial(rng: Generator) -> Iterator[Row]:
        draw = sample(rng, ensembles[0])
        for ensemble in ensembles:
            yield from risks_of(draw, ensemble, learners)

    frame = sweep(trial, name="bilevel risks", trials=trials, seed=seed)
    return frame[["q", *frame.columns.drop("q")]]


def risks_of(draw: BilevelDraw, ensemble: Bilevel, learners: Sequence[Learner]) -> Iterator[Row]:
    K = draw.gram(ensemble)
    factor = cholesky(K) if set(learners) != {"svm"} else K
    if factor is None:
        raise NotCertifiedError(f"At q = {ensemble.q:g} the Gram matrix is singular to rounding.")
    for learner in learners:
        fraction = np.nan
        if learner == "svm":
            fit = hard_margin_svm_gram(K, draw.labels)
            combination, fraction = fit.dual * draw.labels, fit.support.mean()
        else:
            combination = cholesky_solve(factor, draw.targets if learner == "real" else draw.labels)
        found = _recovery(draw, ensemble, combination)
        yield {
            "q": ensemble.q,
            "learner": learner,
            "regression_risk": found.regression_risk,
            "classification_risk": found.gaussian_classification_risk,
            **vars(found),
            "support_fraction": fraction,
        }


def approximate_risks(ensemble: Bilevel) -> tuple[float, float]:
    """The real interpolator's regression risk and the binary one's classification risk.

    A heuristic for finite n, which treats the tail's Gram matrix as a multiple of the identity.
    """
    n, s, d, share = ensemble.n, ensemble.s, ensemble.d, 2 / math.pi
    kept = n * ensemble.head / (n * ensemble.head + (d - s) * ensemble.tail)
    leak = kept**2 * (s - 1) / n + n / (d - s)
    unexplained = 1 - share + share * (1 - kept) ** 2
    binary = Recovery(math.sqrt(share) * kept, math.sqrt(unexplained * leak))
    return (1 - kept) ** 2 * (1 + leak), binary.gaussian_classification_risk


def floats_needed(ensemble: Bilevel, with_svm: bool) -> int:
    return 8 * ensemble.n**2 if with_svm else 3 * ensemble.n + 7 * ensemble.s**2


def require_solvable(ensemble: Bilevel) -> None:
    if ensemble.n * ensemble.head > _LARGEST_SPREAD * ensemble.d * ensemble.tail:
        raise InputError(
            f"q = {ensemble.q:g} leaves the unfavoured features too little variance to interpolate "
            "in double precision. Choose a larger q."
        )


def _recovery(draw: BilevelDraw, ensemble: Bilevel, combination: Array) -> Recovery:
    """For the weights ``Phi.T @ combination``."""
    head = ensemble.head * (combination @ draw.head)
    tail = ensemble.tail**2 * (combination @ draw.tail_gram @ combination)
    return Recovery(float(head[0]), math.sqrt(head[1:] @ head[1:] + tail))


def _listed(values: object, name: str) -> list[float]:
    listed: list[float] = np.array(values, dtype=object, ndmin=1).tolist()
    if not listed:
        raise InputError(f"{name} is empty.")
    return listed
