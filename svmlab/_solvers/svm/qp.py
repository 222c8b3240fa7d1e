"""The dual as a quadratic program for CVXOPT's interior-point method.

    minimise  ½ aᵀPa - 1ᵀa   subject to  Ga <= h,  yᵀa = 0,      P_ij = unit · y_i y_j K_ij

Here alpha = unit · a, so that a is of order 1 whatever the scale of the data. G is -I above I, and
is never formed: each Newton system then reduces to one with the matrix P + diagonal.
"""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from svmlab._arrays import Floats
from svmlab._dual.problem import DualProblem
from svmlab._solvers.svm.hessian import make_hessian
from svmlab._solvers.svm.progress import Iterate, Progress, Settings

_MAX_NEWTON_STEPS = 60
_OPTIONS = {"show_progress": False, "abstol": 0.0, "refinement": 0}
_START_IN_THE_BOX = 0.25  # as a share of C
# Beyond this C · K_ii, the residual at such a start is too large for Newton's method to remove.
_GREATEST_PRICE_FOR_THE_BOX = 1e4


def solve_qp(problem: DualProblem, settings: Settings) -> Iterate:
    from cvxopt import matrix, solvers

    program = _Program(problem, Progress(problem, settings, "qp") if settings.verbose else None)
    n = problem.n
    h = np.zeros(n) if problem.hard_margin else np.append(np.zeros(n), problem.C / program.unit)
    options = _OPTIONS | {
        "reltol": program.hessian.hand_over_gap,
        "feastol": 10 * program.hessian.hand_over_gap,
        "maxiters": int(min(settings.max_iter, _MAX_NEWTON_STEPS)),
    }
    start = program.start(h)
    a, z = np.zeros(n), np.zeros(len(h))
    # CVXOPT's status means little, and it can break down; the exact finish needs neither.
    with contextlib.suppress(ArithmeticError, ValueError), np.errstate(all="ignore"):
        result = solvers.coneqp(
            program.P,
            matrix(-1.0, (n, 1)),
            program.G,
            matrix(h),
            A=matrix(problem.y[None, :]),
            b=matrix(0.0),
            initvals={name: matrix(vector) for name, vector in start.items()} or None,
            kktsolver=program.kktsolver,
            options=options,
        )
        a, z = _view(result["x"]), _view(result["z"])
    alpha = np.clip(program.unit * a, 0.0, problem.C)
    n_iter = max(program.factorisations - (not start), 1)  # CVXOPT's own start takes one
    if not _is_useful(problem, alpha):
        alpha = np.zeros(n)
    elif n_iter < settings.max_iter:
        # A guess for the exact finish: a bound is active when its price outweighs its slack.
        alpha[a < z[:n] * a.max()] = 0.0
        if not problem.hard_margin:
            at_C = (h[n:] - a < z[n:] * h[n:]) & (2 * a > h[n:])
            alpha[at_C] = problem.C[at_C]
    if n_iter >= settings.max_iter:
        alpha = problem.made_feasible(alpha)
    return Iterate(alpha, problem.gram.combine(alpha * problem.y), n_iter)


def _is_useful(problem: DualProblem, alpha: Floats) -> bool:
    """On an unbounded dual the iterates run away, and are a worse start than zero."""
    if not np.isfinite(alpha).all():
        return False
    with np.errstate(all="ignore"):
        scores = problem.gram.scores(problem.gram.combine(alpha * problem.y))
        dual, primal = problem.bounds_on_optimum(alpha, scores)
    return dual > 0 and (not problem.hard_margin or dual / 2 < primal < 2 * dual)


def _view(vector: Any) -> Floats:
    """The memory of a CVXOPT vector, as a NumPy array."""
    return np.asarray(vector)[:, 0]


def _accumulate(out: Any, product: Floats, alpha: float, beta: float) -> None:
    """Set out to alpha · product + beta · out. CVXOPT nearly always passes 1 for both."""
    total = _view(out)
    if beta != 1:
        total *= beta
    total += product if alpha == 1 else alpha * product


class _Program:
    """The operators that ``coneqp`` calls. Each writes its result into its last vector."""

    def __init__(self, problem: DualProblem, progress: Progress | None):
        self._problem, self._progress = problem, progress
        self.hessian = make_hessian(problem.gram)
        natural = 1 / self.hessian.scale if self.hessian.scale > 0 else 1.0
        self.unit = natural if problem.hard_margin else float(np.median(problem.C))
        self.factorisations = 0

    def start(self, h: Floats) -> dict[str, Floats]:
        """A point inside the box, which usually saves steps; or none, for CVXOPT's own."""
        price = float(self._problem.C.max()) * self.hessian.scale
        if not 0 < price <= _GREATEST_PRICE_FOR_THE_BOX:
            return {}
        a = _START_IN_THE_BOX * h[self._problem.n :]
        return {"x": a, "s": h - self._G(a), "z": np.ones(len(h))}

    def P(self, x: Any, out: Any, alpha: float = 1.0, beta: float = 0.0) -> None:
        y = self._problem.y
        scores = self.hessian.times(self.unit * y * _view(x))
        _accumulate(out, y * scores, alpha, beta)
        if self._progress is not None:
            feasible = self._problem.made_feasible(self.unit * _view(x))
            bounds = self._problem.bounds_on_optimum(feasible, self.hessian.times(feasible * y))
            self._progress.report(self.factorisations, *bounds, last=True)

    def G(self, x: Any, out: Any, alpha: float = 1.0, beta: float = 0.0, trans: str = "N") -> None:
        product = self._G(_view(x)) if trans == "N" else self._G_transposed(_view(x))
        _accumulate(out, product, alpha, beta)

    def _G(self, a: Floats) -> Floats:
        return -a if self._problem.hard_margin else np.concatenate([-a, a])

    def _G_transposed(self, z: Floats) -> Floats:
        n = self._problem.n
        return -z if self._problem.hard_margin else z[n:] - z[:n]

    def kktsolver(self, scaling: dict[str, Any]) -> Callable[[Any, Any, Any], None]:
        """Factorise the Newton system for CVXOPT's diagonal scaling, and return its solver."""
        self.factorisations += 1
        y, inverse_scaling = self._problem.y, _view(scaling["di"]).copy()
        weights = inverse_scaling**2
        diagonal = weights.reshape(-1, self._problem.n).sum(axis=0)
        solve = self.hessian.factorise(diagonal / self.unit)  # for the signed multipliers
        along_y = solve(np.ones(len(y)))
        total_along_y = along_y.sum()

        def newton(x: Any, equality: Any, z: Any) -> None:
            step, prices = _view(x), _view(z)
            free_step = solve(y * (step + self._G_transposed(weights * prices)))
            price = (free_step.sum() - self.unit * equality[0]) / total_along_y
            step[:] = (free_step - price * along_y) * y / self.unit
            equality[0] = float(price)
            prices[:] = inverse_scaling * (self._G(step) - prices)

        return newton
