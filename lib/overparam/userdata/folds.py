"""Cross-validated errors of the two learners, on the same folds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from overparam.errors import NotCertifiedError, NotSeparableError
from overparam.learners.fits import Fit
from overparam.models.arrays import Array

_MOST = 5


class Fold(NamedTuple):
    X: Array
    y: Array
    X_held: Array
    y_held: Array
    zero: float  # a score this small is a guess


def fold_count(y: Array) -> int:
    return int(min(_MOST, (y > 0).sum(), (y < 0).sum()))


def folds(data: Array, y: Array, *, is_gram: bool) -> Iterator[Fold]:
    """Stratified folds of one fixed shuffle."""
    from sklearn.model_selection import StratifiedKFold

    if (count := fold_count(y)) < 2:
        return
    shuffled = np.lexsort((np.random.default_rng(0).random(len(y)), y != y[0]))
    # Any order would do. This one gives the folds, and so the errors, of every release so far.
    order = np.concatenate([shuffled[k::count] for k in range(count)])
    for _, places in StratifiedKFold(count).split(order, y[order]):
        held = np.isin(np.arange(len(y)), order[places])
        rows = data[:, ~held] if is_gram else data
        # A narrow kernel's scores are tiny, and still have all their digits.
        yield Fold(rows[~held], y[~held], rows[held], y[held], 0.0 if is_gram else 1e-9)


def held_out_error(learner: Callable[[Array, Array], Fit], parts: list[Fold]) -> float | None:
    """None if there are no folds, or if one has no fit."""
    errors = []
    for fold in parts:
        try:
            margins = fold.y_held * learner(fold.X, fold.y).scores(fold.X_held)
        except (NotSeparableError, NotCertifiedError):
            return None
        errors.append(np.where(np.abs(margins) <= fold.zero, 0.5, margins < 0))
    return float(np.concatenate(errors).mean()) if errors else None
