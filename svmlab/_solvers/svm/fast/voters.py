"""Gaussian sums over the support vectors, for one block of new rows at a time.

A new row z is read once, to become (z, ‖z‖², 1). All the scaling by sigma is on the side of the
support vectors, since with few of them a pass over the new rows costs as much as the kernel does.
"""

import math
from typing import Any

import numpy as np

from svmlab._arrays import Floats, Mask, Table
from svmlab._solvers.inputs import ResolvedKernel
from svmlab._solvers.svm.fast.gaussian import (
    GREATEST_REACH,
    ROUNDINGS_IN_A_SUM,
    TILE,
    UNIT_ROUNDING,
    Points,
    strips,
    tile,
)
from svmlab._solvers.svm.fast.loops import Loops, Reals, choose_loops
from svmlab._solvers.svm.fast.threads import map_tiles
from svmlab.kernels import GaussianKernel

_ENTRIES_WORTH_NUMBA = 2**28
_LEAST_SCALE, _GREATEST_SCALE = 1e-10, 1e10  # of sigma and u, so that float32 has room for both
_NEGLIGIBLE = 1e-12  # of Σ u_i: more than underflow and the steps in float64 can cost


class Voters:
    """The support vectors, as rows (x, -½, -½‖x‖²) / sigma² in one precision."""

    def __init__(
        self,
        points: Points,
        sigma: float,
        groups: list[slice],
        u: Floats,
        dtype: type[np.floating[Any]],
    ):
        self._centre = points.centre if points.centre.any() else None
        self._gamma, self._reach = 0.5 / sigma**2, points.reach
        self._rows = np.empty(points.rows.shape, dtype, order="F")  # as BLAS would rearrange it
        self._rows[:, :-2] = points.rows[:, :-2] / sigma
        self._rows[:, -2], self._rows[:, -1] = -self._gamma, points.rows[:, -2]
        self._groups, self._weights = groups, u.astype(dtype)
        self._totals = np.array([u[group].sum(axis=0) for group in groups])[:, :, None]

    @classmethod
    def of(
        cls,
        kernel: ResolvedKernel,
        X: Table,
        groups: list[slice],
        u: Floats,
        dtype: type[np.floating[Any]],
    ) -> "Voters | None":
        """Return None where the fast path does not apply."""
        points = Points.of(kernel, X)
        if points is None or not isinstance(kernel, GaussianKernel):
            return None
        sigma = float(kernel.sigma)
        if not all(_LEAST_SCALE <= size <= _GREATEST_SCALE for size in (sigma, np.abs(u).max())):
            return None
        if np.linalg.norm(points.centre) <= sigma:  # centring would save no digits
            points = Points.of(kernel, X, np.zeros_like(points.centre)) or points
        return cls(points, sigma, groups, u, dtype)

    def sums(self, Z: Floats) -> tuple[Floats, Floats, Mask]:
        """Return Σ u_i (k(x_i, z) - 1), by group, column of u and row of Z.

        With it come each row's ½‖z‖² / sigma², and the rows that are too far to be summed here.
        """
        sums = np.repeat(-self._totals, len(Z), axis=2)
        halves, far = np.empty(len(Z)), np.empty(len(Z), dtype=bool)
        n, width = self._rows.shape
        loops = choose_loops(worth_importing=len(Z) * n >= _ENTRIES_WORTH_NUMBA)

        def add_block(rows: slice) -> None:
            left, far[rows] = self._extended(Z[rows])
            halves[rows] = left[:, -2]
            self._add(sums[..., rows], left, loops)

        list(map_tiles(add_block, strips(len(Z), max(min(n, TILE), width)), entries=len(Z) * n))
        return sums, self._gamma * halves, far

    def single_precision_error(self, sums: Floats, halves: Floats) -> Floats:
        """Bound the error of these float32 sums, however the roundings fall. No u_i is negative.

        With h = ½‖x‖² / sigma², an exponent is x·z / sigma² - h_x - h_z, and the terms of the first
        part have sizes that add up to at most h_x + h_z. Each term is rounded at most d + 5 times,
        but those of h_z twice as often. So each kernel value is out by a bounded factor, and a sum
        of positive terms is out by no more.
        """
        drift = (self._rows.shape[1] + 3) * UNIT_ROUNDING
        drift *= math.exp(3 * drift)  # roundings compound, and h_z is itself rounded
        in_logarithm = drift * (3 * halves + 2 * self._reach) + ROUNDINGS_IN_A_SUM * UNIT_ROUNDING
        bound: Floats = (sums + self._totals) * np.expm1(in_logarithm)
        bound += _NEGLIGIBLE * self._totals.sum()
        return bound

    def _extended(self, Z: Floats) -> tuple[Reals, Mask]:
        """Return the rows (z, ‖z‖², 1), and which of them are too far, and so left as zeros."""
        rows = np.empty((len(Z), Z.shape[1] + 2), self._rows.dtype)
        z = rows[:, :-2]
        with np.errstate(over="ignore"):
            z[:] = Z if self._centre is None else Z - self._centre
        squares = np.einsum("ij,ij->i", z, z)
        rows[:, -2], rows[:, -1] = squares, 1.0
        far = squares > GREATEST_REACH / self._gamma
        if far.any():
            rows[far] = 0.0
        return rows, far

    def _add(self, sums: Floats, left: Reals, loops: Loops) -> None:
        for start in range(0, len(self._rows), TILE):
            values = tile(left, self._rows[start : start + TILE], loops)
            weights = self._weights[start : start + TILE]
            for total, group in zip(sums, self._groups, strict=True):
                if group.start < start + TILE and start < group.stop:
                    part = slice(max(group.start - start, 0), group.stop - start)
                    total += (values[:, part] @ weights[part]).T
