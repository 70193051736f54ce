"""The statements of Chapter 9, each with its test and its control."""

import numpy as np
import pandas as pd

import overparam as op
from overparam.numerics.arrays import Array
from overparam.report.claims import OURS, Claim, Control, Outcome
from overparam.report.findings import every, within
from overparam.report.outcomes import below, falls, mean_near, rises

# Which way each risk must move in each regime, if it is to reach its limit.
REGIME_TRENDS = {1: (falls, falls), 2: (rises, falls), 3: (rises, rises)}
_RISKS = "regression", "classification"

# From the data of Ardeshir, Sanford and Hsu (2021), MIT licence: their trials, and (n, d): chance.
PUBLISHED = {
    "gaussian": (
        800,
        {(40, 150): 0.15125, (40, 200): 0.4275, (40, 300): 0.8125, (40, 400): 0.9525}
        | {(50, 200): 0.09625, (50, 300): 0.50125, (60, 400): 0.605, (60, 500): 0.8475}
        | {(80, 700): 0.81125, (98, 900): 0.8325},
    ),
    "uniform": (400, {(40, 300): 0.825}),
    "rademacher": (400, {(40, 300): 0.8325}),
    "laplace": (400, {(40, 300): 0.7975}),
}


def moves_towards(regime: int, rows: pd.DataFrame) -> Outcome:
    first, second = (
        trend(f"the {name} risk", rows, "n", f"{name}_risk")
        for trend, name in zip(REGIME_TRENDS[regime], _RISKS, strict=True)
    )
    return first & second


def theorem_1(frame: pd.DataFrame) -> list[Claim]:
    def moves(regime: int, towards: int) -> Outcome:
        return moves_towards(towards, frame[frame["regime"] == regime])

    return [
        Claim(
            f"theorem-1-approach-{regime}",
            "Thesis, Theorem 1",
            f"In the middle of regime {regime}, the real interpolator's regression risk and the "
            "binary interpolator's classification risk move towards their limits as $n$ grows.",
            moves(regime, regime),
            Control(
                "The two risks move towards another regime's limits.", moves(regime, regime % 3 + 1)
            ),
        )
        for regime in REGIME_TRENDS
    ]


def approximation(frame: pd.DataFrame) -> Claim:
    last = frame[frame["n"] == frame["n"].max()]

    def test(formulas: pd.DataFrame) -> Outcome:
        gaps = [
            rows[f"{name}_risk"] - formulas[f"{name}_approximation"][q]
            for q, rows in last.groupby("q")
            for name in _RISKS
        ]
        return Outcome.of(
            every(*(within(gap, 0, 0.01) for gap in gaps)),
            "the largest gap to a simulated mean is {}; the test asks that each be clearly under "
            "0.01.",
            {"largest gap": round(max(abs(gap.mean()) for gap in gaps), 5)},
        )

    smallest = frame[frame["n"] == frame["n"].min()]
    return Claim(
        "finite-n-approximation",
        OURS,
        "At the largest $n$, the formulas for finite $n$ are within 0.01 of both of Theorem 1's "
        "risks, for every $q$.",
        test(last.groupby("q").first()),
        Control(
            "The formulas for the smallest $n$ give the risks at the largest.",
            test(smallest.groupby("q").first()),
        ),
    )


def support_map(frame: pd.DataFrame) -> Claim:
    def test(predicted: pd.Series | Array) -> Outcome:
        squares = ((frame["chance"] - predicted) ** 2).groupby(frame["distribution"]).mean()
        outcome = below("in the worst map, the root mean square gap", squares.max() ** 0.5, 0.05)
        return outcome.provided(frame["trials"].min() >= 100, "The trials are too few.")

    return Claim(
        "universal-transition",
        OURS,
        "For isotropic features with Gaussian, uniform, Rademacher or Laplace entries, Student's "
        "approximation gives the chance that every point is a support vector.",
        test(frame["approximation"]),
        Control(
            "Student's approximation for a tenth more features gives the same chances.",
            test(op.student_approximation(frame["n"], 1.1 * frame["d"])),
        ),
        method="The gap includes the sampling error of the map. With 100 trials or more, that "
        "alone cannot reach the threshold.",
    )


def against_published(frame: pd.DataFrame) -> Claim:
    def test(chances: pd.Series | Array) -> Outcome:
        gaps = chances - frame["published"]
        outcome = mean_near("the difference", gaps, 0, 0.05) & below(
            "the largest one", gaps.abs().max(), 0.1
        )
        return outcome.provided(frame["trials"].min() >= 400, "The trials are too few.")

    return Claim(
        "published-values",
        OURS,
        "Our estimates of the chance that every point is a support vector agree with those of "
        "Ardeshir, Sanford and Hsu.",
        test(frame["chance"]),
        Control(
            "The published chances are Student's approximation for a quarter more features.",
            test(op.student_approximation(frame["n"], 1.25 * frame["d"])),
        ),
        method="With 400 trials on each side, a difference has a standard error of at most 0.035. "
        "The largest may be three times that.",
    )


def sharpening(frame: pd.DataFrame) -> Claim:
    last = frame[frame["n"] == frame["n"].max()]
    chances, noise = last["chance"].to_numpy(), 3 * np.sqrt(0.09 / last["trials"].iloc[0])

    def test(few: float, many: float) -> Outcome:
        # Each must clear its threshold by three standard errors of a chance of 0.1.
        clear = [None if abs(room) < noise else bool(room > 0) for room in (0.1 - few, many - 0.9)]
        return Outcome.of(
            every(*clear),
            "at $n$ = {}, the chance is {} at the smaller $d$ and {} at the larger; the test asks "
            "for less than 0.1 and more than 0.9.",
            {"n": int(last["n"].iloc[0]), "chance at the smaller d": few, "at the larger": many},
        )

    return Claim(
        "n-log-n",
        "Thesis, Section 2.3",
        r"With isotropic Gaussian features, every point becomes a support vector at a $d$ of order "
        r"$n \log n$, which we read as between $n \log n$ and three times that.",
        test(chances[0], chances[-1]),
        Control(
            r"Every point is a support vector before $d$ reaches $1.5 \, n \log n$.",
            test(chances[0], chances[5]),
        ),
    )
