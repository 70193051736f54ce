"""The statements of Chapter 11, each with its test and its control. Neither source makes them."""

import pandas as pd

import overparam as op
from overparam.numerics.arrays import Array
from overparam.report.claims import OURS, Claim, Control, Outcome
from overparam.report.findings import by_trial
from overparam.report.outcomes import always, below, mean_below, mean_near

# The l1 SVM in the data of Ardeshir, Sanford and Hsu (2021), MIT licence. (n, d): chance.
PUBLISHED = {
    (10, 100): 0.55,
    (10, 200): 0.675,
    (10, 800): 0.8275,
    (20, 200): 0.22,
    (20, 500): 0.48,
    (30, 500): 0.2075,
    (40, 500): 0.0775,
}
PUBLISHED_TRIALS = 400

_TOO_FEW = "The trials are too few."
_LARGE = 10**4  # the formula neglects terms of the order of s / n
_TOO_SMALL = f"The largest $n$ is under {_LARGE:,}."


def condition(frame: pd.DataFrame) -> Claim:
    def test(predicted: pd.Series) -> Outcome:
        outcome = always(
            "the condition predicts whether they are equal", predicted == frame["equal"]
        )
        return outcome.provided(frame["equal"].nunique() == 2, "Only one of the cases came up.")

    return Claim(
        "multiclass-condition",
        OURS,
        "The multiclass SVM is the interpolator of the centred one-hot targets $Z$ if and only if "
        "no rival's entry of $K^{-1} Z$ is positive.",
        test(frame["condition"]),
        Control(
            "It is enough that each point's own entry is positive.", test(frame["own_class_only"])
        ),
        method="The SVM comes from the binary solver, which knows nothing of the condition.",
    )


def classes_support(frame: pd.DataFrame) -> Claim:
    def test(predicted: pd.Series | Array) -> Outcome:
        squares = ((frame["chance"] - predicted) ** 2).groupby(frame["classes"]).mean()
        outcome = below("on the worst curve, the root mean square gap", squares.max() ** 0.5, 0.05)
        return outcome.provided(frame["trials"].min() >= 100, _TOO_FEW)

    return Claim(
        "multiclass-proliferation",
        OURS,
        "For equal variances, Student's approximation with $n (k - 1)$ constraints gives the "
        "chance that the multiclass SVM interpolates.",
        test(frame["approximation"]),
        Control(
            "The chance is the same for any number of classes.",
            test(op.student_approximation(frame["n"], frame["d"])),
        ),
        method="The threshold is that of the same test for two classes, in Chapter 9.",
    )


def many_classes(frame: pd.DataFrame) -> Claim:
    last = frame[frame["n"] == frame["n"].max()]

    def test(formula: pd.Series) -> Outcome:
        gaps = (last["classification_risk"] - formula).groupby([last["t"], last["q"]]).mean()
        outcome = below("the largest gap to a simulated mean", round(gaps.abs().max(), 3), 0.03)
        return outcome.provided(last["n"].iloc[0] >= _LARGE, _TOO_SMALL)

    first = frame[frame["n"] == frame["n"].min()]["approximation"]
    return Claim(
        "multiclass-approximation",
        OURS,
        "At the largest $n$, the formula for finite $n$ gives the interpolator's classification "
        "risk with many classes.",
        test(last["approximation"]),
        Control(
            "The formula for the smallest $n$ gives the risk at the largest.",
            test(first.set_axis(last.index)),
        ),
        method="The threshold is ten times the error with which a risk is integrated.",
    )


def pace(frame: pd.DataFrame) -> list[Claim]:
    drawn = frame[frame["trial"].notna()]
    last = drawn[drawn["n"] == drawn["n"].max()].groupby("t").mean()
    shift = (last.index[-1] - last.index[0]) / 2
    conditions = (
        shift >= 0.05 and last["n"].iloc[0] >= _LARGE,
        f"This needs values of $t$ that are 0.1 apart, and $n$ of at least {_LARGE:,}.",
    )

    def moves(points: pd.Series) -> Outcome:
        what = "from the least $t$ to the largest, the change in the halfway point"
        return below(what, round(points.iloc[-1] - points.iloc[0], 3), -shift / 2).provided(
            *conditions
        )

    def nearer(guide: str, other: str) -> Outcome:
        first, second = ((last[name] - last["simulated"]).abs().iloc[-1] for name in (guide, other))
        what = "for the largest $t$, the first gap over the second"
        return below(what, round(first / second, 2), 0.5).provided(*conditions)

    return [
        Claim(
            "classes-move-the-threshold",
            OURS,
            "With $n^t$ classes the classification threshold moves down, and at our largest $n$ "
            "it has come at least half of the limit's $t/2$.",
            moves(last["simulated"]).provided(
                moves(last["predicted"]).finding, "By the formula, this $n$ is too small."
            ),
            Control("More classes move the threshold up.", moves(-last["simulated"])),
        ),
        Claim(
            "classes-limit-is-slow",
            OURS,
            "At our largest $n$, the simulated halfway point is much closer to the formula's than "
            "to the limiting threshold.",
            nearer("predicted", "threshold"),
            Control(
                "The halfway point is much closer to the limit than to the formula's.",
                nearer("threshold", "predicted"),
            ),
        ),
    ]


def against_published(frame: pd.DataFrame) -> Claim:
    published = frame["published"]
    errors = (published * (1 - published) * (1 / frame["trials"] + 1 / PUBLISHED_TRIALS)) ** 0.5

    def test(chances: pd.Series) -> Outcome:
        scores = (chances - published) / errors
        pooled = abs(scores.sum()) / len(scores) ** 0.5
        outcome = below("in standard errors, the largest difference", scores.abs().max(), 3.5)
        outcome &= below("the pooled one", pooled, 3)
        return outcome.provided(frame["trials"].min() >= 100, _TOO_FEW)

    return Claim(
        "l1-published-values",
        OURS,
        r"Our chances that every point is a support vector of the $\ell_1$ SVM agree with those "
        "of Ardeshir, Sanford and Hsu, to within the sampling error.",
        test(frame["chance"]),
        Control(
            "The published chances are a quarter lower than ours.", test(0.75 * frame["chance"])
        ),
        method="The largest of seven differences may be a little more than the usual three "
        "standard errors. With 100 trials or more, the pooled test finds a common shift of 0.06.",
    )


def spread(frame: pd.DataFrame) -> Claim:
    def kept(norm: int) -> pd.Series:
        spreads = by_trial(frame[frame["norm"] == norm], "d", "spread")
        return spreads.iloc[:, -1] / spreads.iloc[:, 0]

    def test(fast: int, slow: int) -> Outcome:
        return mean_near("the first factor", kept(fast), 1 / 8, 0.06) & mean_below(
            "the first over the second", kept(fast) / kept(slow), 0.5
        )

    return Claim(
        "l1-proliferates-slowly",
        OURS,
        "With 64 times as many features, the spread of the Euclidean SVM's multipliers shrinks "
        r"by a factor near 1/8, and that of the $\ell_1$ SVM's by far less.",
        test(2, 1),
        Control(r"It is the $\ell_1$ SVM's spread that shrinks by 1/8.", test(1, 2)),
    )
