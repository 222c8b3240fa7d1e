"""The two-class SVM as plain functions, which need NumPy alone."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from svmlab._arrays import Floats, Indices, as_finite, as_table
from svmlab._dual.certificate import Certificate, certificate_for
from svmlab._dual.gram import make_gram, require_valid_kernel
from svmlab._dual.problem import DualProblem, is_balanced
from svmlab._solvers import inputs
from svmlab._solvers.svm.driver import gram_for_fit, solve
from svmlab._solvers.svm.prediction import Hyperplane, Votes, hyperplane_of, margin_of
from svmlab._solvers.svm.progress import Settings
from svmlab.kernels import LinearKernel
from svmlab.kernels._base import KernelLike, as_kernel


@dataclass(frozen=True, eq=False)
class DualSolution:
    r"""What :func:`solve_dual` returns: the classifier and the proof that it is optimal.

    .. math:: f(x) = \sum_i \alpha_i y_i k(x_i, x) + b

    Attributes
    ----------
    alpha : ndarray of shape (n,)
        The multipliers, unsigned.
    intercept : float
        b.
    certificate : Certificate
        The duality gap and the KKT residuals.
    n_iter : int
        The solver's steps, and those of the exact finish.
    support : ndarray of int
        The rows with :math:`\alpha_i > 0`, in order.
    bounded_support : ndarray of int
        Those of them with :math:`\alpha_i = C`. The others are free, and lie on the margin.
    coef : ndarray of shape (d,) or None
        w, for the linear kernel.
    margin : float
        :math:`1 / \lVert w \rVert`, in feature space; infinite at w = 0.

    Examples
    --------
    >>> from svmlab import solve_dual
    >>> solution = solve_dual([[1.0], [3.0]], [-1, 1], C=float("inf"))
    >>> solution.coef, solution.margin
    (array([1.]), 1.0)
    """

    alpha: Floats
    intercept: float
    certificate: Certificate
    n_iter: int
    support: Indices
    bounded_support: Indices
    coef: Floats | None
    margin: float
    _function: Hyperplane | Votes = field(repr=False)
    _n_features: int = field(repr=False)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return f at each row. A precomputed kernel takes k(new rows, training rows)."""
        rows = as_table(X)
        if rows.shape[1] != self._n_features:
            raise ValueError(f"X has {rows.shape[1]} columns, but the fit had {self._n_features}.")
        if isinstance(self._function, Hyperplane):
            return self._function(rows)
        return np.asarray(self._function.sums(rows)[0, 0] + self.intercept)


def solve_dual(
    X: ArrayLike,
    y: ArrayLike,
    *,
    kernel: KernelLike = None,
    C: float = 1.0,
    solver: str = "auto",
    tol: float = 1e-4,
    max_iter: int | None = None,
    sample_weight: ArrayLike | None = None,
    cache_size: float = 200,
    verbose: bool = False,
) -> DualSolution:
    r"""Solve the dual of the two-class SVM, and certify the answer.

    .. math::

        \max_\alpha \; \sum_i \alpha_i - \tfrac12 \sum_{i,j} \alpha_i \alpha_j y_i y_j k(x_i, x_j)
        \quad \text{subject to} \quad 0 \le \alpha_i \le C, \quad \sum_i \alpha_i y_i = 0

    Parameters
    ----------
    X : array of shape (n, d)
        The rows, or their Gram matrix for ``kernel="precomputed"``.
    y : array of shape (n,)
        Any two labels; the one that sorts last is +1.
    kernel, C, solver, tol, max_iter, cache_size, verbose
        As for :class:`SVM`.
    sample_weight : array of shape (n,), optional
        Multiplies C for each row. A row of weight 0 is left out.

    Returns
    -------
    DualSolution

    Raises
    ------
    NotSeparableError
        If C is infinite and no boundary separates the classes.

    Examples
    --------
    >>> from svmlab import solve_dual
    >>> solution = solve_dual([[1.0], [3.0], [4.0]], [-1, 1, 1], C=float("inf"))
    >>> solution.alpha.round(9)
    array([0.5, 0.5, 0. ])
    >>> solution.decision_function([[1.5]]).round(9)
    array([-0.5])
    """
    resolved = as_kernel(kernel)
    C = inputs.penalty_weight(C)
    rows = inputs.training_rows(X, resolved)
    signs = inputs.signs(y, rows.shape[0])
    weights = inputs.row_weights(sample_weight, len(signs))
    kept = inputs.weighted_rows(signs, weights)
    kept_rows = inputs.select_rows(rows, kept, resolved)
    require_valid_kernel(resolved, kept_rows)
    settings = Settings.checked(tol, max_iter, cache_size, verbose, len(kept))
    problem = DualProblem(
        gram_for_fit(resolved, kept_rows, settings), signs[kept], C * weights[kept]
    )
    iterate, certificate = solve(problem, solver, settings)

    alpha = np.zeros(len(signs))
    alpha[kept] = iterate.alpha
    support = np.flatnonzero(alpha)
    plane = hyperplane_of(problem, iterate, resolved, rows, kept, certificate.intercept)
    return DualSolution(
        alpha=alpha,
        intercept=certificate.intercept,
        certificate=certificate,
        n_iter=iterate.n_iter,
        support=support,
        bounded_support=kept[iterate.alpha == problem.C],
        coef=plane.w if plane and type(resolved) is LinearKernel else None,
        margin=margin_of(problem, iterate),
        _function=plane or Votes(resolved, rows, [support], (alpha * signs)[:, None]),
        _n_features=rows.shape[1],
    )


def certify(
    X: ArrayLike,
    y: ArrayLike,
    alpha: ArrayLike,
    *,
    kernel: KernelLike = None,
    C: float = 1.0,
    intercept: float | None = None,
    sample_weight: ArrayLike | None = None,
) -> Certificate:
    r"""Measure how close anyone's multipliers are to the optimum of the SVM.

    They define :math:`f(x) = \sum_i \alpha_i y_i k(x_i, x) + b`, whose primal value is compared
    with their own dual value.

    Parameters
    ----------
    X, y, kernel, C, sample_weight
        The problem, as for :func:`solve_dual`.
    alpha : array of shape (n,)
        Unsigned multipliers. They need not be feasible.
    intercept : float, optional
        b. By default it is the best one for these multipliers, which at the optimum is the one
        that the KKT conditions give.

    Returns
    -------
    Certificate

    Examples
    --------
    >>> from svmlab import certify
    >>> certificate = certify([[1.0], [3.0]], [-1, 1], [0.5, 0.5], C=float("inf"))
    >>> certificate.gap, certificate.intercept
    (0.0, -2.0)
    """
    resolved = as_kernel(kernel)
    C = inputs.penalty_weight(C)
    rows = inputs.training_rows(X, resolved)
    signs = inputs.signs(y, rows.shape[0])
    weights = inputs.row_weights(sample_weight, len(signs))
    multipliers = inputs.one_per_row(as_finite(alpha, "alpha"), len(signs), "alpha")
    if multipliers[weights == 0].any():
        raise ValueError("alpha must be 0 on every row whose sample_weight is 0.")
    kept = inputs.weighted_rows(signs, weights)
    rows, u = inputs.select_rows(rows, kept, resolved), (multipliers * signs)[kept]
    require_valid_kernel(resolved, rows)
    gram = make_gram(resolved, rows, centred=is_balanced(u))
    problem = DualProblem(gram, signs[kept], C * weights[kept])
    b = None if intercept is None else as_finite(intercept, "intercept").item()
    return certificate_for(problem, multipliers[kept], gram.combine(u), b=b)
