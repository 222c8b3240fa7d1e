"""Turning the arguments of a fit into arrays, or into a message that names the cause."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from svmlab._arrays import (
    Floats,
    Indices,
    Table,
    as_finite,
    as_rows,
    as_table,
    positive_number,
)
from svmlab.kernels import Kernel
from svmlab.kernels._validity import require_square

ResolvedKernel = Kernel | Literal["precomputed"]


def training_rows(X: ArrayLike, kernel: ResolvedKernel) -> Table:
    rows = as_rows(X) if isinstance(kernel, str) else as_table(X)
    if 0 in rows.shape:
        raise ValueError(f"X is empty: its shape is {rows.shape}.")
    if isinstance(kernel, str):
        require_square(rows)
    return rows


def select_rows(X: Table, rows: Indices, kernel: ResolvedKernel) -> Table:
    if len(rows) == X.shape[0]:
        return X
    return X[np.ix_(rows, rows)] if isinstance(kernel, str) else X[rows]


def one_per_row(values: Any, n: int, name: str) -> Any:
    array = np.asarray(values)
    if array.shape not in ((n,), (n, 1)):
        raise ValueError(
            f"{name} must have one entry for each of the {n} rows of X, but its shape is "
            f"{array.shape}."
        )
    return array.ravel()


def distinct_labels(labels: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """Return the sorted labels, and the position of each row's label among them."""
    if any(label is None or label != label for label in set(labels.tolist())):
        raise ValueError("y contains NaN or None. Every row needs a label.")
    try:
        return np.unique(labels, return_inverse=True)
    except TypeError:
        raise ValueError(
            "y mixes labels that cannot be sorted, such as text and numbers."
        ) from None


def signs(y: ArrayLike, n: int) -> Floats:
    """Map two labels to -1 and +1; the one that sorts last is +1."""
    classes, codes = distinct_labels(one_per_row(y, n, "y"))
    if len(classes) == 1:
        raise ValueError(f"y has only one class, {classes[0]}. An SVM needs two classes.")
    if len(classes) > 2:
        raise ValueError(f"y has {len(classes)} classes, but the dual is for two. Use svmlab.SVM.")
    return 2.0 * codes - 1


def row_weights(sample_weight: ArrayLike | None, n: int) -> Floats:
    if sample_weight is None:
        return np.ones(n)
    weights = as_finite(sample_weight, "sample_weight")
    weights = np.full(n, weights) if weights.ndim == 0 else one_per_row(weights, n, "sample_weight")
    if (weights < 0).any():
        raise ValueError("sample_weight must not be negative.")
    if not weights.any():
        raise ValueError("Every sample_weight is zero; at least one must be a non-zero number.")
    return weights


def weighted_rows(y: Floats, weights: Floats) -> Indices:
    """A row of weight 0 takes no part."""
    rows = np.flatnonzero(weights)
    if len(np.unique(y[rows])) < 2:
        raise ValueError("Only one class has a positive weight. An SVM needs two classes.")
    return rows


def penalty_weight(C: float) -> float:
    if C is None:
        raise ValueError('C must be a positive number. For a hard margin use C=float("inf").')
    return positive_number(C, "C", infinite=True)
