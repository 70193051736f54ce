"""The statements of Chapter 9, each with its test."""

import pandas as pd

from overparam.report.claims import OURS, Claim
from overparam.report.findings import ends, every, falls, positive, rises


def narrowing(frame: pd.DataFrame) -> list[Claim]:
    last = frame[frame["narrowness"] == frame["narrowness"].max()]
    return [
        Claim(
            "proliferation-on-real-data",
            OURS,
            "As the kernel narrows, the fraction of support vectors rises to 1.",
            every(
                rises(frame, "narrowness", "support_fraction"),
                positive(last["support_fraction"] - 0.99),
            ),
            ends(frame, "narrowness", fraction="support_fraction"),
        ),
        Claim(
            "middle-regime-on-real-data",
            OURS,
            "With the narrowest kernel the interpolator's squared error is above 0.9, and its "
            "classification error below 5%.",
            every(
                positive(last["squared_error"] - 0.9), positive(0.05 - last["interpolator_error"])
            ),
            {
                "squared error": last["squared_error"].mean(),
                "classification error": last["interpolator_error"].mean(),
                "nearest neighbour's": last["neighbour_error"].mean(),
            },
        ),
    ]


def random_features(frame: pd.DataFrame) -> Claim:
    gaps = frame.assign(gap=(frame["support_fraction"] - frame["kernel_support_fraction"]).abs())
    return Claim(
        "random-features-level-off",
        OURS,
        "With more random features, the fraction of support vectors approaches the kernel's.",
        falls(gaps, "d", "gap"),
        ends(frame, "d", fraction="support_fraction")
        | {"kernel": frame["kernel_support_fraction"].mean()},
    )


def centring(frame: pd.DataFrame) -> Claim:
    raw, centred, mended = frame["equals_least_squares"]
    counts = frame["support_vectors"].astype(float)
    return Claim(
        "centring-trap",
        OURS,
        "With unequal classes, centring the features breaks the equality of the SVM and least "
        "squares, and an intercept restores it.",
        bool(mended and not centred) if raw else None,
        {
            f"support vectors, {case}": count
            for case, count in zip(frame["features"], counts, strict=True)
        },
    )
