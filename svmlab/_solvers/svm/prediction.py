"""The fitted function f(z) = Σ u_i k(x_i, z) + b, which never stores a whole kernel matrix."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svmlab._arrays import EPS, Floats, Indices, Table, is_sparse
from svmlab._dual.gram import ALL, FeatureGram
from svmlab._dual.problem import DualProblem
from svmlab._solvers.inputs import ResolvedKernel
from svmlab._solvers.svm.fast.voters import Voters
from svmlab._solvers.svm.progress import Iterate
from svmlab.kernels import LinearKernel, PolynomialKernel

_BLOCK_ENTRIES = 2**18


@dataclass(frozen=True, eq=False)
class Hyperplane:
    """f(z) = w·(φ(z) - origin) + b, for explicit features."""

    kernel: LinearKernel | PolynomialKernel
    origin: Floats
    w: Floats
    b: float

    def __call__(self, Z: Table) -> Floats:
        if is_sparse(Z) and isinstance(self.kernel, LinearKernel):
            return np.asarray(Z @ self.w - self.origin @ self.w + self.b)
        scores, step = np.empty(Z.shape[0]), max(1, _BLOCK_ENTRIES // len(self.w))
        for start in range(0, len(scores), step):
            features = self.kernel.feature_map(Z[start : start + step])
            scores[start : start + step] = (features - self.origin) @ self.w + self.b
        return scores


def hyperplane_of(
    problem: DualProblem,
    iterate: Iterate,
    kernel: ResolvedKernel,
    X: Table,
    rows: Indices,
    b: float,
) -> Hyperplane | None:
    """Return f in terms of w, for a kernel with explicit features. The problem is on X[rows]."""
    gram = problem.gram
    if isinstance(gram, FeatureGram) and isinstance(kernel, LinearKernel | PolynomialKernel):
        return Hyperplane(kernel, gram.origin, iterate.w, problem.intercept(gram.scores(iterate.w)))
    if type(kernel) is LinearKernel:  # on sparse rows
        w = np.asarray(X[rows].T @ (iterate.alpha * problem.y))
        return Hyperplane(kernel, np.zeros_like(w), w, b)
    return None


def margin_of(problem: DualProblem, iterate: Iterate) -> float:
    gram, w, u = problem.gram, iterate.w, iterate.alpha * problem.y
    squared_norm = gram.squared_norm(w, u)
    constant = np.ptp(gram.scores(w)) < math.sqrt(EPS)
    if squared_norm == 0 or (constant and squared_norm <= gram.norm_rounding(u, ALL)):
        return math.inf  # w is 0 but for rounding
    return 1 / math.sqrt(squared_norm)


class Votes:
    """Σ u_i k(x_i, z) over each group of support vectors, with k shifted as in the fit."""

    def __init__(self, kernel: ResolvedKernel, X: Table, groups: list[Indices], u: Floats):
        """u has a row for each row of X. Each of its columns gives a sum for each group."""
        self._kernel, self._support = kernel, np.concatenate(groups)
        self._vectors = None if isinstance(kernel, str) else X[self._support]
        self._u = u[self._support]
        ends = np.cumsum([0, *map(len, groups)])
        self._groups = [slice(start, stop) for start, stop in itertools.pairwise(ends)]

    def sums(self, Z: Table) -> Floats:
        """Return the sums, by group, column of u and row of Z."""
        if is_sparse(Z) or self._voters is None:
            return self._careful_sums(Z)
        return self._fast_sums(self._voters, Z)[0]

    def rough_sums(self, Z: Table) -> tuple[Floats, Floats] | None:
        """Return them from float32, if it applies, with bounds on their errors. Needs u >= 0."""
        if is_sparse(Z) or self._rough_voters is None:
            return None
        sums, halves = self._fast_sums(self._rough_voters, Z)
        return sums, self._rough_voters.single_precision_error(sums, halves)

    @cached_property
    def _voters(self) -> Voters | None:
        return Voters.of(self._kernel, self._vectors, self._groups, self._u, np.float64)

    @cached_property
    def _rough_voters(self) -> Voters | None:
        return Voters.of(self._kernel, self._vectors, self._groups, self._u, np.float32)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the voters, so that predicting does not change what a pickle holds."""
        return {name: value for name, value in vars(self).items() if not name.endswith("_voters")}

    def _fast_sums(self, voters: Voters, Z: Floats) -> tuple[Floats, Floats]:
        sums, halves, far = voters.sums(Z)
        if far.any():
            sums[..., far] = self._careful_sums(Z[far])
        return sums, halves

    def _careful_sums(self, Z: Table) -> Floats:
        sums = np.empty((len(self._groups), self._u.shape[1], Z.shape[0]))
        step = max(64, _BLOCK_ENTRIES // max(len(self._u), 1))
        for start in range(0, Z.shape[0], step):
            rows = slice(start, start + step)
            if isinstance(self._kernel, str):
                K = Z[rows][:, self._support]
            else:
                K = self._kernel._shifted_gram(Z[rows], self._vectors)
            for total, group in zip(sums, self._groups, strict=True):
                total[:, rows] = (K[:, group] @ self._u[group]).T
        return sums
