"""The statements of Chapter 10, each with its test and its control. Neither source makes them."""

import numpy as np
import pandas as pd

import overparam as op
from overparam.chapters.benign_overfitting import Parameters
from overparam.claims.limits import REGIME_TRENDS, moves_towards
from overparam.report.claims import OURS, Claim, Control, Outcome
from overparam.report.findings import by_trial
from overparam.report.outcomes import (
    agree,
    always,
    falls,
    mean_above,
    mean_below,
    mean_near,
    rises,
)

_RATIO = "the simulated risk over the formula"
_POOLED = "Each trial gives the mean of its ratios, and the trials are independent."


def _ratios(rows: pd.DataFrame, formula: pd.Series, risk: str = "regression_risk") -> pd.Series:
    return (rows[risk] / formula).groupby(rows["trial"]).mean()


def double_descent(frame: pd.DataFrame, P: Parameters) -> Claim:
    drawn = frame.dropna()
    drawn = drawn[((drawn["d"] - P.n).abs() > 7) & (drawn["exact"] > 1e-9)]

    def test(formula: pd.Series) -> Outcome:
        sides = {"below": drawn[drawn["d"] < P.n], "above": drawn[drawn["d"] > P.n]}
        first, second = (
            mean_near(f"{side} the peak, {_RATIO}", _ratios(rows, formula), 1, 0.15)
            for side, rows in sides.items()
        )
        return first & second

    return Claim(
        "double-descent-exact",
        OURS,
        "For equal variances, the proposition gives the expected risk of least squares on both "
        "sides of the peak.",
        test(drawn["exact"]),
        Control(
            "The risk is a third larger than the proposition says.", test(drawn["exact"] * 4 / 3)
        ),
        method=f"{_POOLED} Sizes within 7 of the peak are left out, since there the risk has no "
        "fourth moment, and a standard error cannot be trusted.",
    )


def three_kinds(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    drawn = frame.dropna()
    kinds = dict(list(drawn.groupby("problem")))
    large = drawn[drawn["n"] >= P.n]

    def follows(formula: pd.Series) -> Outcome:
        first, second, third = (
            mean_near(f"for the {kind} spectrum, {_RATIO}", _ratios(rows, formula), 1, 0.25)
            for kind, rows in large.groupby("problem")
        )
        return first & second & third

    def sorts(benign: str, tempered: str, catastrophic: str) -> Outcome:
        level = kinds[tempered].groupby("trial")["regression_risk"].mean()
        return (
            falls("the first risk", kinds[benign], "n", "regression_risk")
            & mean_near("the second", level, 1, 0.5)
            & rises("the third", kinds[catastrophic], "n", "regression_risk")
        )

    return [
        Claim(
            "spectrum-formula",
            OURS,
            "The formula built on the cut-off gives the interpolator's risk under noise, for "
            "spectra of all three kinds.",
            follows(large["approximation"]),
            Control(
                r"The price is $\sum S_j^2 / n$.",
                follows(large["approximation"] / (1 + large["noise_price"])),
            ),
            method=f"The two largest sizes count. {_POOLED}",
        ),
        Claim(
            "three-kinds",
            OURS,
            r"With noise of variance 1 and more points, the interpolator's risk falls for the "
            r"bi-level spectrum, stays near 1 for $j^{-2}$, and rises for $e^{-\sqrt j}$.",
            sorts("benign", "tempered", "catastrophic"),
            Control(
                "The risk rises for $j^{-2}$, and is level for the fastest decay.",
                sorts("benign", "catastrophic", "tempered"),
            ),
        ),
    ]


def ranks(frame: pd.DataFrame) -> Claim:
    def test(estimate: pd.Series) -> Outcome:
        ratios = (estimate / frame["price"])[frame["head"] < 0.5]
        small = estimate.fillna(np.inf) < 0.5
        return always("the two are within a factor of 2", ratios.between(0.5, 2)) & always(
            "they agree on whether the price is below 1/2", small == (frame["price"] < 0.5)
        )

    return Claim(
        "effective-ranks",
        OURS,
        r"The sum $k^*/n + n/R_{k^*}$ is small just when the price of noise is, and is then of "
        "the same order.",
        test(frame["head"] + frame["tail"]),
        Control("The ratio $r_0 / n$ is small just when the price is.", test(frame["signal"])),
        method="The price is that of the formula built on the cut-off, and is not simulated.",
    )


def flips(frame: pd.DataFrame) -> Claim:
    survival = by_trial(frame, "label_noise", "survival")
    chances = survival.columns.to_numpy()[1:]
    ratios = survival.iloc[:, 1:].div(survival.iloc[:, 0], axis=0)

    def test(slope: float) -> Outcome:
        gaps = (ratios - (1 - slope * chances)).mean(axis=1)
        return mean_near("the measured factor less the predicted one", gaps, 0, 0.05)

    return Claim(
        "flips-shrink-survival",
        OURS,
        r"Flipping labels with the chance $\nu$ multiplies the binary interpolator's survival by "
        r"$1 - 2\nu$.",
        test(2),
        Control(r"Flipping labels multiplies the survival by $1 - \nu$.", test(1)),
    )


def noisy_regimes(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    drawn = frame.dropna()
    later, last = drawn[drawn["n"] > drawn["n"].min()], drawn[drawn["n"] == drawn["n"].max()]

    middles = op.Bilevel(P.max_n, 1.5, 1, 0.5).regime_middles

    def moves(regime: int, towards: int) -> Outcome:
        return moves_towards(towards, later[later["q"] == middles[regime - 1]])

    def close(formulas: pd.DataFrame) -> Outcome:
        gaps = [
            last.groupby("q")[f"{name}_risk"].mean()
            - formulas.groupby("q")[f"{name}_approximation"].first()
            for name in ("regression", "classification")
        ]
        outcome = agree("the simulated means and the formulas", gaps, 0.01)
        return outcome.provided(
            P.max_n >= 1e5 * max(1, P.noise**4), "The largest $n$ is too small."
        )

    # Noise adds a term that falls with n, and can hide a rise in the regression risk for long.
    visible = P.noise <= 1 and P.max_n >= 10**5, "This needs more points, or less noise."
    return [
        *(
            Claim(
                f"theorem-1-with-noise-{regime}",
                OURS,
                f"In the middle of regime {regime}, with noisy targets and flipped labels, both "
                f"risks of Theorem 1 still move towards their limits.",
                moves(regime, regime).provided(*visible),
                Control(
                    "The two risks move towards another regime's limits.",
                    moves(regime, regime % 3 + 1),
                ),
                method="The two largest sizes count.",
            )
            for regime in REGIME_TRENDS
        ),
        Claim(
            "noisy-approximation",
            OURS,
            "At the largest $n$, the formulas for finite $n$ give both risks under noise.",
            close(last),
            Control(
                "The formulas for the smallest $n$ give the risks at the largest.",
                close(drawn[drawn["n"] == drawn["n"].min()]),
            ),
        ),
    ]


def ridge(frame: pd.DataFrame) -> list[Claim]:
    drawn = frame.dropna()
    spectra = dict(list(drawn.groupby("spectrum")))

    def gains(name: str) -> tuple[pd.Series, float]:
        """What the formula's best positive penalty saves in each trial, and should save."""
        risks = by_trial(spectra[name], "penalty", "regression_risk")
        formula = spectra[name].groupby("penalty")["approximation"].first()
        best = float(formula.index[1 + int(formula.iloc[1:].argmin())])
        return 1 - risks[best] / risks[0.0], 1 - formula[best] / formula[0.0]

    def helps(name: str) -> Outcome:
        return mean_above("the share of the risk that it saves", gains(name)[0], 0.5)

    def idle(name: str) -> Outcome:
        return mean_below("the share of the risk that it saves", gains(name)[0], 0.01)

    best = "The penalty is the one that the formula prefers, and so is not chosen from the trials."
    return [
        Claim(
            "ridge-helps-power-law",
            OURS,
            "With the variances $j^{-2}$ and noisy targets, a ridge penalty more than halves the "
            "interpolator's risk.",
            helps("power law").provided(gains("power law")[1] > 0.5, "The noise is too slight."),
            Control("A penalty halves the risk for the bi-level spectrum.", helps("bi-level")),
            method=best,
        ),
        Claim(
            "ridge-idle-bilevel",
            OURS,
            "With a bi-level spectrum whose tail shrinks the truth strongly, and moderate noise, "
            "a positive ridge penalty saves nothing.",
            idle("bi-level").provided(gains("bi-level")[1] < 0.01, "The noise is too strong."),
            Control("A positive penalty saves nothing for the power law.", idle("power law")),
            method=best,
        ),
    ]


def losses(frame: pd.DataFrame) -> list[Claim]:
    clean = frame[frame["labels"] == "clean"]

    def leads(a: float) -> Outcome:
        risks = by_trial(clean[clean["a"] == a], "learner", "classification_risk")
        return mean_below(
            "the SVM's risk over the interpolator's", risks["svm"] / risks["binary"], 0.5
        )

    def follows(learner: str) -> Outcome:
        rows = frame[frame["learner"] == learner]
        gaps = by_trial(
            rows.assign(gap=rows["classification_risk"] - rows["approximation"]), "a", "gap"
        )
        return mean_near("the simulated risk less the formula", gaps.mean(axis=1), 0, 0.02)

    return [
        Claim(
            "loss-matters-without-proliferation",
            OURS,
            "With the variances $j^{-2}$ and clean labels, the SVM makes less than half as many "
            "errors as the binary interpolator.",
            leads(2),
            Control("The SVM has that lead with equal variances.", leads(0)),
        ),
        Claim(
            "signs-pay-the-price",
            OURS,
            "The binary interpolator's classification risk is that of a fit to the true feature "
            "plus noise, with the price that the spectrum sets.",
            follows("binary"),
            Control("The same formula gives the SVM's risk.", follows("svm")),
            method="Each trial gives its mean over the exponents and both kinds of label.",
        ),
    ]
