"""The SVM beside least squares on one data set. Where one of them fails, the other is reported."""

import math
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg

from overparam.errors import NotCertifiedError, NotSeparableError
from overparam.learners.hard_margin import GramFit, hard_margin_svm, hard_margin_svm_gram
from overparam.learners.interpolator import cut_short, least_squares
from overparam.learners.kernel_interpolator import kernel_interpolator
from overparam.measures.agreement import angle_degrees, effective_dimension
from overparam.models.arrays import EPS, Array
from overparam.models.factors import gram_factor, row_space
from overparam.models.kernels import Kernel
from overparam.userdata.dataset import Dataset
from overparam.userdata.diagnosis import Diagnosis
from overparam.userdata.folds import fold_count, folds, held_out_error


def diagnose(rows: Dataset, kernel: Kernel, intercept: bool) -> Diagnosis:
    X, y, linear = rows.X, rows.y, kernel.name == "linear"
    data = X if linear else kernel(X, X)
    compact = row_space(X).rows if linear else gram_factor(data)
    parts = list(folds(compact if linear else data, y, is_gram=not linear))
    learners: tuple[Any, Any] = (
        (hard_margin_svm, least_squares) if linear else (hard_margin_svm_gram, kernel_interpolator)
    )
    fit_svm, fit_squares = (partial(each, intercept=intercept) for each in learners)

    squares, notes = fit_squares(data, y), list(rows.notes)
    spectrum = _spectrum(compact - compact.mean(axis=0) * intercept, max(X.shape[1], len(y)))
    if linear and squares.rank > spectrum["rank"]:
        notes.append(
            f"Least squares uses {squares.rank:,} directions, which is more than the rank counts: "
            "some columns are at rounding level beside the others."
        )
    if note := cut_short(squares) if linear else squares.cut_short(kernel.most_directions(X)):
        notes.append(f"{note} {kernel.remedy(X)}".rstrip())
    settings = {"linear": (), "rbf": ("gamma",), "poly": ("gamma", "degree")}[kernel.name]
    centred = np.sum(X.sum(axis=0) ** 2) <= 1e-4 * np.sum(X**2) and X.any()
    report = partial(
        Diagnosis,
        n=len(y),
        d=X.shape[1],
        classes=rows.classes,
        class_sizes={"+1": int((y > 0).sum()), "-1": int((y < 0).sum())},
        kernel={name: getattr(kernel, name) for name in ("name", *settings)},
        intercept=intercept,
        first_row=rows.first_row,
        interpolates=squares.interpolates,
        least_squares_margins=y * squares.scores(data),
        folds=fold_count(y),
        least_squares_error=held_out_error(fit_squares, parts),
        n_log_n=len(y) * math.log(len(y)),
        centring_trap=bool(linear and centred and y.sum() and not intercept),
        **spectrum,
    )
    try:
        svm = fit_svm(data, y)
    except NotSeparableError as error:
        return report(
            separable=False,
            certificate_rows=(error.rows + rows.first_row).tolist(),
            intercept_would_help=error.intercept_would_help,
            notes=[*notes, *filter(None, [kernel.remedy(X[error.rows])])],
        )
    except NotCertifiedError as error:
        return report(separable=None, notes=[*notes, f"{error} {kernel.remedy(X)}".rstrip()])
    ours, theirs = (f.weights if linear else f.coefficients @ compact for f in (svm, squares))
    beyond = _beyond_margin(svm, rows.first_row)
    return report(
        separable=True,
        support_vectors=int(svm.support.sum()),
        margin=svm.margin,
        equals_least_squares=not beyond,
        rows_beyond_margin=beyond,
        angle_degrees=angle_degrees(ours, theirs) if theirs.any() else None,
        svm_error=held_out_error(fit_svm, parts),
        svm_margins=svm.pointwise_margins,
        notes=notes,
    )


def _beyond_margin(svm: GramFit, first_row: int) -> list[dict[str, Any]]:
    excess = svm.pointwise_margins - 1
    order = np.argsort(-excess.round(9), kind="stable").tolist()
    return [{"row": i + first_row, "excess": float(excess[i])} for i in order if not svm.support[i]]


def _spectrum(X: Array, longest_side: int) -> dict[str, Any]:
    values = linalg.svdvals(X)
    values = values[values > values[0] * longest_side * EPS]
    effective = effective_dimension(X)
    return {
        "rank": len(values),
        "condition_number": float(values[0] / values[-1]) if len(values) else None,
        "effective_dimension": effective if math.isfinite(effective) else None,
    }
