"""The statements of Chapter 7, each with its test. Neither source makes them."""

import pandas as pd

from overparam.chapters.bridges import Parameters
from overparam.report.claims import OURS, Claim
from overparam.report.findings import ends, every, falls, rises
from overparam.report.numbers import bound


def ridge_as_robustness(frame: pd.DataFrame) -> list[Claim]:
    gap = (frame["squared_hinge"] / frame["ridge"] - 1).abs().max()
    at_ridge = frame[frame["factor"] == 1].set_index("lambda")["worst_loss"]
    regret = (at_ridge / frame.groupby("lambda")["worst_loss"].min() - 1).max()
    return [
        Claim(
            "ridge-is-squared-hinge",
            OURS,
            r"The hard-margin SVM on ridge features is the squared-hinge SVM with "
            r"$C = 1 / (2\lambda^2)$.",
            gap < 1e-4,
            {"relative gap to scikit-learn, at most": bound(gap, 1e-4)},
        ),
        Claim(
            "ridge-is-robust",
            OURS,
            "Its weight also minimises the worst-case length of the vector of hinges.",
            regret < 1e-6,
            {"relative gain of any other weight tried, at most": bound(regret, 1e-6)},
        ),
    ]


def certified_radii(frame: pd.DataFrame) -> Claim:
    ratios = frame["least_native"] / frame["certified_radius"]
    return Claim(
        "certified-radius-shrinks",
        OURS,
        "As $d$ grows the margin among features rises, and the radius that it certifies among "
        "inputs falls. No training point has a sign change within that radius.",
        every(
            rises(frame, "d", "feature_margin"),
            falls(frame, "d", "certified_radius"),
            ratios.min() >= 1,
        ),
        ends(frame, "d", margin="feature_margin", radius="certified_radius")
        | {"least native margin over radius": ratios.min()},
    )


def risks(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    ball, ellipsoid = (rows["adversarial_risk"] for _, rows in frame.groupby("shape"))
    floor, hard_margin = min(P.epsilon, 1), ball[frame["budget_over_margin"] < 1].item()
    exposed = hard_margin > floor + 0.01  # otherwise there is nothing to remove
    return [
        Claim(
            "ball-does-not-help",
            OURS,
            "Robustness to a ball of features leaves the adversarial risk of Chapter 4 as it was.",
            hard_margin - ball.min() < 0.01 if exposed else None,
            {"hard margin": hard_margin, "best budget": ball.min()},
        ),
        Claim(
            "ellipsoid-helps",
            OURS,
            "Robustness to an ellipsoid shaped by frequency brings it down to the floor.",
            ellipsoid.max() < floor + 1e-6 if exposed else None,
            {"worst budget": ellipsoid.max(), "floor": floor},
        ),
    ]
