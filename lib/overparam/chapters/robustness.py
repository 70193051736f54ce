"""The talk's first half: regularisation is robustness."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from pydantic import Field

from overparam.chapters.parameters import ChapterParameters, Frames, Seed, Trials
from overparam.models.arrays import Array
from overparam.models.memory import FLOATS_A_ROW
from overparam.report import style
from overparam.report.numbers import fixed, plain
from overparam.report.style import boundary, labelled_points, log_scale, panels, with_legend

_SVM, _ROBUST = style.LEARNER_COLOURS["svm"], style.RED
_BUDGET = "budget $c$"


class Parameters(ChapterParameters):
    n: int = Field(ge=4)
    offset: float = Field(ge=0, le=2)
    trials: Trials
    seed: Seed
    budgets: list[Annotated[float, Field(ge=0, le=1000)]] = Field(min_length=1, max_length=50)
    sides: int = Field(ge=4, le=256)
    noise: float = Field(gt=0, le=1)
    gamma: float = Field(ge=0.01, le=100)
    frames: Frames

    quick: ClassVar = {"trials": 5, "sides": 16, "frames": 3}

    def floats_needed(self) -> int:
        return 40 * self.n**2 + FLOATS_A_ROW * 250 * self.trials


def polynomial_refits(frame: pd.DataFrame) -> Figure:
    figure, axes = panels("degree 9", "degree 2", sharey=True)
    for panel, (_, fits) in zip(axes, frame.groupby("degree", sort=False), strict=True):
        for (nudge, part), rows in fits.groupby(["nudge", "part"]):
            curve = rows["x"], rows["value"]
            if part == "sample":
                if nudge == "alternating":
                    panel.plot(*curve, "o", color=style.RED)
            elif nudge == "clean":
                panel.plot(*curve, label="clean samples", color=style.INK, lw=1.1, zorder=3)
            elif nudge == "alternating":
                panel.plot(*curve, color=style.RED, label="nudged up and down")
            else:
                panel.plot(*curve, color=style.SKY, lw=0.6, zorder=1, label="nudged at random")
        panel.set_xlabel("input")
    axes[0].set_ylabel("fitted value")
    return with_legend(figure)


def set_pictures(frame: pd.DataFrame, outlines: Mapping[str, Array]) -> Figure:
    names = ["one point moves", "square roots", "a shared budget", "the box"]
    figure, axes = panels(*names, height=2.7, sharex=True, sharey=True)
    losses = frame.pivot_table(index="second", columns="first", values="loss")
    for panel, name in zip(axes, names, strict=True):
        panel.fill(*outlines[name].T, facecolor=style.SKY, edgecolor=_SVM, linewidth=1.5, alpha=0.7)
        levels = [0.26, 0.76, 1.26, 1.76]
        lines = panel.contour(losses.columns, losses.index, losses, levels, colors=style.BROWN)
        panel.clabel(lines, fmt=lambda level: fixed(level - 0.01), fontsize=10)
        worst = frame.loc[[frame["loss"].where(frame[name]).idxmax()]]
        panel.plot(worst["first"], worst["second"], "*", color=_ROBUST, ms=13, label="worst case")
        panel.set_title(f"loss {fixed(worst['loss'].iloc[0])}", loc="right")
        panel.set(xlabel=r"$\delta_1$", ylabel=r"$\delta_2$")
        panel.label_outer()
    return with_legend(figure)


def both_sides(frame: pd.DataFrame, outlines: Mapping[str, Array]) -> Figure:
    figure, (left, right) = panels("the shapes", "lines: penalty; dots: min-max")
    colours = style.GREEN, _SVM, style.ORANGE, style.PURPLE
    for (shape, outline), colour in zip(outlines.items(), colours, strict=True):
        rows = frame[frame["shape"] == shape]
        left.plot(*np.vstack([outline, outline[:1]]).T, color=colour, label=shape)
        right.plot(rows["c"], rows["penalised"], color=colour, linewidth=1.1)
        right.plot(rows["c"], (rows["lower"] + rows["upper"]) / 2, "o", color=colour, ms=6)
    left.set(aspect="equal", ylim=(-1.8, 1.8), xlabel="first feature", ylabel="second feature")
    right.set(xlabel=_BUDGET, ylabel="optimal value")
    return with_legend(figure, columns=4)


def controls(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "case": frame["case"],
            "min-max": ((frame["lower"] + frame["upper"]) / 2).map(lambda value: fixed(value, 3)),
            "penalty": frame["penalised"].map(lambda value: fixed(value, 3)),
            "should": frame["should_agree"].map({True: "agree", False: "differ"}),
        }
    )


def best_move(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(height=3.8)
    axes.set(xlim=(-4, 4), ylim=(-3, 3), aspect="equal", xlabel="$x_1$", ylabel="$x_2$")
    _strip(axes, *frame.iloc[0][["w1", "w2", "b"]])
    labelled_points(axes, frame["x1"], frame["x2"], frame["y"])
    x1, x2, to1, to2, c = frame.loc[frame["moves"], ["x1", "x2", "moved1", "moved2", "c"]].iloc[0]
    axes.add_patch(Circle((x1, x2), c, color=_ROBUST, alpha=0.15, label="the adversary's ball"))
    axes.annotate(
        "", (to1, to2), (x1, x2), arrowprops={"arrowstyle": "->", "color": _ROBUST, "lw": 2}
    )
    return with_legend(figure)


def boundaries(frame: pd.DataFrame) -> Figure:
    shown = style.first_middle_last(frame, "c")
    titles = (f"$c = {plain(rows['c'].iloc[0], 2)}$" for rows in shown)
    figure, axes = panels(*titles, columns=3, height=2.3, sharey=True)
    reach = frame["x0"].abs().max() + 0.2
    for panel, rows in zip(axes, shown, strict=True):
        panel.set(xlim=(-reach, reach), ylim=(-1.3, 1.3), aspect="equal", xlabel="$x_0$")
        _strip(panel, *rows.iloc[0][["w0", "w1", "b"]])
        labelled_points(panel, rows["x0"], rows["x1"], rows["y"], ms=3.5, mew=0.7)
    axes[0].set_ylabel("$x_1$")
    return with_legend(figure, columns=4)


def _strip(axes: Axes, w0: float, w1: float, b: float) -> None:
    boundary(axes, w0, w1, b, color=_SVM, label="boundary")
    for level in (-1, 1):
        boundary(axes, w0, w1, b + level, color=_SVM, linestyle=":", label=r"score $\pm 1$")


def separable_values(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = panels()
    axes.plot(
        frame["c"], frame["penalised"], color=_SVM, linewidth=4, alpha=0.5, label="regularised"
    )
    for _, rows in frame.groupby(frame["c"] < frame["margin"]):
        axes.plot(rows["c"], rows["robust"], color=_ROBUST, label="robust")
    axes.plot(frame["c"], frame["upper"], "o", color=style.INK, label="min-max, by polygons")
    names = {"margin": r"$\gamma$", "c_hard": r"$c_\mathrm{hard}$", "c_max": r"$c_\mathrm{max}$"}
    for column, name in names.items():
        axes.axvline(frame[column][0], **style.GUIDE)
        axes.text(frame[column][0], 1.02, name, ha="center", transform=axes.get_xaxis_transform())
    axes.set(xlabel=_BUDGET, ylabel="optimal value")
    log_scale(axes)
    return with_legend(figure)


def box_values(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(height=2.6)
    for column, colour, label in (
        ("shared_n_times", style.PURPLE, "$nc$, shared"),
        ("box", _ROBUST, "$c$ for each point"),
        ("shared", _SVM, "$c$, shared"),
    ):
        axes.plot(frame["c"], frame[column], ".-", color=colour, label=label)
    axes.set(xlabel=_BUDGET, ylabel="optimal value")
    return with_legend(figure)


def against_sklearn(frame: pd.DataFrame) -> pd.DataFrame:
    columns = {"c": "$c$", "svc": "SVC's objective", "ours": "ours"}
    numbers = frame[list(columns)].map(lambda value: fixed(value, 3)).rename(columns=columns)
    return pd.concat([frame["kernel"], frame["C"].map(plain).rename("$C$"), numbers], axis=1)


def kernel_boundary(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(height=3.3)
    for column, colour, width, label in (
        ("ours", style.SKY, 5, "ours"),
        ("svc", style.INK, 1, "SVC"),
    ):
        scores = frame[frame["y"].isna()].pivot_table(index="x1", columns="x0", values=column)
        axes.contour(scores.columns, scores.index, scores, [0], colors=colour, linewidths=width)
        axes.plot([], [], color=colour, linewidth=width, label=label)
    labelled_points(axes, frame["x0"], frame["x1"], frame["y"], ms=5, mew=1)
    axes.set(aspect="equal", xlabel="$x_0$", ylabel="$x_1$")
    return with_legend(figure, columns=4)


def feature_distances(frame: pd.DataFrame) -> Figure:
    figure, axes = panels(*frame["kernel"].unique(), columns=3, height=2.5, sharey=True)
    for panel, (_, rows) in zip(axes, frame.groupby("kernel", sort=False), strict=True):
        rows = rows.sort_values("input")
        panel.plot(rows["input"], rows["feature"], ".", color=style.SKY, zorder=1, label="a pair")
        panel.plot(rows["input"], rows["limit"], label=r"$\sqrt{f}$", **style.THEORY)
        panel.set(xlabel="input distance", ylim=(0, 2.05))
    axes[0].set_ylabel("feature distance")
    return with_legend(figure)


def image_of_a_disc(frame: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(style.WIDTH, 3.1), layout="constrained")
    inputs = figure.add_subplot(1, 3, 1, title="(a) inputs")
    inputs.set(aspect="equal", xlabel="$x_0$", ylabel="$x_1$")
    rings, columns = frame.groupby("ring"), ["phi0", "phi1", "phi2"]
    colours = style.shades(len(rings))
    for (_, rows), colour in zip(rings, colours, strict=True):
        inputs.plot(rows["x0"], rows["x1"], ".-", color=colour, markevery=[0])
    up, around = np.meshgrid(np.linspace(0, np.pi, 13), np.linspace(0, 2 * np.pi, 25))
    sphere = np.sin(up) * np.cos(around), np.sin(up) * np.sin(around), np.cos(up)
    ball = frame[columns].to_numpy()[0, :, None, None] + frame["limit"][0] * np.array(sphere)
    for place, title, view in ((2, "(b) features", (50, -70)), (3, "(c) from the side", (0, 19))):
        axes: Any = figure.add_subplot(1, 3, place, title=title, projection="3d", proj_type="ortho")
        axes.plot_wireframe(*ball, color=style.RED, alpha=0.45, linewidth=0.7, label="feature ball")
        for (_, rows), colour in zip(rings, colours, strict=True):
            axes.plot(*rows[columns].to_numpy().T, color=colour)
        axes.set_box_aspect((1, 1, 1), zoom=1.5)
        axes.view_init(*view)
        axes.set_axis_off()
    return with_legend(figure)
