"""The talk's second half: robustness gives consistency."""

from typing import Annotated, ClassVar

import pandas as pd
from matplotlib.figure import Figure
from pydantic import Field

from overparam.chapters.parameters import ChapterParameters, Seed, Trials
from overparam.models.memory import FLOATS_A_ROW
from overparam.report import style
from overparam.report.style import band, log_scale, panels, with_legend

_SVM, _POINTS = style.LEARNER_COLOURS["svm"], "training points $n$"


class Parameters(ChapterParameters):
    n: int = Field(ge=64)
    trials: Trials
    seed: Seed
    radius: float = Field(ge=1e-3)
    dimensions: list[Annotated[int, Field(ge=1, le=100)]] = Field(min_length=1, max_length=8)
    offset: float = Field(gt=0, le=2)
    radii: list[Annotated[float, Field(ge=1e-3, le=10)]] = Field(min_length=1)

    quick: ClassVar = {"trials": 4}
    swept: ClassVar = ("dimensions", "radii")

    def floats_needed(self) -> int:
        return 8 * self.n**2 + FLOATS_A_ROW * self.trials * (100 + len(self.radii))


def drawn_pairing(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(height=3.4)
    pairs = frame.dropna()
    for _, pair in pairs.iterrows():
        ends = pair[["x0", "partner0"]], pair[["x1", "partner1"]]
        axes.plot(*ends, color=style.GREY, linewidth=2.5, alpha=0.6, label="a pair")
    for sample, colour in (("training", _SVM), ("test", style.RED)):
        rows = frame[frame["sample"] == sample]
        for label, marker in ((1, "+"), (-1, "o")):
            chosen, name = rows[rows["y"] == label], f"{sample}, ${label:+d}$"
            axes.plot(
                chosen["x0"], chosen["x1"], marker, color=colour, mfc="none", ms=6, label=name
            )
    title = f"{len(pairs)} pairs among {len(frame) // 2} points of each sample"
    axes.set(aspect="equal", xlabel="$x_0$", ylabel="$x_1$", title=title)
    return with_legend(figure)


def unpaired_shares(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(height=3.3)
    curves = frame.groupby("d")
    for (d, rows), colour in zip(curves, style.shades(len(curves)), strict=True):
        band(axes, rows, "n", "unpaired", color=colour, label=f"$d = {d}$")
    axes.plot(frame.groupby("n")["floor"].first(), label="floor", **style.THEORY)
    axes.set(xlabel=_POINTS, ylabel="share left unpaired")
    log_scale(axes, base=2)
    log_scale(axes, "y")
    return with_legend(figure)


def bounds(frame: pd.DataFrame) -> Figure:
    figure, axes = panels("classification", "hinge loss")
    for panel, name in zip(axes, ("classification", "hinge"), strict=True):
        band(panel, frame, "c", f"{name}_bound", color=style.PURPLE, label="bound")
        band(panel, frame, "c", f"{name}_risk", color=_SVM, label="true risk")
        panel.set(xlabel="radius $c$", ylabel="bound or risk", ylim=(0, None))
        log_scale(panel)
    band(axes[0], frame, "c", "unpaired", color=style.GREY, label="share unpaired")
    return with_legend(figure)


def schedules(frame: pd.DataFrame) -> Figure:
    figure, (left, right) = panels("classification", "hinge loss")
    for axes, column, measure in (
        (left, "risk", "classification risk"),
        (right, "hinge", "expected hinge loss"),
    ):
        for name, colour, label in (
            ("large", style.PURPLE, "$c = 1$"),
            ("small", style.ORANGE, "$c = 0.3$"),
            ("shrinking", _SVM, "$c = n^{-1/4}$"),
        ):
            band(axes, frame[frame["schedule"] == name], "n", column, color=colour, label=label)
        axes.set(xlabel=_POINTS, ylabel=measure, ylim=(0, None))
        log_scale(axes, base=2)
    left.axhline(frame["bayes"][0], label="Bayes risk", **style.GUIDE)
    return with_legend(figure, columns=4)


def lopsided(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = panels()
    for name, colour, label in (
        ("small", style.ORANGE, "$c = 0.3$"),
        ("shrinking", _SVM, "$c = n^{-1/4}$"),
    ):
        rows = frame[frame["schedule"] == name]
        band(axes, rows, "n", "risk", color=colour, label=label, linestyle="")
        axes.plot(rows.groupby("n")["theory"].first(), label=r"$\sqrt{c} / 6$", **style.THEORY)
    axes.set(xlabel=_POINTS, ylabel="classification risk", ylim=(0, None))
    log_scale(axes, base=2)
    return with_legend(figure)


def indicator_kernel(frame: pd.DataFrame) -> Figure:
    figure, axes = panels("indicator kernel", "RBF kernel", height=2.6, sharey=True)
    for panel, (_, rows) in zip(axes, frame.groupby("kernel", sort=False), strict=True):
        band(panel, rows, "n", "training_error", color=style.GREY, label="training points")
        band(panel, rows, "n", "test_error", color=_SVM, label="new points")
        panel.set(xlabel=_POINTS, ylabel="error")
        log_scale(panel, base=2)
    return with_legend(figure)
