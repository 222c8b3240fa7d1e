"""The scores behind a large fit's certificate, in float64 only where they can affect it.

A row with alpha = 0 and a margin above 1 adds nothing to either objective or to any KKT residual.
For such a row it is enough to prove that the margin is above 1, and float32 can do that, given a
bound on its rounding. The solver's own scores only suggest which rows to try.
"""

import math

import numpy as np

from svmlab._arrays import Floats
from svmlab._dual.problem import DualProblem, relative_gap
from svmlab._solvers.svm.fast.gaussian import (
    ROUNDINGS_IN_A_SUM,
    TILE,
    UNIT_ROUNDING,
    GaussianGram,
    Points,
)


def screened_scores(
    problem: DualProblem, u: Floats, suggested: Floats, tol: float
) -> Floats | None:
    """Return scores that give the true certificate, if their gap is within tol.

    With a wider gap they serve only to descend from. None means that all must be in float64.
    """
    gram = problem.gram
    if not isinstance(gram, GaussianGram):
        return None
    allowance = single_precision_error(gram.points, u)
    far = (u == 0) & (problem.margins(suggested) > 1 + 1.1 * allowance)
    if np.count_nonzero(far) < TILE:  # too few to gain by, and their tiles would be wider
        return None
    scores, near = suggested.copy(), (u == 0) & ~far
    scores[u != 0], scores[near] = gram.at_support(u), gram.at(near, u)
    if relative_gap(*problem.bounds_on_optimum(np.abs(u), scores)) > tol:
        return scores
    scores[far] = gram.at(far, u, np.float32)
    return scores if (problem.margins(scores) > 1 + allowance)[far].all() else None


def single_precision_error(points: Points, u: Floats) -> Floats:
    """Bound the error of each row's score in float32, however the roundings fall.

    With h = ½‖x‖², the terms of an exponent have sizes that add up to at most 2 (h_i + h_j), and
    each is rounded at most d + 4 times. The kernel value, which is at most 1, is then rounded in
    exp and in a sum of ``TILE`` terms.
    """
    halves, roundings = -points.rows[:, -2], points.rows.shape[1] + 2
    growth = np.exp(2 * math.expm1(roundings * UNIT_ROUNDING) * halves)
    in_the_sum = math.exp(ROUNDINGS_IN_A_SUM * UNIT_ROUNDING)
    bound: Floats = in_the_sum * growth * (np.abs(u) @ growth) - np.abs(u).sum()
    return bound
