"""The two real data sets that come with the library. See `data/README.md` for their licences."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overparam.numerics.arrays import Array, as_choice


def example_data(name: str) -> tuple[Array, NDArray[Any]]:
    """Load one of two small, real data sets with many features.

    Parameters
    ----------
    name : {"genes", "genes test", "definitions"}
        Khan's 63 tumour samples, with the expression of 2,308 genes and one of four classes; his 20
        test samples; or 1,200 definitions from WordNet of an animal, a food or a plant, each as the
        384 numbers that the language model all-MiniLM-L6-v2 gives it.

    Returns
    -------
    X : ndarray of shape (n, d)
        A row of features for each point.
    labels : ndarray of shape (n,)
        Their classes.

    Raises
    ------
    InputError
        For another name.

    References
    ----------
    Khan and others, Nature Medicine 7, 2001, through the ISLP package. WordNet 3.0, Princeton
    University, 2006.

    Examples
    --------
    >>> X, labels = op.example_data("genes")
    >>> X.shape, sorted(set(labels.tolist()))
    ((63, 2308), [1, 2, 3, 4])
    """
    as_choice(name, name="name", choices=("genes", "genes test", "definitions"))
    with np.load(Path(__file__).with_name("data") / f"{name.replace(' ', '_')}.npz") as stored:
        return stored["X"].astype(float), stored["labels"]
