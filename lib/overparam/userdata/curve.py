"""How the comparison changes with the number of training rows."""

from typing import Any

import numpy as np
from tqdm import tqdm

from overparam.measures.agreement import angle_degrees
from overparam.numerics.factors import gram_factor
from overparam.studies.grids import doublings
from overparam.userdata.heldout import Fold, fold_errors, pooled

_SHUFFLES = 5


def learning_curve(parts: list[Fold], intercept: bool, rank: int) -> list[dict[str, Any]]:
    """Means over the folds, or over several shuffles of the one training set."""
    most, rng = min(len(fold.y) for fold in parts), np.random.default_rng(0)
    # Least squares is at its worst where the rows just use up the directions.
    sizes = sorted({*doublings(min(4, most), most), most, *[rank] * (2 <= rank < most)})
    shuffled = [_shuffled(fold, rng) for fold in parts * (_SHUFFLES // len(parts))]
    curve = []
    for size in tqdm(sizes, desc="curve", unit=" sizes", leave=False):
        found = [_on_first(size, fold, intercept) for fold in shuffled]
        fitted = [each[1:] for each in found if len(each) > 1]
        fraction, angle = (
            np.mean(fitted, axis=0).tolist() if len(fitted) == len(found) else [None] * 2
        )
        errors = {name: float(e.mean()) for name, e in pooled([each[0] for each in found]).items()}
        curve.append(
            {"rows": size, "support_fraction": fraction, "angle_degrees": angle, "errors": errors}
        )
    return curve


def _shuffled(fold: Fold, rng: np.random.Generator) -> Fold:
    """In an order whose every start has both classes, in about their proportions."""
    places = np.empty(len(fold.y))
    for side in (fold.y > 0, fold.y < 0):
        places[side] = rng.permutation(side.sum()) / side.sum()
    order = np.argsort(places, kind="stable")
    columns = order if fold.is_gram else slice(None)
    return fold._replace(
        X=fold.X[order][:, columns], y=fold.y[order], X_held=fold.X_held[:, columns]
    )


def _on_first(size: int, fold: Fold, intercept: bool) -> tuple[Any, ...]:
    """The errors and, if there is an SVM, its support fraction and its angle to least squares."""
    columns = slice(size if fold.is_gram else None)
    X = fold.X[:size, columns]
    errors, fits = fold_errors(
        fold._replace(X=X, y=fold.y[:size], X_held=fold.X_held[:, columns]), intercept
    )
    if len(fits) < 2:
        return (errors,)
    svm, squares = (f.coefficients @ gram_factor(X) if fold.is_gram else f.weights for f in fits)
    return errors, fits[0].support.mean(), angle_degrees(svm, squares) if squares.any() else 90.0
