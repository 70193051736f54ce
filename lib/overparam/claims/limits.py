"""The statements of Chapter 8, each with its test."""

import numpy as np
import pandas as pd
from scipy import stats

from overparam.report.claims import OURS, Claim
from overparam.report.findings import LEVEL, ends, every, falls, rises, within

# Which way each risk must move in each regime, if it is to reach its limit.
_TRENDS = {1: (falls, falls), 2: (rises, falls), 3: (rises, rises)}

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


def theorem_1(frame: pd.DataFrame) -> list[Claim]:
    claims = []
    for regime, (regression, classification) in _TRENDS.items():
        rows = frame[frame["regime"] == regime]
        claims.append(
            Claim(
                f"theorem-1-approach-{regime}",
                "Thesis, Theorem 1",
                f"In regime {regime}, both risks move towards their limits as $n$ grows.",
                every(
                    regression(rows, "n", "regression_risk"),
                    classification(rows, "n", "classification_risk"),
                ),
                ends(rows, "n", regression="regression_risk", classification="classification_risk"),
            )
        )
    last = frame[frame["n"] == frame["n"].max()]
    gaps = [
        rows[f"{name}_risk"] - rows[f"{name}_approximation"]
        for _, rows in last.groupby("q")
        for name in ("regression", "classification")
    ]
    close = Claim(
        "finite-n-approximation",
        OURS,
        "At the largest $n$, the approximation is within 0.01 of both risks for every $q$.",
        every(*(within(gap, 0, 0.01) for gap in gaps)),
        {"largest gap": max(abs(gap.mean()) for gap in gaps)},
    )
    return [*claims, close]


def support_map(frame: pd.DataFrame) -> Claim:
    # The squared gap, less what sampling alone adds to it.
    excess = (frame["chance"] - frame["approximation"]) ** 2 - frame["stderr"] ** 2
    gaps = excess.groupby(frame["distribution"], sort=False).mean().clip(lower=0) ** 0.5
    return Claim(
        "universal-transition",
        OURS,
        "Student's approximation describes the map of every distribution, with a typical gap "
        "below 0.05.",
        (gaps < 0.05).all() if frame["stderr"].max() < 0.05 else None,
        {f"root mean square gap, {name}": gap for name, gap in gaps.items()},
    )


def against_published(frame: pd.DataFrame) -> Claim:
    spread = np.sqrt(frame["published"] * (1 - frame["published"]) / frame["trials"])
    scores = (frame["chance"] - frame["published"]).abs() / np.hypot(
        spread, frame["published_stderr"]
    )
    return Claim(
        "published-values",
        OURS,
        "Our estimates agree with those of Ardeshir, Sanford and Hsu.",
        scores.max() < stats.norm.isf(LEVEL / len(frame)),
        {"cases": len(frame), "largest gap, in standard errors": scores.max()},
    )


def sharpening(frame: pd.DataFrame) -> Claim:
    last = frame[frame["n"] == frame["n"].max()]
    below, above = last.iloc[0], last.iloc[-1]
    return Claim(
        "n-log-n",
        "Thesis, Section 2.3",
        r"Every point is a support vector once $d$ is of order $n \log n$. We ask for a chance "
        r"below 0.1 at $d = n \log n$, and above 0.9 at three times that.",
        every(_clears(0.1 - below["chance"], below), _clears(above["chance"] - 0.9, above)),
        {
            "n": int(below["n"]),
            "chance at n log n": below["chance"],
            "at 3 n log n": above["chance"],
        },
    )


def _clears(room: float, row: pd.Series) -> bool | None:
    """Whether `room` is positive, by three standard errors of a chance of 0.1."""
    return None if abs(room) < 3 * np.sqrt(0.09 / row["trials"]) else bool(room > 0)
