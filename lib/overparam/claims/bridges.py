"""The statements of Chapter 8, each with its test and its control. Neither source makes them."""

import pandas as pd

from overparam.chapters.bridges import Parameters
from overparam.report.claims import OURS, Claim, Control, Outcome
from overparam.report.outcomes import above, agree, falls, near, rises


def ridge_as_robustness(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    fits = frame.groupby("lambda").first()
    # If only the two innermost points have a hinge, a whole interval of weights is best.
    unique = fits["ridge"] * 3 / P.n < 1

    def same(other: str, tolerance: float, factor: float = 1) -> Outcome:
        gaps = factor * fits["ridge"] / fits[other] - 1
        gaps = gaps[unique] if other == "robust" else gaps
        return agree("the two weights, relative to their size,", gaps, tolerance)

    wrong = "The same holds for a true weight that is 1% larger."
    return [
        Claim(
            "ridge-is-squared-hinge",
            OURS,
            r"The true weight of the hard-margin SVM on ridge features of strength $\lambda$ is "
            r"that of scikit-learn's squared-hinge SVM with $C = 1 / (2\lambda^2)$.",
            same("squared_hinge", 1e-4),
            Control(wrong, same("squared_hinge", 1e-4, 1.01)),
        ),
        Claim(
            "ridge-is-robust",
            OURS,
            "The true weight of the hard-margin SVM on ridge features minimises the worst-case "
            "length of the vector of hinges, for a matching budget on the summed squared moves.",
            same("robust", 1e-3),
            Control(wrong, same("robust", 1e-3, 1.01)),
            method="The worst disturbance is found by climbing from random starts, and the best "
            "weight by a search along the line. Neither uses the proposition's formula.",
        ),
    ]


def certified_radii(frame: pd.DataFrame) -> Claim:
    def test(radius: str) -> Outcome:
        room = (frame["least_native"] / frame[radius]).min()
        return (
            rises("the margin", frame, "d", "feature_margin")
            & falls("the radius", frame, "d", radius)
            & above("the least ratio of a native margin to the radius", room, 1)
        )

    return Claim(
        "certified-radius-shrinks",
        OURS,
        "As Fourier features are added, the interpolator's margin among features rises, and the "
        "radius that it certifies among inputs falls. No label changes within that radius of a "
        "training point.",
        test("certified_radius"),
        Control(
            "The margin itself, not divided by the speed, is such a radius.", test("feature_margin")
        ),
    )


def risks(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    ball, ellipsoid = (rows["adversarial_risk"] for _, rows in frame.groupby("shape"))
    floor, hard_margin = min(P.epsilon, 1), ball[frame["budget_over_margin"] < 1].item()
    exposed = hard_margin > floor + 0.01, "Here there are no adversarial examples to remove."
    model = "On the Fourier features of Chapter 4, robustness to"

    def unchanged(found: pd.Series) -> Outcome:
        what = "at the best budget, the adversarial risk"
        return near(what, found.min(), hard_margin, 0.01).provided(*exposed)

    def at_floor(found: pd.Series) -> Outcome:
        what = "at the worst budget, the adversarial risk"
        return near(what, found.max(), floor, 1e-6).provided(*exposed)

    return [
        Claim(
            "ball-does-not-help",
            OURS,
            f"{model} a ball of feature disturbances leaves the SVM's adversarial risk as it was.",
            unchanged(ball),
            Control("Robustness to the ellipsoid leaves the risk as it was.", unchanged(ellipsoid)),
        ),
        Claim(
            "ellipsoid-helps",
            OURS,
            rf"{model} an ellipsoid that is shaped by frequency brings the adversarial risk down "
            r"to its floor $\varepsilon$.",
            at_floor(ellipsoid),
            Control("Robustness to a ball brings the risk down to its floor.", at_floor(ball)),
        ),
    ]
