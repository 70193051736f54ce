"""The public plot of a `compare` frame."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from overparam.errors import InputError
from overparam.models.arrays import as_choice, as_list

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DASHES = "-", "--", ":", "-."
_MOST_CURVES = 24


def plot_risks(
    frame: pd.DataFrame,
    risks: str | Sequence[str] | None = None,
    *,
    x: str | None = None,
    xlabel: str | None = None,
) -> "Figure":
    """Draw the results of `compare` in the book's style.

    Points are means over the trials, in bands of two standard errors. Each learner has a colour.

    Parameters
    ----------
    frame : DataFrame
        From `compare`, or from `sweep` if `x` and `risks` name its columns.
    risks : str, or several, optional
        The columns to draw, each in a panel. By default, all whose names end in ``_risk``.
    x : str, optional
        The column for the horizontal axis: by default `n` if it varies, and else `problem`. If the
        other of these two varies as well, each of its values has its own dashes.
    xlabel : str, optional
        The name of that axis, such as what the problems' labels stand for.

    Returns
    -------
    matplotlib.figure.Figure
        A notebook shows it, and its ``savefig`` writes it to a file.

    Raises
    ------
    InputError
        For a column that `frame` lacks, or more than 8 panels or 24 curves.

    Examples
    --------
    >>> import overparam as op
    >>> svm = {"SVM": lambda s: op.regularized_svm(s.X, s.y, 1)}
    >>> risks = op.compare({"discs": op.TwoDiscs(0.8)}, svm, n=[20, 80], trials=5, seed=0)
    >>> [axes.get_ylabel() for axes in plot_risks(risks).axes]
    ['regression risk', 'classification risk', 'hinge risk']
    """
    from overparam.report import style

    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise InputError("frame must be a DataFrame with at least one row, as compare returns.")
    varying = [name for name in ("problem", "n") if name in frame and frame[name].nunique() > 1]
    x = as_choice(x or (varying or ["problem"])[-1], name="x", choices=frame.columns)
    shown = [name for name in frame if str(name).endswith("_risk")] if risks is None else risks
    numeric = frame.select_dtypes(["number", "bool"]).columns
    names = [
        as_choice(each, name="risks", choices=numeric) for each in as_list(shown, name="risks")
    ]
    keys = [name for name in ("learner", *varying) if name in frame and name != x]
    curves = list(frame.groupby(keys, sort=False)) if keys else [((), frame)]
    if len(names) > 8 or len(curves) > _MOST_CURVES:
        raise InputError(f"A figure holds 8 panels of {_MOST_CURVES} curves. Select some rows.")
    numbered = pd.api.types.is_numeric_dtype(frame[x]) and frame[x].abs().max() < float("inf")
    ticks = {value: place for place, value in enumerate(frame[x].unique())}
    colours = style.colours_of(key[0] if key else "" for key, _ in curves)
    dashes = dict(zip(dict.fromkeys(key[1:] for key, _ in curves), itertools.cycle(_DASHES)))
    with style.themed():
        titles = [_text(name).removesuffix("_risk").replace("_", " ") for name in names]
        figure, panels = style.panels(*titles[: len(names) * (len(names) > 1)])
        for axes, name in zip(panels, names, strict=False):
            for order, (key, rows) in enumerate(curves):
                marks: dict[str, Any] = {
                    "color": colours[key[0] if key else ""],
                    "label": _legend(keys, key),
                    "linestyle": dashes[key[1:]] if numbered else "",
                    # Learners often agree exactly, and the earlier one must show through.
                    "markersize": 7 - 4 * order / len(curves),
                }
                if numbered:
                    style.band(axes, rows, x, name, **marks)
                else:
                    shift = 0.5 * (order + 0.5) / len(curves) - 0.25
                    style.bars(axes, rows[name], rows[x].map(ticks.get) + shift, **marks)
            axes.set(xlabel=_text(xlabel or x), ylabel=_text(name).replace("_", " "))
            if not numbered:
                axes.set_xticks(range(len(ticks)), [_text(value) for value in ticks])
                axes.set_xlim(-0.5, len(ticks) - 0.5)
            elif frame[x].min() > 0 and frame[x].median() < frame[x].max() / 4:
                style.log_scale(axes)
        for unused in panels[len(names) :]:
            unused.remove()
        return style.settled(style.with_legend(figure) if keys else figure)


def _legend(names: Sequence[str], values: tuple[Any, ...]) -> str:
    parts = (f"n = {v}" if name == "n" else _text(v) for name, v in zip(names, values, strict=True))
    # A legend skips a label that starts with an underscore.
    return " " + ", ".join(parts)


def _text(value: object) -> str:
    """A user's label is never read as mathematics."""
    return str(value).replace("$", r"\$")
