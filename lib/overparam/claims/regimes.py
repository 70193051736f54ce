"""The statements of Chapter 1, each with its test."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

import overparam as op
from overparam.chapters.regimes import Parameters
from overparam.learners.least_squares import INTERPOLATES
from overparam.report.claims import OURS, Amendment, Claim, Finding
from overparam.report.findings import allowance, always, by_trial, every, falls, positive, within
from overparam.report.numbers import bound

_LIMITS = [(0, 0), (1, 0), (1, 0.5)]  # of the two risks, in each regime
_NEAR = 0.05
_SMALL = op.Bilevel(n=49, p=1.5, q=0.4, r=0.5)  # small enough to draw test points


def weights(bilevel: pd.DataFrame, decaying: pd.DataFrame) -> list[Claim]:
    totals = (bilevel["variance"] * (bilevel["last"] - bilevel["first"] + 1)).groupby(bilevel["q"])
    gap = (totals.sum() / bilevel["last"].max() - 1).abs().max()
    levels = bilevel.groupby("q")["variance"]
    ratios = levels.first() / levels.last()
    shares = decaying[decaying["k"] == 5]["cumulative_share"]
    return [
        Claim(
            "bilevel-weights",
            "Thesis, Figure 1.1",
            "The bi-level variances always sum to $d$, and become more equal as $q$ grows.",
            gap < 1e-9 and (np.diff(ratios) < 0).all(),
            {
                "relative error of the sum, at most": bound(gap),
                "ratio of the levels at the first q": ratios.iloc[0],
                "at the last": ratios.iloc[-1],
            },
        ),
        Claim(
            "decaying-weights",
            "Thesis, Figure 1.2",
            "A larger $m$ concentrates the variance on the early features.",
            always(np.diff(shares) > 0),
            {
                "share of five features at the first m": shares.iloc[0],
                "at the last": shares.iloc[-1],
            },
        ),
    ]


def formulas(P: Parameters) -> Claim:
    problem = op.GaussianFeatures(_SMALL)

    def formula_less_estimate(rng: Generator) -> dict[str, float]:
        train, test = (problem.at(rng.standard_normal((n, _SMALL.d))) for n in (_SMALL.n, 2000))
        fit = op.min_norm_interpolator(train.X, train.y)
        found, scores, truth = problem.risks(fit), fit.scores(test.X), test.targets
        stray = scores - found["survival"] * truth
        return {
            "survival": found["survival"] - np.mean(scores * truth),
            "squared contamination": found["contamination"] ** 2 - np.mean(stray**2),
            "regression risk": found["regression_risk"] - np.mean((scores - truth) ** 2),
            "classification risk": found["classification_risk"] - np.mean(scores * truth < 0),
        }

    gaps = op.sweep(formula_less_estimate, trials=P.trials, seed=(P.seed, "formulas"))
    gaps = gaps.drop(columns="trial")
    return Claim(
        "survival-and-contamination",
        "Thesis, Equations 1.3 and 1.5",
        "Survival is the part of a score that follows the true feature, and contamination the "
        "standard deviation of the rest. With our formulas they give both risks.",
        all(abs(gap.mean()) <= allowance(gap, 2 * gaps.shape[1]) for _, gap in gaps.items()),
        {f"formula less estimate, {name}": gap.mean() for name, gap in gaps.items()},
    )


def risks(frame: pd.DataFrame) -> list[Claim]:
    real, binary, svm = (
        frame[frame["learner"] == name].reset_index() for name in ("real", "binary", "svm")
    )
    last = svm["q"] == svm["q"].max()
    gaps = (svm["classification_risk"] - binary["classification_risk"])[last].abs()
    survival = real.groupby("q")["survival"].mean()
    return [
        Claim(
            "survival-falls",
            "Thesis, Section 1.4.1",
            "Survival falls from one regime to the next.",
            every(falls(real, "q", "survival"), falls(binary, "q", "survival")),
            {"real interpolator, first q": survival.iloc[0], "last q": survival.iloc[-1]},
        ),
        Claim(
            "svm-joins-interpolator",
            OURS,
            "At the largest $q$, the SVM has the binary interpolator's risk in every draw.",
            (gaps < 1e-9).all(),
            {"draws": len(gaps), "gap in classification risk, at most": bound(gaps.max())},
        ),
    ]


def crossover(P: Parameters) -> Claim:
    regression, classification = (
        risk[P.ensembles[0].regime_middles[1]] for risk in _in_the_middles(P, P.ensembles[0])
    )
    return Claim(
        "smooth-crossover",
        OURS,
        "At the sizes of Figure 1.3, both risks in the middle of regime 2 are still more than "
        f"{_NEAR} from their limits.",
        every(positive(1 - regression - _NEAR), positive(classification - _NEAR)),
        {"regression risk": regression.mean(), "classification risk": classification.mean()},
    )


def theorem(P: Parameters) -> list[Claim]:
    """Judged in the middle of each regime: a finite n can only be near a limit, or near a rival."""
    regression, classification = _in_the_middles(P, P.sharp)
    statements = [
        "For $q < 1 - r$, both risks tend to 0.",
        "For $1 - r < q < 1 - r + (p - 1)/2$, the regression risk tends to 1 and the "
        "classification risk to 0.",
        "For larger $q$, the regression risk tends to 1 and the classification risk to 1/2.",
    ]

    def finding(q: Any, regime: int) -> Finding:
        for index, (first, second) in enumerate(_LIMITS):
            if every(within(regression[q], first, _NEAR), within(classification[q], second, _NEAR)):
                return index == regime
        return None

    return [
        Claim(
            f"theorem-1-regime-{regime + 1}",
            "Thesis, Theorem 1",
            statement,
            finding(q, regime),
            {
                "q": q,
                "regression risk": regression[q].mean(),
                "classification risk": classification[q].mean(),
            },
        )
        for regime, (q, statement) in enumerate(zip(regression, statements, strict=True))
    ]


def range_of_q(P: Parameters) -> Claim:
    Z = op.random_stream(P.seed, "q = 0").standard_normal((_SMALL.n, _SMALL.d))
    at_zero = op.GaussianFeatures(np.arange(_SMALL.d) < _SMALL.s).at(Z)
    above = op.GaussianFeatures(replace(_SMALL, q=0.01)).at(Z)
    misses = {
        q: op.min_norm_interpolator(sample.X, sample.y).residual
        for q, sample in ((0.0, at_zero), (0.01, above))
    }
    return Claim(
        "theorem-1-range",
        "Thesis, Theorem 1",
        "The first regime includes $q = 0$, so a binary interpolator exists there.",
        misses[0.0] <= INTERPOLATES,
        {"largest miss at q = 0": misses[0.0], "at q = 0.01, at most": bound(misses[0.01])},
        Amendment(
            "misprint",
            "It needs $q > 0$, as in Definition 1.3.5. At $q = 0$ only $s < n$ features are left.",
            misses[0.01] <= INTERPOLATES,
        ),
    )


def _in_the_middles(P: Parameters, ensemble: op.Bilevel) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Theorem 1's two risks, with a column for the middle of each regime."""
    n, p, qs, r = ensemble.n, ensemble.p, ensemble.regime_middles, ensemble.r
    frame = op.bilevel_risks(n, p, qs, r, learner=["real", "binary"], trials=P.trials, seed=P.seed)
    return (
        by_trial(frame[frame["learner"] == "real"], "q", "regression_risk"),
        by_trial(frame[frame["learner"] == "binary"], "q", "classification_risk"),
    )
