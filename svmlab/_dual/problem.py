"""The SVM and its dual.

    primal   minimise  ½‖w‖² + Σ C_i max(0, 1 - y_i (w·φ(x_i) + b))
    dual     maximise  Σ alpha_i - ½‖Σ alpha_i y_i φ(x_i)‖²
             subject to  0 <= alpha_i <= C_i  and  Σ alpha_i y_i = 0

For the hard margin every C_i is infinite.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmlab._arrays import EPS, Floats
from svmlab._dual.gram import Gram


@dataclass(frozen=True, eq=False)
class DualProblem:
    gram: Gram
    y: Floats
    """Labels of -1 and +1."""
    C: Floats
    """A positive bound for each row: all finite, or all infinite."""

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def hard_margin(self) -> bool:
        return math.isinf(self.C[0])

    @cached_property
    def box(self) -> tuple[Floats, Floats]:
        """The lower and upper bounds of the signed multipliers u_i = alpha_i y_i."""
        return np.where(self.y > 0, 0.0, -self.C), np.where(self.y > 0, self.C, 0.0)

    @cached_property
    def _same_C(self) -> bool:
        return bool((self.C[0] == self.C).all())

    def intercept(self, scores: Floats) -> float:
        """Return the middle of the values of b that are best for the primal, given w.

        At the optimum these are the values that KKT allows: the one that puts the free support
        vectors on the margin or, with none, an interval. Found this way, b needs no cut-off to
        decide which multipliers are free, so it also serves for inexact ones.
        """
        kinks = self.y - scores  # row i lies on its margin when b is here
        positive = self.y > 0
        if self.hard_margin:
            return float(kinks[positive].max() + kinks[~positive].min()) / 2
        # The slope in b starts at -(Σ C_i over the positive rows), and rises by C_i at each kink.
        if self._same_C:  # then it reaches 0 after as many kinks as there are positive rows
            count = np.count_nonzero(positive)
            kinks.sort()
            return float(kinks[count - 1] + kinks[count]) / 2
        order = np.argsort(kinks)
        weights = self.C / self.C.max()
        total = weights[positive].sum()
        slopes = np.cumsum(weights[order]) - total
        rounding = 4 * EPS * math.sqrt(self.n) * total
        low, high = np.minimum(slopes.searchsorted((-rounding, rounding)), self.n - 1)
        return float(kinks[order[low]] + kinks[order[high]]) / 2

    def margins(self, scores: Floats) -> Floats:
        """Return each y_i f(x_i), at the best intercept."""
        return self.y * (scores + self.intercept(scores))

    def primal_value(self, squared_norm: float, margins: Floats) -> float:
        """Return an upper bound on the optimum, from ‖w‖² and the margins y_i f(x_i)."""
        if not self.hard_margin:
            return squared_norm / 2 + float(self.C @ np.maximum(0.0, 1 - margins))
        # Any separating (w, b) becomes feasible when divided by its least margin.
        least = min(float(margins.min()), 1.0)
        return squared_norm / 2 / least / least if least > 0 else math.inf

    def bounds_on_optimum(self, alpha: Floats, scores: Floats) -> tuple[float, float]:
        """Return the dual and primal values of feasible multipliers whose scores are known."""
        squared_norm = max(float((alpha * self.y) @ scores), 0.0)
        primal = self.primal_value(squared_norm, self.margins(scores))
        return float(alpha.sum()) - squared_norm / 2, primal

    def made_feasible(self, alpha: Floats) -> Floats:
        """Clip to the box, then shrink the heavier class until Σ alpha_i y_i = 0."""
        feasible = np.clip(alpha, 0.0, self.C)
        if not is_balanced(feasible * self.y):
            heavier = self.y * (feasible @ self.y) > 0
            feasible[heavier] *= feasible[~heavier].sum() / feasible[heavier].sum()
        return feasible


def is_balanced(u: Floats) -> bool:
    """Whether Σ u_i = 0, to rounding."""
    return bool(abs(u.sum()) <= 64 * EPS * np.abs(u).sum())


def relative_gap(dual: float, primal: float) -> float:
    return max(primal - dual, 0.0) / primal if 0 < primal < math.inf else math.inf
