"""The tools that the other chapters use, on one tiny example."""

from typing import ClassVar

import pandas as pd
from matplotlib.figure import Figure
from pydantic import Field

from overparam.chapters.parameters import ChapterParameters, Seed, Trials
from overparam.errors import InputError
from overparam.models.memory import FLOATS_A_ROW
from overparam.report import style
from overparam.report.style import band, log_scale, panels, with_legend


class Parameters(ChapterParameters):
    n: int = Field(ge=2, le=200)
    d: int = Field(ge=4, le=10_000)
    trials: Trials
    seed: Seed

    quick: ClassVar = {"trials": 50}

    def cross_check(self) -> None:
        if self.d < 2 * self.n:
            raise InputError(f"d = {self.d} must be at least twice n = {self.n}.")

    def floats_needed(self) -> int:
        return 4 * self.n * self.d + 20 * FLOATS_A_ROW * self.trials


def losses(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = panels()
    colours = style.LEARNER_COLOURS
    axes.plot(frame["margin"], frame["error"], label="error", **style.THEORY)
    for name, colour, dashes in (
        ("squared", colours["binary"], "-"),
        ("hinge", colours["svm"], "-"),
        ("logistic", style.PURPLE, "--"),
    ):
        axes.plot(frame["margin"], frame[name], dashes, color=colour, label=name)
    axes.set(xlabel="margin $y f(x)$", ylabel="loss")
    return with_legend(figure, columns=4)


def eigenvalues(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = panels()
    for name, colour in (("largest", style.RED), ("least", style.BLUE)):
        band(axes, frame, "d", name, color=colour, label=f"{name} eigenvalue", linestyle="")
        edge = frame.groupby("d")[f"{name}_edge"].first()
        axes.plot(edge, label=r"$(1 \pm \sqrt{n/d})^2$", **style.THEORY)
    axes.axhline(1, **style.GUIDE)
    axes.set(xlabel="features $d$", ylabel="eigenvalue of $W / d$", ylim=(0, None))
    log_scale(axes, base=2)
    return with_legend(figure)
