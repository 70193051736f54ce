"""The usual tests of a claim, each of which says in words what it found and what it asked for.

`what` names the quantity, in a phrase that can open a sentence.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from overparam.report.claims import Outcome
from overparam.report.findings import Finding, by_trial, climbs, positive, within
from overparam.report.numbers import plain, significant


def above(what: str, value: float, limit: float) -> Outcome:
    return _value(what, value, value > limit, f"more than {plain(limit)}")


def below(what: str, value: float, limit: float) -> Outcome:
    return _value(what, value, value < limit, f"less than {plain(limit)}")


def near(what: str, value: float, target: float, tolerance: float) -> Outcome:
    return _value(what, value, abs(value - target) <= tolerance, _range(target, tolerance))


def mean_above(what: str, samples: ArrayLike, limit: float) -> Outcome:
    finding = positive(np.asarray(samples, dtype=float) - limit)
    return _mean(what, samples, finding, f"more than {plain(limit)}")


def mean_below(what: str, samples: ArrayLike, limit: float) -> Outcome:
    finding = positive(limit - np.asarray(samples, dtype=float))
    return _mean(what, samples, finding, f"less than {plain(limit)}")


def mean_near(what: str, samples: ArrayLike, target: float, tolerance: float) -> Outcome:
    return _mean(what, samples, within(samples, target, tolerance), _range(target, tolerance))


def rises(what: str, frame: pd.DataFrame, x: str, y: str, *, faster_than: float = 0) -> Outcome:
    """`faster_than` is a power of `x` that the rise must outrun."""
    return _trend(what, by_trial(frame, x, y), x, 1, faster_than)


def falls(what: str, frame: pd.DataFrame, x: str, y: str, *, faster_than: float = 0) -> Outcome:
    """`faster_than` is a power of ``1 / x`` that the fall must outrun."""
    return _trend(what, by_trial(frame, x, y), x, -1, faster_than)


def agree(what: str, gaps: ArrayLike, tolerance: float) -> Outcome:
    """`what` names two quantities. Gaps within the tolerance are rounding, and are not shown."""
    sizes = np.abs(np.ravel(np.asarray(gaps, dtype=float)))
    largest = sizes.max() if len(sizes) else np.nan
    cases = f"in {plain(len(sizes))} cases, " if len(sizes) != 1 else ""
    if largest <= tolerance:
        words = f"{cases}{what} agree to within {{}}, which is the tolerance."
        return Outcome.of(True, words, {f"gap between {what}, at most": tolerance})
    words = f"{cases}{what} differ by up to {{}}; the tolerance is {plain(tolerance)}."
    return Outcome.of(False, words, {f"gap between {what}": significant(largest, 2)})


def always(what: str, truths: ArrayLike) -> Outcome:
    """`what` is a statement, which `truths` judges case by case."""
    values = np.ravel(np.asarray(truths, dtype=float))
    return Outcome.of(
        values.all() if len(values) else None,
        f"{what} in {{}} of {{}} cases; the test allows no exception.",
        {f"cases in which {what}": values.sum(), f"cases tried for whether {what}": len(values)},
    )


def _value(what: str, value: float, finding: Finding, demand: str) -> Outcome:
    return Outcome.of(finding, f"{what} is {{}}; the test asks for {demand}.", {what: value})


def _mean(what: str, samples: ArrayLike, finding: Finding, demand: str) -> Outcome:
    values = pd.Series(np.asarray(samples, dtype=float))
    return Outcome.of(
        finding,
        f"{what} averages {{}} (standard error {{}}); the test asks for {demand}.",
        {
            what: _rounded(values.mean(skipna=False), 3),
            f"standard error of {what}": _rounded(values.std() / np.sqrt(len(values) or 1), 1),
        },
    )


def _trend(what: str, table: pd.DataFrame, x: str, sign: int, power: float) -> Outcome:
    if power:
        table = table / table.columns.to_numpy(dtype=float) ** (sign * power)
        what = f"{what} {'over' if sign > 0 else 'times'} ${x}^{{{power}}}$"
    means = table.mean(skipna=False) if table.shape[1] else pd.Series([np.nan], index=[np.nan])
    name = f"${x}$" if len(x) == 1 else f"the {x}"
    first, last = (plain(place) for place in means.index[[0, -1]])
    return Outcome.of(
        climbs(sign * table),
        f"as {name} goes from {first} to {last}, {what} goes from {{}} to {{}} on average; the "
        f"test asks for a clear and steady {'rise' if sign > 0 else 'fall'}.",
        {
            f"{what}, at first": _rounded(means.iloc[0], 3),
            f"{what}, at last": _rounded(means.iloc[-1], 3),
        },
    )


def _range(target: float, tolerance: float) -> str:
    return f"{plain(target)} ± {plain(tolerance)}"


def _rounded(value: float, digits: int) -> float:
    """Without the rounding error of a zero, which another machine would not repeat."""
    return significant(round(float(value), 10), digits)
