"""One look for every figure: the theme, the colours, and the few marks that all plots use."""

import io
import itertools
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, NullLocator
from numpy.typing import ArrayLike

# seaborn's palette for colour-blind readers.
BLUE, ORANGE, GREEN, RED, PURPLE = "#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc"
BROWN, PINK, GREY, SKY = "#ca9161", "#fbafe4", "#949494", "#56b4e9"
INK = "#262626"

# The thesis's own colours for its three learners.
LEARNER_COLOURS = {"svm": BLUE, "binary": ORANGE, "real": GREEN}
LEARNER_NAMES = {"svm": "SVM", "binary": "binary interpolator", "real": "real interpolator"}
RISK_COLOURS = {"regression": GREEN, "classification": BLUE, "adversarial": RED}

THEORY: dict[str, Any] = {"color": INK, "linewidth": 1.1, "zorder": 1.5}
GUIDE: dict[str, Any] = THEORY | {"linestyle": "--"}

WIDTH = 6.6  # inches; with 13-point text a figure stays legible on a phone and in one column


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
    theme = Path(__file__).with_name("book.mplstyle")
    mpl.rcParams.update(mpl.rc_params_from_file(theme, use_default_template=False))
    mpl.rc("axes", prop_cycle=cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, BROWN, PINK, GREY]))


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
    values = frame[y].astype(float).groupby(frame[x])
    means, spread = values.mean(), 2 * values.sem()
    marks: dict[str, Any] = {"marker": "o", "markeredgewidth": 0, "linewidth": 1} | style
    axes.plot(means, color=color, label=label or "_unlabelled", **marks)
    axes.fill_between(means.index, means - spread, means + spread, color=color, alpha=0.2, lw=0)


def bars(axes: Axes, values: pd.Series, places: pd.Series, marker: str = "o", **style: Any) -> None:
    """The mean at each place as a point, with a bar of two standard errors."""
    groups = values.astype(float).groupby(places)
    means = groups.mean()
    axes.errorbar(means.index, means, 2 * groups.sem(), marker=marker, **style)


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
    return [to_hex(mpl.colormaps["viridis"]((i + 1) / (count + 2))) for i in range(count)]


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
