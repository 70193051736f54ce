"""The statements of Chapter 4, each with its test."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import stats

import overparam as op
from overparam.chapters.adversarial import Parameters
from overparam.report.claims import OURS, Amendment, Claim, Finding
from overparam.report.findings import always, every, positive, within

WINDOW = (0.15, 0.25)  # the decays that the thesis names
_LOW, _HIGH = 0.25, 0.9  # nearer to perfect than to guessing; nearly every input


def three_risks(frame: pd.DataFrame) -> list[Claim]:
    window, imperfect = (
        frame[frame["m"].between(*WINDOW)],
        frame[frame["classification_risk"] > 0.02],
    )
    return [
        Claim(
            "figure-4-1",
            "Thesis, Figure 4.1",
            f"For $m$ from {WINDOW[0]} to {WINDOW[1]}, classification risk is low (we ask for less "
            f"than {_LOW}) and adversarial risk is very high (more than {_HIGH}).",
            always(_fragile(window)),
            {
                "largest classification risk": window["classification_risk"].max(),
                "least adversarial risk": window["adversarial_risk"].min(),
            },
        ),
        Claim(
            "only-near-perfect-is-robust",
            "Thesis, Section 4.2.2",
            "Adversarial examples are everywhere unless the classification risk is very close to "
            "0, which we read as 0.02.",
            always(imperfect["adversarial_risk"] > _HIGH),
            {
                "decays above that risk": len(imperfect),
                "their least adversarial risk": imperfect["adversarial_risk"].min(),
            },
        ),
    ]


def variants(frame: pd.DataFrame) -> list[Claim]:
    rows = frame.set_index("variant")
    remarks = {
        "near-training-points": ("For the binary interpolator", ["binary interpolator"]),
        "svm-too": ("For the SVM too", ["SVM"]),
        "legendre-too": ("With Legendre features too", ["Legendre", "Legendre, SVM"]),
        "real-labels-too": ("With real labels too", ["real labels", "Legendre, real labels"]),
    }
    return [
        Claim(
            name,
            "Thesis, Section 4.3",
            f"{opening}, errors gather near the training points and expose nearly every input.",
            (_fragile(rows.loc[chosen]) & (rows.loc[chosen, "share_near"] > 1 / 3)).all(),
            {
                "share of errors in the nearest third of the line": rows["share_near"][
                    chosen
                ].min(),
                "adversarial risk": rows["adversarial_risk"][chosen].min(),
            },
        )
        for name, (opening, chosen) in remarks.items()
    ]


def defences(frame: pd.DataFrame) -> list[Claim]:
    risks = frame.groupby("added")["adversarial_risk"].mean()
    random = frame[frame["added"] == "random points"]["adversarial_risk"]
    tested = frame["points"].nunique() > 1
    return [
        Claim(
            "figure-4-2-b",
            "Thesis, Figure 4.2b",
            "Training on the adversarial points makes adversarial examples rarer.",
            risks["troughs"] < risks["nothing"] - 1e-9 if tested else None,
            {"adversarial risk before": risks["nothing"], "after": risks["troughs"]},
        ),
        Claim(
            "placement-matters",
            OURS,
            "As many extra points, placed at random or in a finer grid, help less.",
            every(positive(random - risks["troughs"]), risks["a finer grid"] > risks["troughs"])
            if tested
            else None,
            {"at random": random.mean(), "in a finer grid": risks["a finer grid"]},
        ),
    ]


def random_noise(pattern: op.SignPattern, P: Parameters, points: int = 20_000) -> Claim:
    def moved_at_random(rng: Generator) -> dict[str, float]:
        x = rng.uniform(-1, 1, points)
        moved = np.clip(x + rng.uniform(-P.epsilon, P.epsilon, points), -1, 1)
        return {"noisy": np.mean(pattern.labels(moved) != op.sign(x))}

    frame = op.sweep(moved_at_random, trials=P.trials, seed=(P.seed, "noise"))
    frame["clean"] = pattern.classification_risk()
    return Claim(
        "random-noise",
        "Thesis, Section 4.2.2",
        r"Random noise in $x$ hardly changes the error. We allow $\varepsilon / 4$, which is "
        "what it costs a perfect classifier.",
        within(frame["noisy"] - frame["clean"], 0, P.epsilon / 4),
        {"clean": frame["clean"].mean(), "with noise": frame["noisy"].mean()},
    )


def conjecture(frame: pd.DataFrame, f: op.FourierSeries, P: Parameters) -> list[Claim]:
    # All but the true feature are scaled, so that survival stays as it is.
    unweighted, is_true = op.FourierFeatures(np.ones(P.d), epsilon=P.epsilon), np.arange(P.d) == 1
    scaled = pd.DataFrame(
        unweighted.risks(np.where(is_true, 1, factor) * f.coefficients)
        for factor in 2.0 ** np.arange(-4, 2)
    )
    risk = frame["adversarial_risk"].round(9)
    causes = frame.assign(ratio=frame["contamination"] / frame["survival"])
    survival, contamination, ratio = (
        _rank_correlation(risk, causes[name]) for name in ("survival", "contamination", "ratio")
    )
    held = _rank_correlation(scaled["adversarial_risk"].round(9), scaled["contamination"])
    return [
        Claim(
            "conjecture",
            "Thesis, Section 4.2.2",
            "Higher contamination and lower survival go with higher adversarial risk.",
            every(_above_zero(ratio), _above_zero(-survival)),
            {"rank correlation with CN / SU": ratio, "with SU": survival},
        ),
        Claim(
            "contamination-alone",
            "Thesis, Section 4.2.2",
            "Rising contamination signals poorer adversarial performance.",
            _above_zero(contamination),
            {
                "rank correlation with CN along the sweep": contamination,
                "the same at a fixed survival": held,
            },
            Amendment(
                "ambiguity",
                "It does at a fixed survival. Along Figure 4.1 survival changes far more, and "
                "decides the outcome.",
                _above_zero(held),
            ),
        ),
    ]


def grid_attacks(frame: pd.DataFrame) -> Claim:
    worst = frame.iloc[int((frame["exact"] - frame["reported"]).round(9).argmax())]
    return Claim(
        "grids-miss",
        OURS,
        "An attack on a grid can report less than half of the true adversarial risk.",
        worst["reported"] < worst["exact"] / 2,
        {name: worst[name] for name in ("m", "points", "reported", "exact")},
    )


def _fragile(rows: pd.DataFrame) -> pd.Series:
    return (rows["classification_risk"] < _LOW) & (rows["adversarial_risk"] > _HIGH)


def _rank_correlation(risk: pd.Series, cause: pd.Series) -> float:
    return float(stats.spearmanr(risk, cause).statistic) if risk.nunique() > 1 else np.nan


def _above_zero(value: float) -> Finding:
    return None if np.isnan(value) else value > 0
