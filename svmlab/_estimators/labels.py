"""From any labels and weights to class numbers and one weight for each row."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.multiclass import check_classification_targets

from svmlab._arrays import Floats, Indices, as_finite
from svmlab._solvers.inputs import distinct_labels, row_weights

ClassWeight: TypeAlias = Mapping[Any, float] | str | None


def encode_labels(
    y: NDArray[Any], sample_weight: ArrayLike | None, class_weight: ClassWeight
) -> tuple[NDArray[Any], Indices, Floats]:
    """Return the classes, each row's class number and its weight.

    A row of weight 0 has the number -1, and counts as if it were absent.
    """
    labels, codes = distinct_labels(y)
    if len(labels) > 2 and y.dtype.kind == "f":  # any two numbers are labels; many may be a target
        check_classification_targets(y)
    weights = row_weights(sample_weight, len(y))
    totals = np.bincount(codes, weights).astype(np.float64)
    weights = weights * _class_weights(class_weight, labels, totals)[codes]
    present = np.unique(codes[weights > 0])
    if len(present) < 2:
        cause = (
            f"y has only one class, {labels[0]}"
            if len(labels) == 1
            else "Only one class has a positive weight"
        )
        raise ValueError(f"{cause}. A classifier needs at least two classes.")
    return labels[present], np.where(weights > 0, np.searchsorted(present, codes), -1), weights


def _class_weights(class_weight: ClassWeight, labels: NDArray[Any], totals: Floats) -> Floats:
    if class_weight is None:
        return np.ones(len(labels))
    if isinstance(class_weight, str) and class_weight == "balanced":
        return np.asarray(totals[totals > 0].mean() / np.where(totals > 0, totals, np.inf))
    if not isinstance(class_weight, Mapping):
        raise ValueError(f'class_weight must be a dict, "balanced" or None, not {class_weight!r}.')
    known = labels.tolist()
    unknown = [label for label in class_weight if label not in known]
    # A fold of a cross-validation may lack a class, which is no mistake if the rest are all named.
    if unknown and any(label not in class_weight for label in known):
        raise ValueError(f"class_weight names {unknown}, but the classes are {known}.")
    weights = as_finite([class_weight.get(label, 1.0) for label in known], "class_weight")
    if (weights < 0).any():
        raise ValueError("class_weight must not be negative.")
    return weights
