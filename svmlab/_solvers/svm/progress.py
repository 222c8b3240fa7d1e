"""When an iterative solver should stop, and what it has to show for its work."""

import math
import time
from dataclasses import dataclass

import numpy as np

from svmlab._arrays import Floats, positive_integer, positive_number
from svmlab._dual.gram import SMALL
from svmlab._dual.problem import DualProblem, relative_gap

_SECONDS_BETWEEN_LINES = 0.5


@dataclass(frozen=True)
class Settings:
    tol: float
    max_iter: float
    """Infinite for no limit."""
    cache_bytes: int
    verbose: bool
    large: bool
    """Whether the whole fit, all classes together, has more than ``SMALL`` rows."""

    @classmethod
    def checked(
        cls, tol: float, max_iter: int | None, cache_size: float, verbose: bool, n: int
    ) -> "Settings":
        """From the arguments of a fit on n rows."""
        return cls(
            tol=positive_number(tol, "tol"),
            max_iter=math.inf if max_iter is None else positive_integer(max_iter, "max_iter"),
            cache_bytes=int(positive_number(cache_size, "cache_size") * 2**20),
            verbose=bool(verbose),
            large=n > SMALL,
        )

    def max_free(self, problem: DualProblem) -> int:
        """How many free support vectors the exact finish can hold in memory."""
        if problem.n <= SMALL or problem.gram.width < problem.n:
            return problem.n
        return max(self.cache_bytes // (16 * problem.n), 100)


@dataclass(frozen=True, eq=False)
class Iterate:
    """What every solver returns."""

    alpha: Floats
    w: Floats
    """Computed from alpha and the data, and held as the problem's Gram holds it. It is float64
    throughout, but for the scores that ``fast.screening`` proves to be of no account."""
    n_iter: int


class Progress:
    """Stops a solver at the tolerance, at ``max_iter``, or when its gap no longer falls."""

    def __init__(
        self,
        problem: DualProblem,
        settings: Settings,
        name: str,
        *,
        patience: int = 5,
        first_step: int = 0,
    ):
        """``patience`` is the number of steps for each row in which the gap must halve."""
        self._problem, self._settings, self._name = problem, settings, name
        self._patience, self.stalled = patience * problem.n, False
        self._milestone = (math.inf, first_step)  # primal / dual - 1 when it last halved, and when
        self._printed_at = -math.inf

    def should_stop(self, n_iter: int, alpha: Floats, scores: Floats) -> bool:
        dual, primal = self._problem.bounds_on_optimum(alpha, scores)
        excess = primal / dual - 1 if dual > 0 else math.inf
        if excess < self._milestone[0] / 2:
            self._milestone = (excess, n_iter)
        waited = n_iter - self._milestone[1]
        self.stalled = waited > self._patience and self._should_hand_over(waited, alpha, primal)
        converged = relative_gap(dual, primal) <= self._settings.tol
        stop = converged or self.stalled or n_iter >= self._settings.max_iter
        self.report(n_iter, dual, primal, last=stop)
        return stop

    def _should_hand_over(self, waited: int, alpha: Floats, primal: float) -> bool:
        """Hand over early if the exact finish can take the problem on, and late if it cannot."""
        problem = self._problem
        if math.isinf(primal):  # nothing has separated the classes yet, and perhaps nothing can
            return True
        free = int(np.count_nonzero((alpha > 0) & (alpha < problem.C)))
        return free <= self._settings.max_free(problem) or waited > 40 * self._patience

    def report(self, n_iter: int, dual: float, primal: float, *, last: bool = False) -> None:
        if not self._settings.verbose:
            return
        now = time.monotonic()
        if last or now - self._printed_at >= _SECONDS_BETWEEN_LINES:
            self._printed_at = now
            print(
                f"{self._name:<12} step {n_iter:>9,}  dual {dual:<14.8g} primal {primal:<14.8g} "
                f"relative gap {relative_gap(dual, primal):.1e}",
                flush=True,
            )
