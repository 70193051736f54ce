"""Three-valued tests on trials: true, false, or None when the standard error cannot decide."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

# True, False, or None where the parameters miss the hypothesis or the trials cannot decide.
Finding: TypeAlias = bool | np.bool_ | None

# The one-sided chance of three standard errors under the normal law.
LEVEL = float(special.ndtr(-3))


def every(*findings: Finding) -> Finding:
    """False if one is false, else None if one is undecided."""
    if any(finding is not None and not finding for finding in findings):
        return False
    return None if any(finding is None for finding in findings) else True


def allowance(samples: ArrayLike, comparisons: int = 1) -> float:
    """Three standard errors of the mean, widened for few trials and for many comparisons."""
    values = np.asarray(samples, dtype=float)
    if len(values) < 2:
        return np.inf
    multiple = -special.stdtrit(len(values) - 1, LEVEL / comparisons)
    return float(multiple * values.std(ddof=1) / np.sqrt(len(values)))


def positive(samples: ArrayLike, comparisons: int = 1) -> Finding:
    """Whether the mean of independent samples is above zero."""
    values = np.asarray(samples, dtype=float)
    if len(values) < 2 or not np.isfinite(values).all():
        return None
    if abs(values.mean()) <= allowance(values, comparisons) + 1e-12:
        return None
    return bool(values.mean() > 0)


def within(samples: ArrayLike, target: float, tolerance: float) -> Finding:
    """Whether the mean of independent samples lies within `tolerance` of `target`."""
    values = np.asarray(samples, dtype=float)
    return every(positive(values - target + tolerance), positive(target + tolerance - values))


def climbs(table: pd.DataFrame) -> Finding:
    """Whether the mean of the columns ends above its start, with no clear fall at any step."""
    values = table.to_numpy()
    if values.shape[1] < 2 or not np.isfinite(values).all():
        return None
    steps = np.diff(values, axis=1).T
    if any(positive(step, len(steps)) is False for step in steps):
        return False
    return positive(values[:, -1] - values[:, 0])


def by_trial(frame: pd.DataFrame, x: str, y: str) -> pd.DataFrame:
    """`y` with a row for each trial and a column for each `x`, so that comparisons are paired."""
    return frame[y].astype(float).groupby([frame["trial"], frame[x]]).mean().unstack()
