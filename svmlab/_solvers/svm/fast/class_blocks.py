"""Gaussian Gram matrices for many small pairs of classes, with no entry computed twice."""

import numpy as np

from svmlab._arrays import Floats, Indices, Table
from svmlab._dual.gram import SMALL, StoredGram
from svmlab._solvers.inputs import ResolvedKernel
from svmlab._solvers.svm.fast.gaussian import Points, partners, tile
from svmlab._solvers.svm.fast.loops import choose_loops
from svmlab._solvers.svm.progress import Settings


class ClassBlocks:
    """Keeps each class's own block, which all its pairs share."""

    def __init__(self, points: Points, members: list[Indices]):
        self._loops = choose_loops(worth_importing=False)
        self._rows = [points.rows[rows] for rows in members]
        self._partners = [partners(rows) for rows in self._rows]
        self._own = [self._between(code, code) for code in range(len(members))]
        # Fresh memory for each pair would cost more in page faults than the pair does to solve.
        self._space = np.empty(sum(sorted(map(len, members))[-2:]) ** 2)

    @classmethod
    def of(
        cls, kernel: ResolvedKernel, X: Table, members: list[Indices], settings: Settings
    ) -> "ClassBlocks | None":
        """Return None where the classes are too few or too large to gain by it."""
        sizes = np.sort([len(rows) for rows in members])
        fits = sizes[-2:].sum() <= SMALL and 8 * (sizes @ sizes) <= settings.cache_bytes
        points = Points.of(kernel, X) if settings.large and fits else None
        return None if points is None else cls(points, members)

    def pair(self, first: int, second: int) -> StoredGram:
        """The Gram matrix of the first class, then the second. The next call overwrites it."""
        across = self._between(first, second)
        m, n = across.shape
        K = self._space[: (m + n) ** 2].reshape(m + n, m + n)
        K[:m, :m], K[:m, m:] = self._own[first], across
        K[m:, :m], K[m:, m:] = across.T, self._own[second]
        return StoredGram(K)

    def _between(self, first: int, second: int) -> Floats:
        return tile(self._rows[first], self._partners[second], self._loops)
