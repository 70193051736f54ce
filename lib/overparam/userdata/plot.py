"""The pictures that go with a diagnosis."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from overparam.report import style
from overparam.userdata import wording
from overparam.userdata.findings import Findings
from overparam.userdata.reading.text import quoted

_COLOURS = style.colours_of(wording.LEARNERS) | {"logistic": style.SKY, "larger class": style.GREY}


def one_class(found: Findings) -> Figure:
    titles = ["margins", "held-out errors"] if found.held_out else ["margins"]
    titles += ["support vectors", "errors"] * bool(found.curve)
    with style.themed():
        figure, axes = style.panels(*titles, height=3.2)
        figure.suptitle(textwrap.fill(wording.verdict(found), 70), size=13, weight="bold")
        _margins(axes[0], found)
        if found.held_out:
            for place, (name, rate) in enumerate(found.held_out.items()):
                _interval(axes[1], place, rate, name)
            _rows(axes[1], [*found.held_out], "error, with 95% interval")
        if found.curve:
            _curve(axes[2], axes[3], found.curve)
        return style.settled(style.with_legend(figure, columns=4))


def each_class(classes: Sequence[Findings]) -> Figure:
    with style.themed():
        height = 1.9 + 0.4 * len(classes)
        figure, (left, right) = style.panels("support vectors", "held-out errors", height=height)
        figure.suptitle(
            textwrap.fill(wording.class_report(classes).verdict, 80), size=13, weight="bold"
        )
        for place, each in enumerate(classes):
            left.barh(place, (each.support_vectors or 0) / each.n, 0.6, color=_COLOURS["SVM"])
            left.text(0.02, place, "no SVM" * (not each.separable), va="center")
            for name, rate in each.held_out.items():
                _interval(right, place + 0.16 * (wording.LEARNERS.index(name) - 2), rate, name)
        _rows(
            left,
            [quoted(each.classes["+1"][0])[1:-1][:20] for each in classes],
            "share of the rows",
        )
        _rows(right, [""] * len(classes), "error, with 95% interval")
        left.set(xlim=(0, 1), ylabel="class, against the rest")
        return style.settled(style.with_legend(figure))


def _margins(axes: Axes, found: Findings) -> None:
    margins = {"least squares": found.least_squares_margins, "SVM": found.svm_margins}
    shown = {name: values for name, values in margins.items() if values is not None}
    order = np.lexsort([values.round(9) for values in shown.values()])
    for (name, values), marker, size in zip(shown.items(), "so", (4, 2.5), strict=False):
        marks: dict[str, Any] = {"ms": size, "label": name, "rasterized": found.n > 2000}
        axes.plot(1 + np.arange(found.n), values[order], marker, color=_COLOURS[name], **marks)
    axes.axhline(1, label="margin 1", **style.GUIDE)
    axes.set(xlabel="rank of the row, by margin", ylabel=r"margin: label $\times$ score")
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    if (largest := max(values.max() for values in shown.values())) > 10:
        axes.set_yscale("symlog", linthresh=1)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.set_ylim(min(1.2 * found.least_squares_margins.min(), 0) - 0.1, max(1.3 * largest, 1.5))


def _interval(axes: Axes, place: float, rate: dict[str, float], name: str) -> None:
    axes.plot([rate["low"], rate["high"]], [place, place], color=_COLOURS[name])
    axes.plot(rate["error"], place, "o", color=_COLOURS[name], label=name, clip_on=False)


def _rows(axes: Axes, names: list[str], xlabel: str) -> None:
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set(xlabel=xlabel, xlim=(0, None), ylim=(len(names) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def _curve(left: Axes, right: Axes, curve: list[dict[str, Any]]) -> None:
    sizes = [point["rows"] for point in curve]
    fractions = np.array([point["support_fraction"] for point in curve], dtype=float)
    left.plot(sizes, fractions, "o-", color=_COLOURS["SVM"])
    for name in wording.LEARNERS[::-1]:
        errors = [point["errors"].get(name, np.nan) for point in curve]
        right.plot(sizes, errors, "o-", color=_COLOURS[name], ms=3)
    for axes, name, top in ((left, "share of the rows", 1.05), (right, "held-out error", None)):
        axes.set(xlabel="training rows", ylabel=name, ylim=(0, top))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set_xlim(sizes[0] / 1.2, sizes[-1] * 1.2)
        style.log_scale(axes, base=2)
