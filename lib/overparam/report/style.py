"""One look for every figure: the theme, the colours, and the few marks that all plots use."""

import copy
import io
import itertools
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator
from numpy.typing import ArrayLike

_PALETTE = sns.color_palette("colorblind").as_hex()
BLUE, ORANGE, GREEN, RED, PURPLE, BROWN, PINK, GREY, _, SKY = _PALETTE
INK = "#262626"

# The thesis's own colours for its three learners.
LEARNER_COLOURS = {"svm": BLUE, "binary": ORANGE, "real": GREEN}
LEARNER_NAMES = {"svm": "SVM", "binary": "binary interpolator", "real": "real interpolator"}
RISK_COLOURS = {"regression": GREEN, "classification": BLUE, "adversarial": RED}

THEORY: dict[str, Any] = {"color": INK, "linewidth": 1.1, "zorder": 1.5}
GUIDE: dict[str, Any] = THEORY | {"linestyle": "--"}

WIDTH = 6.6  # inches; with 13-point text a figure stays legible on a phone and in one column

_TYPE = {
    "font.family": "STIXGeneral",  # it ships with matplotlib, so every machine draws the same
    "mathtext.fontset": "stix",
    **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize"], 13),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 12),
    "axes.titlelocation": "left",
    "axes.titley": 1,  # left to itself, a title measures every tick label at each drawing
    "legend.frameon": False,
    "grid.color": "#e8e8e8",
    "lines.markersize": 4.5,
    "lines.linewidth": 1.6,
    "pdf.fonttype": 42,
}


class Picture(Figure):
    """A figure that a notebook shows although pyplot has never heard of it."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png", dpi=110)
        return file.getvalue()


@contextmanager
def themed() -> Iterator[None]:
    """The book's theme, after which the caller's own comes back."""
    with mpl.rc_context():
        use_theme()
        yield


def settled(figure: Figure) -> Figure:
    """Ticks take their look when first drawn, which must be while the theme lasts."""
    figure.draw_without_rendering()
    return figure


def use_theme() -> None:
    mpl.rcdefaults()  # a reader's matplotlibrc must not change the results
    sns.set_theme(style="whitegrid", palette=_PALETTE[:8], rc=_TYPE)


def panels(
    *titles: str, columns: int = 2, height: float = 2.9, **layout: Any
) -> tuple[Figure, list[Axes]]:
    """A figure with a lettered panel for each title, or one plain panel for none."""
    count = max(len(titles), 1)
    columns = min(columns, count)
    rows = -(-count // columns)
    width = WIDTH if titles else 0.85 * WIDTH
    figure = Picture(figsize=(width, rows * height + 0.4), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **layout).flat)
    for letter, title, panel in zip("abcdefgh", titles, axes, strict=False):
        panel.set_title(f"({letter}) {title}")
    return figure, axes


def band(
    axes: Axes, frame: pd.DataFrame, x: str, y: str, *, color: str, label: str = "", **style: Any
) -> None:
    """The mean of `y` over trials as points, in a band of two standard errors."""
    marks = {"marker": "o", "markeredgewidth": 0, "linewidth": 1, "err_kws": {"lw": 0}} | style
    _means(axes, frame[x], frame[y], color=color, label=label or "_unlabelled", **marks)


def bars(axes: Axes, values: pd.Series, places: pd.Series, marker: str = "o", **style: Any) -> None:
    """The mean at each place as a point, with a bar of two standard errors."""
    _means(axes, places, values, err_style="bars", marker=marker, **{"markeredgewidth": 0} | style)


def _means(axes: Axes, x: pd.Series, y: pd.Series, **style: Any) -> None:
    scale, major, minor = axes.get_yscale(), *map(copy.copy, (axes.yaxis.major, axes.yaxis.minor))
    if scale != "linear":  # on a logarithmic axis seaborn would average the logarithms
        axes.set_yscale("linear")
    places, values = x.to_numpy(float), y.to_numpy(float)
    sns.lineplot(x=places, y=values, errorbar=("se", 2), legend=False, ax=axes, **style)
    if scale != "linear":
        axes.set_yscale(scale)
        axes.yaxis.set(major_locator=major.locator, major_formatter=major.formatter)
        axes.yaxis.set(minor_locator=minor.locator, minor_formatter=minor.formatter)


def colours_of(learners: Iterable[Hashable]) -> dict[Hashable, str]:
    """The book's colour for each learner that it knows by name, and free ones for the others."""
    known = {name.lower(): LEARNER_COLOURS[key] for key, name in LEARNER_NAMES.items()}
    known |= LEARNER_COLOURS | {"least squares": ORANGE}
    found = {label: known.pop(str(label).lower(), None) for label in dict.fromkeys(learners)}
    palette = PURPLE, RED, SKY, BROWN, GREY, PINK, GREEN, ORANGE, BLUE
    free = itertools.cycle(colour for colour in palette if colour not in found.values())
    return {label: colour or next(free) for label, colour in found.items()}


def labelled_points(axes: Axes, x0: ArrayLike, x1: ArrayLike, y: ArrayLike, **style: Any) -> None:
    """Points of the plane: crosses for the label +1 and rings for -1."""
    x0, x1, y = map(np.asarray, (x0, x1, y))
    marks: dict[str, Any] = {"color": INK, "ms": 7, "mew": 1.4, "mfc": "none"} | style
    for label, marker, name in ((1, "+", "label $+1$"), (-1, "o", "label $-1$")):
        axes.plot(x0[y == label], x1[y == label], marker, label=name, **marks)


def boundary(axes: Axes, w0: float, w1: float, b: float = 0.0, **style: Any) -> None:
    """The line ``w0 x0 + w1 x1 + b = 0``, if there is one. Set the limits first."""
    if length := np.hypot(w0, w1):
        reach = 2 * np.abs([*axes.get_xlim(), *axes.get_ylim()]).max()
        normal = np.array([w0, w1]) / length
        ends = -b / length * normal + np.outer([-reach, reach], [-normal[1], normal[0]])
        axes.plot(*ends.T, **style)


def regime_lines(axes: Axes, thresholds: Iterable[float]) -> None:
    for q in thresholds:
        axes.axvline(q, **GUIDE)


def log_scale(axes: Axes, which: str = "x", base: int = 10) -> None:
    """Logarithmic axes whose moderate ticks are written as plain numbers."""
    for name in which:
        getattr(axes, f"set_{name}scale")("log", base=base)
        axis = getattr(axes, f"{name}axis")
        low, high = axis.get_view_interval()
        if base == 10 and high < 60 * low:
            axis.get_major_locator().set_params(subs=(1, 2, 5))
        if low > 1e-4 and high < 1e5:
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_locator(NullLocator())


def shades(count: int) -> list[str]:
    """Colours, from dark to light, for the curves of an ordered family."""
    return list(sns.color_palette("viridis", count + 1).as_hex())[:count]


def with_legend(figure: Figure, columns: int = 3) -> Figure:
    """Put one legend under the panels, where it cannot cover data."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, columnspacing=1.4
    )
    return figure


def first_middle_last(frame: pd.DataFrame, column: str) -> list[pd.DataFrame]:
    """The rows of three of that column's values, or of both if it has two."""
    groups = [rows for _, rows in frame.groupby(column)]
    return [groups[place] for place in sorted({0, len(groups) // 2, len(groups) - 1})]
