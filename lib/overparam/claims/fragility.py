"""The statements of Chapter 14, each with its test and its control. Neither source makes them."""

import numpy as np
import pandas as pd
from scipy import special

import overparam as op
from overparam.chapters.fragility import Parameters
from overparam.claims.svm_theory import FINITE_SIZE, measures
from overparam.report.claims import OURS, Claim, Control, Outcome
from overparam.report.formulas import follows
from overparam.report.outcomes import always, falls, mean_above, mean_below, rises

_T = 5  # the theorem's bounds then fail with a chance of at most 1.5e-5
_POINTS = 20_000


def exact_risk(P: Parameters) -> Claim:
    rng, variances = op.random_stream(P.seed, "attacked points"), np.r_[1, np.full(20, 0.05)]
    problem = op.GaussianFeatures(variances, attack=op.Ball(P.eta))
    blind, rows = [], []
    for size in (0, 0.1, 0.3, 1):
        w, s = np.r_[1, size * rng.standard_normal(20)], problem.sample(_POINTS, rng)
        moved = s.X - P.eta * np.outer(s.y, w / np.linalg.norm(w))
        wrong = np.mean(s.y * (moved @ w) < 0)
        rows.append({"size": size, "wrong": wrong, "points": _POINTS, **problem.risks(w)})
        along_truth = op.Ellipsoid(P.eta, np.eye(21)[0])
        blind.append(
            op.GaussianFeatures(variances, attack=along_truth).risks(w)["adversarial_risk"]
        )
    frame, rivals = pd.DataFrame(rows), {r"The true weight stands in for $\|w\|$.": blind}
    return Claim(
        "gaussian-adversarial-risk",
        OURS,
        r"The share of new points that a move of length $\varepsilon$ makes wrong is "
        r"$\Pr(\mathrm{SU} |g| + \mathrm{CN} h < \varepsilon \|w\|)$.",
        *follows(
            "the share",
            frame,
            "wrong",
            frame["adversarial_risk"],
            cells=["size"],
            trials="points",
            rivals=rivals,
        ),
    )


def theorem(ensemble: op.Bilevel, eta: float) -> dict[str, float]:
    """The strength, and the theorem's two bounds."""
    n, s, tail = ensemble.n, ensemble.s, float(ensemble.d - ensemble.s)
    rho = n * ensemble.head / (tail * ensemble.tail)
    most = rho * ((1 + (s**0.5 + _T) / n**0.5) / (1 - (n**0.5 + _T) / tail**0.5)) ** 2
    spread = np.sqrt(most / (1 + most) + ensemble.tail / ensemble.head)
    least_risk = 2 * special.ndtr(eta / spread) - 1
    return {"rho": rho, "most_alignment": np.sqrt(most / (1 + most)), "least_risk": least_risk}


def in_the_limit(frame: pd.DataFrame) -> list[Claim]:
    real, binary = (frame[frame["learner"].str.startswith(kind)] for kind in ("real", "binary"))
    sharp = np.sqrt(real["rho"] / (1 + real["rho"]))

    def bounded(factor: float) -> Outcome:
        inside = frame["alignment"] <= factor * frame["most_alignment"]
        return always(
            "both bounds hold", inside & (frame["adversarial_risk"] >= frame["least_risk"])
        )

    def accurate(power: float) -> Outcome:
        return falls(
            "the classification risk", binary, "n", "classification_risk", faster_than=power
        )

    return [
        Claim(
            "fragile-bounds",
            OURS,
            "In the middle regime, both interpolators keep the theorem's bounds on the alignment "
            "and on the adversarial risk, in every draw.",
            bounded(1),
            Control("The alignment is at most 0.85 of its bound.", bounded(0.85)),
        ),
        Claim(
            "fragile-bound-is-met",
            OURS,
            r"There the real interpolator has the alignment $\sqrt{\rho / (1 + \rho)}$.",
            *follows(
                "the alignment", real, "alignment", sharp, cells=["n"], error=real["n"] ** -0.75
            ),
            method="The other favoured features take a share of the order $s / n$.",
        ),
        Claim(
            "accurate-and-fragile",
            OURS,
            "There the binary interpolator's classification risk falls faster than $n^{-1/4}$, "
            "while its adversarial risk rises.",
            accurate(0.25) & rises("the adversarial risk", binary, "n", "adversarial_risk"),
            Control(r"The first falls faster than $n^{-1/2}$.", accurate(0.5)),
        ),
    ]


def loss_decides(frame: pd.DataFrame, floor: float) -> list[Claim]:
    rows = measures(frame.dropna(subset="formula_alignment"), ["alignment", "adversarial_risk"])
    error = 1 / (rows["n"] * rows["formula_support_fraction"])
    noisy = frame[frame["flips"] > 0].set_index(["learner", "rho"]).sort_index()
    lost = (noisy["adversarial_risk"] - floor) / (1 - floor)  # of what the true classifier keeps
    expected = (noisy["formula_adversarial_risk"] - floor) / (1 - floor)

    def parted(rho: float) -> Outcome:
        what = "the share of the safe points that the {} loses"
        return mean_above(what.format("SVM"), lost["SVM", rho], 0.9) & mean_below(
            what.format("robust SVM"), lost["robust SVM", rho], 0.1
        )

    far = expected["SVM", 1000].max() > 0.9 and expected["robust SVM", 1000].max() < 0.1
    return [
        Claim(
            "svm-formula-under-attack",
            OURS,
            "The formula gives the alignment and the adversarial risk of the hard-margin and the "
            r"robust SVM, for $\rho$ from 0.01 to 1,000, with flips and without.",
            *follows(
                "the two",
                rows,
                "value",
                rows["formula"],
                cells=["rho"],
                curves=["of", "flips", "learner"],
                error=error,
            ),
            method=FINITE_SIZE,
        ),
        Claim(
            "loss-decides-robustness",
            OURS,
            r"With flipped labels and $\rho = 1000$, the hard-margin SVM loses over nine tenths of "
            "the points that the true classifier keeps under attack, and the robust SVM under one "
            "tenth.",
            parted(1000).provided(far, "By the formula, these parameters need a larger strength."),
            Control(r"The same is true at $\rho = 10$.", parted(10)),
        ),
    ]


def l1_escapes(frame: pd.DataFrame, floor: float) -> Claim:
    excess = frame.pivot_table("adversarial_risk", ["flips", "trial"], "learner") - floor

    def escapes(flips: float) -> Outcome:
        rows = excess.xs(flips)
        return mean_above(
            "a quarter of the SVM's excess, less the other's", rows["SVM"] / 4 - rows["l1 SVM"], 0
        )

    return Claim(
        "l1-escapes",
        OURS,
        r"On 64 clean points in the middle regime, with one true feature, the $\ell_1$ SVM's "
        "adversarial risk is less than a quarter as far above the floor as the SVM's.",
        escapes(0),
        Control("The same is true with flipped labels.", escapes(frame["flips"].max())),
    )
