"""The statements of Chapter 4, each with its test and its control."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

import overparam as op
from overparam.chapters.adversarial import Parameters
from overparam.report.claims import OURS, Amendment, Claim, Control, Outcome
from overparam.report.outcomes import above, always, below, mean_above, mean_near

WINDOW = (0.15, 0.25)  # the decays that the thesis names
_HIGH = 0.9  # nearly every input
_MODEL = "For the binary interpolator on Fourier features of variance $k^{-m}$,"


def three_risks(frame: pd.DataFrame) -> list[Claim]:
    def gap(rows: pd.DataFrame) -> Outcome:
        risk, adversarial = rows["classification_risk"], rows["adversarial_risk"]
        return above("the least adversarial risk", adversarial.min(), _HIGH) & Outcome.of(
            risk.max() < 0.25,
            "the classification risk runs from {} down to {}; the test asks that it be nearer to 0 "
            "than to guessing.",
            {"largest classification risk": risk.max(), "least": round(risk.min(), 9)},
        )

    def exposed(risk: float) -> Outcome:
        least = frame[frame["classification_risk"] >= risk]["adversarial_risk"].min()
        return above(f"from the risk {risk} up, the least adversarial risk", least, _HIGH)

    return [
        Claim(
            "figure-4-1",
            "Thesis, Figure 4.1",
            f"{_MODEL} the decays from {WINDOW[0]} to {WINDOW[1]} give a low classification risk "
            "and a very high adversarial risk.",
            gap(frame[frame["m"].between(*WINDOW)]),
            Control(
                "The range of decays starts at 0.05 instead.",
                gap(frame[frame["m"].between(0.05, WINDOW[1])]),
            ),
            method='The thesis gives no number for "low". The midpoint between a perfect '
            "classifier and guessing is the weakest sense that the word can bear, and the window's "
            "first decay meets it with little to spare. The evidence shows the whole range.",
        ),
        Claim(
            "only-near-perfect-is-robust",
            "Thesis, Section 4.2.2",
            f"{_MODEL} adversarial examples are everywhere unless the classification risk is very "
            "close to 0, which we read as below 0.02.",
            exposed(0.02),
            Control("Adversarial examples are everywhere at any classification risk.", exposed(0)),
        ),
    ]


def variants(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    rows = frame.set_index("variant")

    def test(chosen: pd.DataFrame) -> Outcome:
        share, risk = (
            chosen[name].min(skipna=False) for name in ("share_near", "adversarial_risk")
        )
        gather = above(
            "the least share of the errors in the nearest third of the line", share, 1 / 3
        )
        outcome = gather & above("the adversarial risk", risk, _HIGH)
        return outcome.provided(P.m <= WINDOW[1], "The thesis says so only of gentler decays.")

    remarks = {
        "near-training-points": ("the binary interpolator", ["binary interpolator"]),
        "svm-too": ("the SVM", ["SVM"]),
        "legendre-too": (
            "the interpolator and the SVM on Legendre features",
            ["Legendre", "Legendre, SVM"],
        ),
        "real-labels-too": (
            "real labels, on Fourier and on Legendre features,",
            ["real labels", "Legendre, real labels"],
        ),
    }
    return [
        Claim(
            name,
            "Thesis, Section 4.3",
            f"For {model} at the decay $m = {P.m:g}$, errors gather near the training points, and "
            "expose nearly every input.",
            test(rows.loc[chosen]),
            Control(
                "Errors gather in the two thirds of the line farthest from the training points.",
                test(rows.loc[chosen].assign(share_near=lambda r: (1 - r["share_near"]) / 2)),
            ),
            method="Errors that ignored the training points would put a third of their length in "
            "any third of the line.",
        )
        for name, (model, chosen) in remarks.items()
    ]


def defences(frame: pd.DataFrame) -> list[Claim]:
    risks = frame.groupby("added")["adversarial_risk"].mean()
    random = frame[frame["added"] == "random points"]["adversarial_risk"]
    tested = frame["points"].nunique() > 1, "There was no misclassified trough to add."

    def halves(added: str) -> Outcome:
        share = risks[added] / risks["nothing"] if risks["nothing"] else np.nan
        return below("the share of the adversarial risk that is left", share, 0.5).provided(*tested)

    def beats_both(added: str) -> Outcome:
        extra = round(risks["a finer grid"] - risks[added], 9)
        at_random = mean_above("the extra risk with random points", random - risks[added], 0)
        return (at_random & above("that with a finer grid", extra, 0)).provided(*tested)

    return [
        Claim(
            "figure-4-2-b",
            "Thesis, Figure 4.2b",
            "Adding the misclassified troughs to the training set makes adversarial examples "
            "rarer, which we read as removing most of the adversarial risk.",
            halves("troughs"),
            Control(
                "A finer grid of as many points stands in for the troughs.", halves("a finer grid")
            ),
        ),
        Claim(
            "placement-matters",
            OURS,
            "Extra training points lower the adversarial risk more if they lie in the troughs than "
            "if they lie at random or in a finer grid.",
            beats_both("troughs"),
            Control(
                "Adding no points does better than adding random ones or a finer grid.",
                beats_both("nothing"),
            ),
        ),
    ]


def random_noise(pattern: op.SignPattern, P: Parameters, points: int = 20_000) -> Claim:
    def moved_at_random(rng: Generator) -> dict[str, float]:
        x = rng.uniform(-1, 1, points)
        moved = np.clip(x + rng.uniform(-P.epsilon, P.epsilon, points), -1, 1)
        return {"noisy": np.mean(pattern.labels(moved) != op.sign(x))}

    def test(errors: ArrayLike) -> Outcome:
        change = np.subtract(errors, pattern.classification_risk())
        return mean_near("the change in the error", change, 0, P.epsilon / 4)

    noisy = op.sweep(moved_at_random, trials=P.trials, seed=(P.seed, "noise"))["noisy"]
    return Claim(
        "random-noise",
        "Thesis, Section 4.2.2",
        rf"{_MODEL} random noise of size $\varepsilon$ in the input hardly changes the error.",
        test(noisy),
        Control("An adversary chooses the noise.", test([pattern.adversarial_risk(P.epsilon)] * 2)),
        method=r"The tolerance $\varepsilon / 4$ is what such noise costs a perfect classifier.",
    )


def conjecture(frame: pd.DataFrame, pair: pd.DataFrame, P: Parameters) -> list[Claim]:
    risk = frame["adversarial_risk"].round(9).to_numpy()
    varies = np.ptp(risk) > 0.5, "The sweep does not cross the cliff."

    def follows(contamination: ArrayLike) -> Outcome:
        steps = np.diff(risk[np.argsort(contamination / frame["survival"].to_numpy())])
        return always("the next larger ratio has no less risk", steps >= 0).provided(*varies)

    def misleads(danger: pd.Series) -> Outcome:
        higher = np.subtract.outer(danger.to_numpy(), danger.to_numpy()) > 0
        drop = np.max(-np.subtract.outer(risk, risk), where=higher, initial=0)
        return above(
            "between two decays, the most by which the one with more of it is safer", drop, 0.5
        ).provided(*varies)

    worse, better = pair.to_dict("records")
    shown = ("survival", "contamination", "adversarial_risk")
    must = Outcome.of(
        worse["adversarial_risk"] >= better["adversarial_risk"],
        "a score with survival {} and contamination {} has the adversarial risk {}, while one with "
        "{} and {} has {}; the test asks that the first risk be no smaller.",
        {
            f"{name.replace('_', ' ')} of the {place} score": round(row[name], 2)
            for place, row in (("first", worse), ("second", better))
            for name in shown
        },
    )
    noise = op.random_stream(P.seed, "control").random(len(frame))
    return [
        Claim(
            "conjecture",
            "Thesis, Section 4.2.2, a conjecture",
            "Higher contamination and lower survival must make a model easier to attack.",
            must,
            Control("Random numbers stand in for the contamination.", follows(noise)),
            Amendment(
                "ambiguity",
                "Along the thesis's sweep in Figure 4.1, the adversarial risk follows the ratio"
                " of contamination to survival. Between other models it need not.",
                follows(frame["contamination"].to_numpy()),
            ),
        ),
        Claim(
            "contamination-alone",
            OURS,
            f"{_MODEL} contamination alone does not predict the adversarial risk: more of it can "
            "come with far less risk.",
            misleads(frame["contamination"]),
            Control(
                "A lower survival can also come with far less adversarial risk.",
                misleads(-frame["survival"]),
            ),
            method="A drop of a half is a drop across the cliff. The thesis's conjecture is about "
            "both numbers together, so this is no objection to it.",
        ),
    ]


def grid_attacks(frame: pd.DataFrame) -> Claim:
    def test(reported: str) -> Outcome:
        share = (frame[reported] / frame["exact"]).min()
        return below("the least share of it that a grid reports", share, 0.5)

    return Claim(
        "grids-miss",
        OURS,
        f"{_MODEL} an attack on a grid can report less than half of the true adversarial risk.",
        test("reported"),
        Control("The grid has fifty points for each feature.", test("very_fine")),
    )
