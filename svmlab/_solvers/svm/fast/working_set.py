"""Decomposition on two levels: SMO on up to a thousand rows at a time, then an update of the rest.

Plain SMO touches two whole rows of K at every step. Here the steps run on a small square block,
and the rows of all the multipliers that moved are then computed together, by matrix products.
Gaussian rows are float32, so the gap that they suggest is always confirmed in float64.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from svmlab._arrays import Floats
from svmlab._dual.gram import ALL, SMALL, Rows
from svmlab._dual.problem import DualProblem, relative_gap
from svmlab._solvers.svm.fast.class_blocks import PairGram
from svmlab._solvers.svm.fast.gaussian import GaussianGram
from svmlab._solvers.svm.fast.loops import NUMPY_LOOPS, Loops, Reals, choose_loops
from svmlab._solvers.svm.fast.rows import ExactRows, GaussianRows, RowCache, RowSource
from svmlab._solvers.svm.fast.screening import screened_scores
from svmlab._solvers.svm.fast.selection import next_set, prospects
from svmlab._solvers.svm.fast.threads import own_threads
from svmlab._solvers.svm.progress import Iterate, Progress, Settings

_REDUCTION = 0.15  # of the KKT violation, within one working set
_REDUCTION_WHEN_WHOLE = 1e-5
_STEPS_PER_ROW = 4


def solve_working_set(problem: DualProblem, settings: Settings) -> Iterate:
    loops = choose_loops(worth_importing=True) if settings.large else NUMPY_LOOPS
    gram, search = problem.gram, _Search(problem, settings, loops)
    if isinstance(gram, GaussianGram):
        with own_threads():
            if not search.run(GaussianRows(gram, np.float32, loops)):
                search.run(GaussianRows(gram, np.float64, loops))
    elif not (isinstance(gram, PairGram) and search.run_whole(gram.rough)):
        search.run(ExactRows(gram))
    return Iterate(np.abs(search.u), search.w, search.n_iter)


class _Search:
    def __init__(self, problem: DualProblem, settings: Settings, loops: Loops):
        self._problem, self._settings, self._loops = problem, settings, loops
        self._lower, self._upper = problem.box
        self.u, self.w, self.n_iter = np.zeros(problem.n), np.zeros(problem.gram.width), 0
        self._last_exact = self.u.copy(), self.w

    def run(self, source: RowSource) -> bool:
        """Descend as far as these rows allow. Say whether the fit is done."""
        problem, settings = self._problem, self._settings
        if problem.n <= SMALL:
            return self.run_whole(source.square(ALL))
        # Aim a little below tol, so that rounding rarely calls for a second pass in float64.
        aim = replace(settings, tol=0.8 * settings.tol)
        patience = 5 if self._loops is NUMPY_LOOPS else 40
        progress = Progress(problem, aim, "working set", patience=patience, first_step=self.n_iter)
        cache = RowCache(source, problem.n, settings.cache_bytes, self._loops)
        return self._repeat(partial(self._descend_by_sets, cache, progress), progress)

    def run_whole(self, K: Reals) -> bool:
        """The same with all the rows in one set. Should it stall, the exact finish takes over."""
        reduction = max(_REDUCTION_WHEN_WHOLE, self._settings.tol / 100)
        return self._repeat(partial(self._solve_set, ALL, K, reduction))

    def _repeat(self, descend: Callable[[Floats], None], progress: Progress | None = None) -> bool:
        """Descend from the residual, recompute the scores exactly, and repeat while that helps."""
        problem, tol, gap = self._problem, self._settings.tol, math.inf
        while True:
            residual = problem.y - problem.gram.scores(self.w)
            descend(residual)
            w = screened_scores(problem, self.u, problem.y - residual, tol) if progress else None
            self.w = self._exact_w() if w is None else w
            dual, primal = problem.bounds_on_optimum(np.abs(self.u), problem.gram.scores(self.w))
            previous, gap = gap, relative_gap(dual, primal)
            if gap <= tol:
                return True
            out_of_steps = self.n_iter >= self._settings.max_iter
            if out_of_steps or (progress and progress.stalled) or not gap < previous / 2:
                self.w = self._exact_w()
                return out_of_steps

    def _exact_w(self) -> Floats:
        """Start from the last exact w, since after the first pass few rows move."""
        u, w = self._last_exact
        self._last_exact = self.u.copy(), w + self._problem.gram.combine(self.u - u)
        return self._last_exact[1]

    def _descend_by_sets(self, cache: RowCache, progress: Progress, residual: Floats) -> None:
        rows, n_moved = np.empty(0, dtype=np.intp), 0
        can_rise, can_fall = self.u < self._upper, self.u > self._lower
        while True:
            rows = next_set(rows, n_moved, residual, can_rise, can_fall)
            before = self.u[rows]
            self._solve_set(rows, cache.source.square(rows), _REDUCTION, residual[rows])
            steps = self.u[rows] - before
            moved = steps != 0
            n_moved = int(np.count_nonzero(moved))
            can_rise, can_fall = self.u < self._upper, self.u > self._lower
            ranks = prospects(rows, can_rise & can_fall)
            cache.subtract(residual, rows[moved], steps[moved], ranks)
            scores = self._problem.y - residual
            if progress.should_stop(self.n_iter, np.abs(self.u), scores) or not n_moved:
                return

    def _solve_set(self, rows: Rows, K: Reals, reduction: float, residual: Floats) -> None:
        u, lower, upper = self.u[rows], self._lower[rows], self._upper[rows]
        top = residual.max(where=u < upper, initial=-np.inf)
        bottom = residual.min(where=u > lower, initial=np.inf)
        if not top > bottom:
            return
        # Only differences of residuals matter, and centred ones keep their digits in float32.
        centred = (residual - (top + bottom) / 2).astype(K.dtype)
        limit = int(min(_STEPS_PER_ROW * len(u), self._settings.max_iter - self.n_iter))
        tolerance = float(reduction * (top - bottom))
        self.n_iter += self._loops.descend(K, u, centred, lower, upper, tolerance, limit)
        self.u[rows] = u
