"""When no SVM could be certified: prove that the data are not separable, or admit to doubt."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from overparam.errors import NotCertifiedError, NotSeparableError, OverparamError
from overparam.learners.solvers.least_distance import Shortest, shortest_vector
from overparam.numerics.arrays import EPS, Array
from overparam.numerics.factors import centred, column_sizes, gram_factor

_CANCELLED = 1e-13  # a combination of unit rows that is this short counts as zero


def why_unsolved(X: Array, y: Array, *, intercept: bool) -> OverparamError:
    """The error to raise for the features `X`."""
    return _contradiction(X, y) or (
        _proof(X, y, intercept, _CANCELLED * np.sqrt(X.shape[1] + intercept))
        or NotCertifiedError(
            "No answer met the optimality conditions: the margin is too small beside the size of "
            "the data for double precision. If you can, centre the columns and bring them to one "
            "scale."
        )
    )


def why_unsolved_gram(
    K: Array, y: Array, *, intercept: bool, precision: np.dtype[np.floating]
) -> OverparamError:
    """The error to raise for a Gram matrix, which proves less than its features would.

    If its eigenvalues fade into rounding error, the directions that were lost are likely to be
    real, and may separate the data. So there is a proof only if its rank is clear: every
    eigenvalue that counts keeps half of its digits.
    """
    if same_point := _contradiction(K, y):
        return same_point
    eps, lengths = float(np.finfo(precision).eps), np.sqrt(K.diagonal())
    factor = gram_factor(K, precision)
    values = linalg.svdvals(factor / np.where(lengths > 0, lengths, 1)[:, None]) ** 2
    if values[-1] >= np.sqrt(eps) * values[0] and (
        proof := _proof(factor, y, intercept, 10 * eps * values[0] / (values[-1] or 1))
    ):
        caveat = f"A Gram matrix in {precision} hides margins below {eps**0.5:.0e} of its rows."
        return NotSeparableError(
            f"{proof.message} {caveat}", proof.certificate, proof.intercept_would_help, proof.advice
        )
    return NotCertifiedError(
        f"A Gram matrix in {precision} cannot decide whether these data are separable: it holds "
        "only half the digits of its features, and any margin is too small for those. If you can, "
        "pass the features instead."
    )


def name_rows(rows: Sequence[object], most: int = 10) -> str:
    """A short English list, such as "rows 1, 4 and 6"."""
    names = [str(row) for row in rows[:most]]
    if len(rows) > most:
        names.append(f"{len(rows) - most} more")
    return f"rows {', '.join(names[:-1])} and {names[-1]}" if names[1:] else f"row {names[0]}"


def _proof(X: Array, y: Array, intercept: bool, tolerance: float) -> NotSeparableError | None:
    """The strongest statement that some combination of the rows proves."""
    tolerance, advice = max(tolerance, _CANCELLED), ""
    separator, shares = _search(X, y, tolerance, intercept=True)
    scope = ", with or without an intercept"
    if not (shares.any() or intercept):
        scope, shares = " through the origin", _search(X, y, tolerance, intercept=False).dual
    if not shares.any():
        return None
    if separator is not None:
        advice = "An intercept would do; pass intercept=True."
    rows = name_rows(np.flatnonzero(shares).tolist())
    message = f"The data are not separable{scope}: see {rows} (counting from 0)."
    return NotSeparableError(message, shares / shares.sum(), separator is not None, advice)


def _search(X: Array, y: Array, tolerance: float, *, intercept: bool) -> Shortest:
    """A separator, or shares under which the signed rows cancel, or neither."""
    # Separability does not depend on a column's unit, nor on its origin given an intercept.
    X = np.column_stack([centred(X)[0], np.ones(len(y))]) if intercept else X
    A = y[:, None] * X / column_sizes(X)
    # Nor does it depend on a row's length, so each row is asked for a margin in proportion.
    lengths = np.linalg.norm(A, axis=1)
    if not lengths.all():
        return Shortest(None, 1.0 * (np.arange(len(A)) == lengths.argmin()))
    A /= lengths[:, None]
    separator, shares = shortest_vector(A, np.ones(len(A)))
    shares = np.where(shares < 10 * EPS * shares.sum(), 0, shares)
    if shares.any() and np.linalg.norm(shares @ A) <= tolerance * shares.sum():
        return Shortest(None, shares / lengths)
    return Shortest(separator, 0 * shares)


def _contradiction(rows: Array, y: Array) -> NotSeparableError | None:
    """The error for two equal rows, of features or of a Gram matrix, with opposite labels."""
    first_seen: dict[bytes, int] = {}
    for i, row in enumerate(rows):
        j = first_seen.setdefault((row + 0.0).tobytes(), i)  # adding 0 turns -0.0 into 0.0
        if y[i] != y[j]:
            certificate = np.zeros(len(y))
            certificate[[j, i]] = 0.5
            return NotSeparableError(
                f"The data are not separable: rows {j} and {i} (counting from 0) are the same "
                "point with opposite labels.",
                certificate,
                False,
            )
    return None
