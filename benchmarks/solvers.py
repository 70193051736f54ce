"""The solver against its peers. A peer counts only if it finds the right support set."""

import time
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import overparam as op
import peers
from overparam.numerics.arrays import Array, Mask
from scipy import linalg
from timing import duration, header, race, row

_TOLERANCES = (1e-4, 1e-6, 1e-8, 1e-10, 1e-12)


def run() -> None:
    rng = np.random.default_rng(0)
    Z = rng.standard_normal((529, 12_167))
    wide = {
        f"bi-level, q = {q}": Z * np.sqrt(op.Bilevel(529, 1.5, q, 0.5).weights())
        for q in (0.02, 0.1, 0.3, 0.45, 0.6, 0.9)
    }
    wide["isotropic, 2,000 × 8,000"] = rng.standard_normal((2000, 8000))
    small = rng.standard_normal((32, 1024))

    header("From the Gram matrix", "ours", *peers.GRAM, "lead over the fastest")
    for name, X in (wide | {"32 × 1,024": small}).items():
        K, y = X @ X.T, op.sign(X[:, 0])
        times = _compare(op.hard_margin_svm_gram, peers.GRAM, K, y, _truth(X, y))
        row(name, *_cells(times), _lead(times))

    header("From features", "ours", "Gram + Cholesky", "ours over that")
    for name in ("bi-level, q = 0.1", "bi-level, q = 0.9", "isotropic, 2,000 × 8,000"):
        X = wide[name]
        ours = partial(op.hard_margin_svm, X, op.sign(X[:, 0]))
        times = race({"ours": ours, "floor": partial(_gram_and_cholesky, X)})
        row(name, *_cells(times), f"{times['ours'] / times['floor']:.2f}×")

    rivals = {"cvxpy primal": peers.cvxpy_primal, "LinearSVC": peers.linear_svc}
    rivals["daqp"] = peers.from_features(peers.GRAM["daqp"])
    header("From features", "ours", *rivals, "lead over cvxpy")
    for name, X in (("bi-level, q = 0.6", wide["bi-level, q = 0.6"]), ("32 × 1,024", small)):
        y = op.sign(X[:, 0])
        times = _compare(op.hard_margin_svm, rivals, X, y, _truth(X, y))
        row(name, *_cells(times), f"{list(times.values())[1] / times['ours']:,.0f}×")

    header("More points than features", "ours", *peers.PRIMAL, "lead over the fastest")
    for n, d in ((20_000, 20), (2000, 1000)):
        X = rng.standard_normal((n, d))
        y = op.sign(X[:, 0])
        times = _compare(op.hard_margin_svm, peers.PRIMAL, X, y, peers.nnls_primal(X, y, 0))
        row(f"{n:,} × {d:,}", *_cells(times), _lead(times))


def _truth(X: Array, y: Array) -> Mask:
    """From an exact active-set method that is not ours."""
    return peers.GRAM["nnls"](X @ X.T, y, 0)


def _compare(
    ours: Callable[[Array, Array], op.GramFit | op.HardMarginFit],
    rivals: Mapping[str, peers.Peer],
    data: Array,
    y: Array,
    truth: Mask,
) -> dict[str, float]:
    if not np.array_equal(ours(data, y).support, truth):
        raise SystemExit("Our support set is wrong.")
    entrants, first, wrong = {"ours": partial(ours, data, y)}, {}, set()
    for name, peer in rivals.items():
        # One solve of a large primal takes minutes, so it gets no search.
        for tolerance in (
            (1e-10,) if peer is peers.cvxpy_primal and data.size > 1e6 else _TOLERANCES
        ):
            entrants[name], start = partial(peer, data, y, tolerance), time.perf_counter()
            right = np.array_equal(entrants[name](), truth)
            first[name] = time.perf_counter() - start
            if right:
                break
        else:
            wrong.add(name)
    times = race(entrants, first)
    return {f"{name} (wrong)" if name in wrong else name: each for name, each in times.items()}


def _gram_and_cholesky(X: Array) -> None:
    linalg.cholesky((X @ X.T).T, lower=True, overwrite_a=True, check_finite=False)


def _cells(times: Mapping[str, float]) -> list[str]:
    return [duration(value) + ", wrong" * name.endswith("(wrong)") for name, value in times.items()]


def _lead(times: Mapping[str, float]) -> str:
    right = [value for name, value in times.items() if name != "ours" and "(wrong)" not in name]
    return f"{min(right) / times['ours']:.3g}×"
