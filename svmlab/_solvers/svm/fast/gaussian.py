"""Gaussian kernel values by matrix products, in tiles that stay in the CPU's cache.

With x and z centred and divided by sigma, the exponent -½‖x - z‖² is the inner product of
(x, -½‖x‖², 1) and (z, 1, -½‖z‖²), so one matrix product gives a whole tile of exponents.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svmlab._arrays import Floats, Mask, Table, is_sparse
from svmlab._dual.gram import KernelGram
from svmlab._solvers.svm.fast.loops import Loops, Reals, choose_loops
from svmlab._solvers.svm.fast.threads import map_tiles
from svmlab.kernels import GaussianKernel, Kernel

TILE = 256
_TILE_ENTRIES = 2**16
# Outside this range of ½‖x‖² the expansion loses digits, and the kernel's own careful code runs.
_LEAST_REACH, GREATEST_REACH = 1e-3, 1e3

UNIT_ROUNDING = 2.0**-24
"""One rounding to float32 costs a factor of at most exp(2^-24)."""
ROUNDINGS_IN_A_SUM = TILE + 16
"""Of each term: the additions, up to 8 in exp, one in u_i, one in the product, and spares."""


@dataclass(frozen=True, eq=False)
class Points:
    """Rows in the form (x, -½‖x‖², 1)."""

    rows: Reals
    centre: Floats
    reach: float
    """The largest ½‖x‖²."""

    @classmethod
    def of(cls, kernel: Kernel | str, X: Table, centre: Floats | None = None) -> "Points | None":
        """Return None where the fast path does not apply."""
        if type(kernel) is not GaussianKernel or is_sparse(X) or len(X) == 0:
            return None
        origin = X.mean(axis=0) if centre is None else centre
        scaled = X - origin
        scaled *= 1 / float(kernel.sigma)
        halves = np.einsum("ij,ij->i", scaled, scaled) / 2
        reach = float(halves.max())
        if not reach <= GREATEST_REACH or (centre is None and halves.mean() < _LEAST_REACH):
            return None
        rows = np.empty((X.shape[0], X.shape[1] + 2))
        rows[:, :-2], rows[:, -2], rows[:, -1] = scaled, -halves, 1.0
        return cls(rows, origin, reach)


def partners(rows: Reals) -> Reals:
    """Turn (z, -½‖z‖², 1) into (z, 1, -½‖z‖²)."""
    swapped = rows.copy()
    swapped[:, -2], swapped[:, -1] = rows[:, -1], rows[:, -2]
    return swapped


def tile(left: Reals, right: Reals, loops: Loops) -> Reals:
    """Kernel values between rows and partners, in their own precision."""
    values: Reals = left @ right.T
    loops.exp(values.reshape(-1))
    return values


def strips(n: int, height: int, least_width: int = TILE) -> list[slice]:
    """Cut one side of a matrix, of length n, into tiles. The other side has this height."""
    width = max(_TILE_ENTRIES // max(height, 1), least_width)
    return [slice(start, start + width) for start in range(0, n, width)]


def kernel_times(left: Reals, right: Reals, u: Floats, loops: Loops) -> Floats:
    """Return K u, for K between rows and partners, never holding more than a tile of it."""
    weights, columns = u.astype(left.dtype), strips(len(right), min(len(left), TILE))

    def block_total(rows: slice) -> Floats:
        block = left[rows]
        total = np.zeros(len(block))
        for strip in columns:
            total += tile(block, right[strip], loops) @ weights[strip]
        return total

    totals = map_tiles(block_total, strips(len(left), len(right)), entries=len(left) * len(right))
    return np.concatenate([np.empty(0), *totals])


class GaussianGram(KernelGram):
    """The same Gram matrix, with a quicker way to every score."""

    def __init__(self, kernel: Kernel, X: Floats, points: Points):
        super().__init__(kernel, X)
        self.points = points

    @cached_property
    def diagonal(self) -> Floats:
        return np.zeros(self.n)  # the shifted kernel is K - 1

    def combine(self, u: Floats) -> Floats:
        w, support = np.empty(self.n), u != 0
        w[support], w[~support] = self.at_support(u), self.at(~support, u)
        return w

    def at_support(self, u: Floats) -> Floats:
        """Return the scores of the rows where u is not 0."""
        left, loops = self.points.rows[u != 0], choose_loops(worth_importing=False)
        return _symmetric_times(left, partners(left), u[u != 0], loops) - float(u.sum())

    def at(self, rows: Mask, u: Floats, dtype: type[np.floating[Any]] = np.float64) -> Floats:
        """Return the scores of these rows, from kernel values in this precision."""
        left, right = (self.points.rows[part].astype(dtype, copy=False) for part in (rows, u != 0))
        loops = choose_loops(worth_importing=False)
        return kernel_times(left, partners(right), u[u != 0], loops) - float(u.sum())


def _symmetric_times(left: Floats, right: Floats, u: Floats, loops: Loops) -> Floats:
    """K u among the support vectors, where each tile below the diagonal serves twice."""

    def block_total(start: int) -> Floats:
        block = slice(start, start + TILE)
        total = np.zeros(min(block.stop, len(u)))
        for first in range(0, block.stop, TILE):
            strip = slice(first, first + TILE)
            values = tile(left[block], right[strip], loops)
            total[block] += values @ u[strip]
            if first < start:
                total[strip] += u[block] @ values
        return total

    scores = np.zeros(len(u))
    for total in map_tiles(block_total, range(0, len(u), TILE), entries=len(u) ** 2 // 2):
        scores[: len(total)] += total
    return scores
