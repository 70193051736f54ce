"""The statements of Chapter 1, each with its test and its control."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator

import overparam as op
from overparam.chapters.regimes import Parameters
from overparam.learners.solvers.least_squares import INTERPOLATES
from overparam.report.claims import OURS, Amendment, Claim, Control, Outcome
from overparam.report.outcomes import agree, always, falls, mean_above, mean_below, mean_near

_LIMITS = [(0, 0), (1, 0), (1, 0.5)]  # of the two risks, in each regime
_NEAR = 0.05
_SMALL = op.Bilevel(n=49, p=1.5, q=0.4, r=0.5)  # small enough to draw test points


def weights(bilevel: pd.DataFrame, decaying: pd.DataFrame) -> list[Claim]:
    def levels(rows: pd.DataFrame) -> Outcome:
        totals = (rows["variance"] * (rows["last"] - rows["first"] + 1)).groupby(rows["q"]).sum()
        variances = rows.groupby("q")["variance"]
        steps = np.diff(variances.first() / variances.last())
        return agree("the mean variance and 1", totals / rows["last"].max() - 1, 1e-9) & always(
            "the next $q$ brings the two levels closer", steps < 0
        )

    def concentrates(shares: pd.Series) -> Outcome:
        return always("the next $m$ gives those five a larger share", np.diff(shares) > 0)

    unit_tail = bilevel.assign(variance=bilevel["variance"].where(bilevel["first"] == 1, 1))
    five = decaying[decaying["k"] == 5]["cumulative_share"]
    first_five = decaying[decaying["k"] <= 5].groupby("m")["variance"].sum()
    return [
        Claim(
            "bilevel-weights",
            "Thesis, Figure 1.1",
            "The bi-level variances always sum to $d$, and become more equal as $q$ grows.",
            levels(bilevel),
            Control("The unfavoured features keep the variance 1.", levels(unit_tail)),
        ),
        Claim(
            "decaying-weights",
            "Thesis, Figure 1.2",
            "With the variances $k^{-m}$, a larger $m$ concentrates the variance on the early "
            "features, such as the first five.",
            concentrates(five),
            Control("A larger $m$ raises the first five variances.", concentrates(first_five)),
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
            "unscaled": fit.weights[0] - np.mean(scores * truth),
            "contamination": found["contamination"] - np.std(stray),
            "regression risk": found["regression_risk"] - np.mean((scores - truth) ** 2),
            "classification risk": found["classification_risk"] - np.mean(scores * truth < 0),
        }

    def test(frame: pd.DataFrame) -> Outcome:
        first, second, third, fourth = (
            mean_near(f"the formula's error in {name}", frame[name], 0, 0.02)
            for name in ("survival", "contamination", "regression risk", "classification risk")
        )
        return first & second & third & fourth

    gaps = op.sweep(formula_less_estimate, trials=P.trials, seed=(P.seed, "formulas"))
    return Claim(
        "survival-and-contamination",
        "Thesis, Equations 1.3 and 1.5",
        "For Gaussian features, survival is the part of a score that follows the true feature, and "
        "contamination the standard deviation of the rest. With our formulas they give both risks.",
        test(gaps),
        Control(
            r"Survival is read off the weight, without the factor $\sqrt{\lambda_t}$.",
            test(gaps.assign(survival=gaps["unscaled"])),
        ),
        method="Each formula is compared with an estimate from 2,000 new points. Forty such "
        "estimates have a standard error of at most about 0.003, so they can resolve 0.02.",
    )


def risks(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    real, binary, svm = (
        frame[frame["learner"] == name].reset_index() for name in ("real", "binary", "svm")
    )
    last = P.ensembles[-1]

    def both_fall(measure: str) -> Outcome:
        return falls(f"the real interpolator's {measure}", real, "q", measure) & falls(
            f"the binary one's {measure}", binary, "q", measure
        )

    def joins(other: pd.DataFrame) -> Outcome:
        gaps = (svm["classification_risk"] - other["classification_risk"])[svm["q"] == last.q]
        return agree("the two classification risks", gaps, 1e-3)

    return [
        Claim(
            "survival-falls",
            "Thesis, Section 1.4.1",
            "With bi-level Gaussian features, survival falls as $q$ grows.",
            both_fall("survival"),
            Control("Contamination falls as $q$ grows.", both_fall("contamination")),
        ),
        Claim(
            "svm-joins-interpolator",
            OURS,
            r"In the draws of Figure 1.3 at its largest $q$, where the total variance is well over "
            r"$2n \log n$ times that of any one feature, the SVM has the binary interpolator's "
            r"risk.",
            joins(binary).provided(
                last.d / last.head >= 3 * P.n * np.log(P.n), "No $q$ here is so large."
            ),
            Control("The SVM has the real interpolator's risk.", joins(real)),
            method=r"Chapter 9 finds the change complete at $3n \log n$, so we ask for that. The "
            "tolerance is too small to see in Figure 1.3, and allows for a rare draw with one "
            "point just off the margin.",
        ),
    ]


def crossover(P: Parameters) -> Claim:
    def test(ensemble: op.Bilevel) -> Outcome:
        regression, classification = _in_the_middles(P, ensemble)[1]
        return mean_below("the regression risk", regression, 1 - _NEAR) & mean_above(
            "the classification risk", classification, _NEAR
        )

    return Claim(
        "smooth-crossover",
        OURS,
        "At the sizes of Figure 1.3, both risks in the middle of regime 2 are still more than "
        f"{_NEAR} from their limits.",
        test(P.ensembles[0]),
        Control("With the larger $p$, both risks are as far from their limits.", test(P.sharp)),
    )


def theorem(P: Parameters) -> list[Claim]:
    middles = _in_the_middles(P, P.sharp)
    ranges = "$0 < q < 1 - r$", "$1 - r < q < 1 - r + (p - 1)/2$", "$q > 1 - r + (p - 1)/2$"

    def near(regime: int, limits: tuple[float, float]) -> Outcome:
        regression, classification = middles[regime]
        return mean_near("the regression risk", regression, limits[0], _NEAR) & mean_near(
            "the classification risk", classification, limits[1], _NEAR
        )

    def test(regime: int, limits: tuple[float, float]) -> Outcome:
        arrived = any(near(regime, each).finding for each in _LIMITS)
        return near(regime, limits).provided(arrived, "At this size no limit has been reached.")

    return [
        Claim(
            f"theorem-1-regime-{regime + 1}",
            "Thesis, Theorem 1",
            f"With bi-level Gaussian features and {ranges[regime]}, the real interpolator's "
            f"regression risk tends to {limits[0]}, and the binary interpolator's classification "
            f"risk to {limits[1]}.",
            test(regime, limits),
            Control(
                "The two risks tend to another regime's limits.", test(regime, _LIMITS[regime - 1])
            ),
            method="It is judged at the regime's middle $q$, in the ensemble with the larger $p$. "
            "The tolerance is a tenth of the least distance between two regimes' limits. A finite "
            "$n$ counts against the theorem only if it is near a rival limit.",
        )
        for regime, limits in enumerate(_LIMITS)
    ]


def range_of_q(P: Parameters) -> Claim:
    Z = op.random_stream(P.seed, "q = 0").standard_normal((_SMALL.n, _SMALL.d))

    def test(problem: op.GaussianFeatures) -> Outcome:
        sample = problem.at(Z)
        misses = op.min_norm_interpolator(sample.X, sample.y).scores(sample.X) - sample.y
        return agree("the score and the label", misses, INTERPOLATES)

    printed = test(op.GaussianFeatures(np.arange(_SMALL.d) < _SMALL.s))
    return Claim(
        "theorem-1-range",
        "Thesis, Theorem 1",
        "The first regime includes $q = 0$, so a binary interpolator exists there.",
        printed,
        Control("A binary interpolator exists at $q = 0$.", printed),
        Amendment(
            "misprint",
            "The first regime needs $q > 0$, as Definition 1.3.5 does. At $q = 0$ only $s <"
            " n$ features have any variance, and they cannot fit $n$ labels.",
            test(op.GaussianFeatures(replace(_SMALL, q=0.01))),
        ),
    )


def _in_the_middles(P: Parameters, ensemble: op.Bilevel) -> list[tuple[pd.Series, pd.Series]]:
    """Theorem 1's two risks, in the middle of each regime."""
    n, p, qs, r = ensemble.n, ensemble.p, ensemble.regime_middles, ensemble.r
    frame = op.bilevel_risks(n, p, qs, r, learner=["real", "binary"], trials=P.trials, seed=P.seed)
    return [
        (
            rows[rows["learner"] == "real"]["regression_risk"],
            rows[rows["learner"] == "binary"]["classification_risk"],
        )
        for _, rows in frame.groupby("q")
    ]
