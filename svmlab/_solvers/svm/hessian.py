"""Solving (K + diagonal) v = r, which is nearly all the work of the interior-point method."""

import os
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from svmlab._arrays import EPS, Floats
from svmlab._dual.gram import ALL, FeatureGram, Gram

_DENSE_COPIES = 4  # K, its factor, and two more in the exact finish
_LEAST_SINGLE_PIVOT = 1e-3  # as a share of the mean diagonal entry of K
_ASSUMED_MEMORY = 8 * 2**30  # where the system does not say


class Hessian(Protocol):
    scale: float
    """The mean diagonal entry of the centred K."""
    hand_over_gap: float
    """The relative gap from which the exact finish is quicker than more Newton steps."""

    def times(self, u: Floats) -> Floats: ...

    def factorise(self, diagonal: Floats) -> Callable[[Floats], Floats]: ...


def make_hessian(gram: Gram) -> Hessian:
    if isinstance(gram, FeatureGram) and 2 * gram.width <= gram.n:
        return _LowRank(gram.features)
    _require_memory(gram.n)
    return _Dense(gram)


class _Dense:
    """Cholesky: O(n³) time and O(n²) memory."""

    hand_over_gap = 3e-3

    def __init__(self, gram: Gram):
        K = np.empty((gram.n, gram.n))
        for start in range(0, gram.n, 256):
            K[start : start + 256] = gram.block(slice(start, start + 256), ALL)
        # Centring makes a shifted Gram matrix positive semidefinite again.
        K -= K.mean(axis=0)
        K -= K.mean(axis=1, keepdims=True)
        self._K, self.scale = K, float(np.trace(K)) / gram.n
        self._factor: NDArray[Any] = np.empty_like(K, np.float32)

    def times(self, u: Floats) -> Floats:
        return self._K @ u

    def factorise(self, diagonal: Floats) -> Callable[[Floats], Floats]:
        """In float32, which is twice as fast, until that leaves a Newton step too few digits."""
        if self._factor.dtype == np.float32:
            if solve := self._factorise_roughly(diagonal):
                return solve
            self._factor = np.empty_like(self._K)
        np.copyto(self._factor, self._K)
        ridge = len(diagonal) * EPS * self.scale
        self._factor.flat[:: len(diagonal) + 1] += diagonal + ridge
        return _cholesky_solver(self._factor)

    def _factorise_roughly(self, diagonal: Floats) -> Callable[[Floats], Floats] | None:
        if not self.scale > 0:
            return None
        np.divide(self._K, self.scale, out=self._factor, casting="same_kind")
        self._factor.flat[:: len(diagonal) + 1] += diagonal / self.scale
        try:
            solve = _cholesky_solver(self._factor)
        except ArithmeticError:
            return None
        pivots = np.diagonal(self._factor) ** 2
        if not (pivots.min() > _LEAST_SINGLE_PIVOT and pivots.max() < 1 / EPS):
            return None
        return lambda right: solve(right / self.scale)


class _LowRank:
    """K = ΦΦᵀ with p features, so Woodbury's identity needs O(np²) time and O(np) memory."""

    hand_over_gap = 1e-6

    def __init__(self, features: Floats):
        self._features = np.asfortranarray(features)  # long columns suit every product here
        self.scale = float(np.vdot(features, features)) / len(features)

    def times(self, u: Floats) -> Floats:
        return self._features @ (u @ self._features)

    def factorise(self, diagonal: Floats) -> Callable[[Floats], Floats]:
        root = 1 / np.sqrt(diagonal)
        scaled = self._features * root[:, None]
        solve_small = _cholesky_solver(np.eye(scaled.shape[1]) + scaled.T @ scaled)
        return lambda r: root * (root * r - scaled @ solve_small((root * r) @ scaled))


def _cholesky_solver(matrix: NDArray[Any]) -> Callable[[Floats], Floats]:
    """Factorise a symmetric matrix in place, and return a solver."""
    from scipy.linalg import get_blas_funcs, get_lapack_funcs

    potrf, trsv = get_lapack_funcs("potrf", [matrix]), get_blas_funcs("trsv", [matrix])
    factor, failed = potrf(matrix.T, lower=True, overwrite_a=True, clean=False)
    if failed:
        raise ArithmeticError  # CVXOPT then returns its latest iterate

    def solve(right: Floats) -> Floats:
        forward = trsv(factor, right, lower=True)
        return np.asarray(trsv(factor, forward, lower=True, trans=1), np.float64)

    return solve


def _require_memory(n: int) -> None:
    needed, available = _DENSE_COPIES * 8 * n * n, _physical_memory() // 2
    if needed > available:
        raise ValueError(
            f'solver="qp" would need about {needed / 2**30:,.1f} GiB of memory for the dense Gram '
            f"matrix of {n:,} rows, which is too large: it may use {available / 2**30:.1f} GiB, "
            'half of what this machine has. Use solver="auto" or "smo", which never store it.'
        )


def _physical_memory() -> int:
    if not hasattr(os, "sysconf"):
        return _ASSUMED_MEMORY
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
