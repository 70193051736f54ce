"""The facts of the background chapter that later ones lean on most, each with its test."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import overparam as op
from overparam.chapters.background import Parameters
from overparam.numerics.arrays import Array
from overparam.report.claims import OURS, Claim, Control, Outcome
from overparam.report.outcomes import agree, mean_below, mean_near


def by_hand(X: Array, y: Array) -> Claim:
    def test(svm: ArrayLike) -> Outcome:
        solved = op.min_norm_interpolator(X, y).weights, op.hard_margin_svm(X, y).weights
        gaps = np.subtract(solved, np.array([interpolator, svm]))
        return agree("a solver's weight and the stated one", gaps, 1e-9)

    interpolator = np.array([4, 7, 1]) / 11
    return Claim(
        "two-points-by-hand",
        OURS,
        "For the point $(1, 1, 0)$ with label $+1$ and the point $(-3, 0, 1)$ with label $-1$, the "
        "interpolator is $(4, 7, 1)/11$ and the SVM is $(1, 1, 0)/2$.",
        test([0.5, 0.5, 0]),
        Control("The SVM of the two points is their interpolator.", test(interpolator)),
    )


def schur_complement(frame: pd.DataFrame, P: Parameters) -> Claim:
    def test(freedom: int) -> Outcome:
        return mean_near(
            "the complement, divided by the stated mean,", frame["complement"] / freedom, 1, 0.1
        )

    return Claim(
        "wishart-schur-complement",
        OURS,
        "In a Wishart matrix of size $n$ with $2n$ degrees of freedom, the Schur complement of all "
        "rows but one has the mean $n + 1$.",
        test(P.n + 1),
        Control("Eliminating rows costs no degrees of freedom.", test(2 * P.n)),
        method="A tenth is well inside the gap to the control, which is about a half.",
    )


def eigenvalues(frame: pd.DataFrame, P: Parameters) -> Claim:
    def test(reach: float) -> Outcome:
        roots = np.sqrt(frame["d"]) * (np.sqrt(frame[["least", "largest"]].T) - 1)
        outside = (roots.abs().max() > reach + 3).groupby(frame["trial"]).mean()
        return mean_below(
            "the share of matrices with a singular value outside that range",
            outside,
            2 * np.exp(-4.5),
        )

    return Claim(
        "wishart-eigenvalues",
        OURS,
        r"The singular values of an $n \times d$ standard normal matrix lie within $\sqrt n + 3$ "
        r"of $\sqrt d$, except with a chance of at most $2e^{-9/2}$.",
        test(np.sqrt(P.n)),
        Control(r"The singular values lie within 3 of $\sqrt d$.", test(0)),
    )
