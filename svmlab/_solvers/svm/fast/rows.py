"""Rows of the Gram matrix for the working-set solver, computed in blocks and kept in a cache."""

from typing import Any, Protocol

import numpy as np

from svmlab._arrays import Floats, Indices
from svmlab._dual.gram import Gram, Rows
from svmlab._solvers.svm.fast.gaussian import GaussianGram, partners, strips, tile
from svmlab._solvers.svm.fast.loops import Loops, Reals
from svmlab._solvers.svm.fast.threads import map_tiles

_BLOCK = 512  # wider than a plain tile, since short pieces of rows are slow to write to the cache


class RowSource(Protocol):
    dtype: type[np.floating[Any]]

    def square(self, rows: Rows) -> Reals:
        """Return the block of K among these rows."""

    def part(self, rows: Indices, columns: slice) -> Reals: ...


class ExactRows:
    """Any kernel, in float64."""

    dtype: type[np.floating[Any]] = np.float64

    def __init__(self, gram: Gram):
        self._gram = gram

    def square(self, rows: Rows) -> Reals:
        return np.ascontiguousarray(self._gram.block(rows, rows))

    def part(self, rows: Indices, columns: slice) -> Reals:
        return self._gram.block(rows, columns)


class GaussianRows:
    """The Gaussian kernel in either precision. float32 is twice as fast and half the size."""

    def __init__(self, gram: GaussianGram, dtype: type[np.floating[Any]], loops: Loops):
        self.dtype, self._loops = dtype, loops
        self._left = gram.points.rows.astype(dtype, copy=False)
        self._right = np.asfortranarray(partners(self._left))  # as BLAS would rearrange it

    def square(self, rows: Rows) -> Reals:
        left = self._left[rows]
        return tile(left, partners(left), self._loops)

    def part(self, rows: Indices, columns: slice) -> Reals:
        return tile(self._left[rows], self._right[columns], self._loops)


class RowCache:
    """Keeps the rows that will move again soonest.

    The solver cycles through the free rows, so a cache that dropped the least recently used row
    would always have just dropped the next one. This one drops a row only for one of higher rank.
    """

    def __init__(self, source: RowSource, n: int, cache_bytes: int, loops: Loops):
        self.source, self._loops = source, loops
        capacity = min(n, cache_bytes // (n * np.dtype(source.dtype).itemsize))
        self._store = np.empty((capacity, n), source.dtype)  # untouched pages cost no memory
        self._slot_of, self._row_in = np.full(n, -1), np.full(capacity, -1)

    def subtract(self, residual: Floats, rows: Indices, steps: Floats, ranks: Indices) -> None:
        """Take Σ steps_i K[rows_i] from the residual. A row of rank 0 is not worth keeping."""
        slots = self._slot_of[rows]
        held = slots >= 0
        self._loops.subtract_rows(residual, self._store, slots[held], steps[held])
        missing = np.flatnonzero(~held)
        missing = missing[np.argsort(-ranks[rows[missing]], kind="stable")]  # those to keep first
        rows, steps = rows[missing], steps[missing].astype(self.source.dtype)
        slots = self._claim(rows, ranks)

        def subtract_strip(strip: slice) -> None:
            for start in range(0, len(rows), _BLOCK):
                block = slice(start, start + _BLOCK)
                values = self.source.part(rows[block], strip)
                residual[strip] -= steps[block] @ values
                self._store[slots[block], strip] = values[: len(slots[block])]

        n = len(residual)
        list(map_tiles(subtract_strip, strips(n, len(rows), _BLOCK), entries=n * len(rows)))

    def _claim(self, rows: Indices, ranks: Indices) -> Indices:
        """Give slots to the first rows, for as long as they outrank the rows that they replace."""
        held = np.where(self._row_in < 0, 0, ranks[self._row_in])
        slots = np.argsort(held, kind="stable")[: len(rows)]
        slots = slots[held[slots] < ranks[rows[: len(slots)]]]
        evicted = self._row_in[slots]
        self._slot_of[evicted[evicted >= 0]] = -1
        self._row_in[slots], self._slot_of[rows[: len(slots)]] = rows[: len(slots)], slots
        return slots
