"""One fit: choose a solver, run it, finish exactly, and certify what came out."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from svmlab._arrays import EPS, Table
from svmlab._dual.certificate import Certificate, certificate_for
from svmlab._dual.gram import FeatureGram, Gram, make_gram
from svmlab._dual.problem import DualProblem
from svmlab._errors import warn_not_converged
from svmlab._solvers.inputs import ResolvedKernel
from svmlab._solvers.svm.fast.gaussian import GaussianGram, Points
from svmlab._solvers.svm.fast.working_set import solve_working_set
from svmlab._solvers.svm.finish import finish
from svmlab._solvers.svm.progress import Iterate, Progress, Settings
from svmlab._solvers.svm.qp import solve_qp
from svmlab._solvers.svm.smo import solve_smo

Solver = Callable[[DualProblem, Settings], Iterate]
SOLVERS: dict[str, Solver] = {"qp": solve_qp, "smo": solve_smo, "working_set": solve_working_set}
_ROWS_WORTH_CVXOPT = 200


def gram_for_fit(kernel: ResolvedKernel, X: Table, settings: Settings) -> Gram:
    points = Points.of(kernel, X) if settings.large else None
    if points is None or isinstance(kernel, str):
        return make_gram(kernel, X)
    return GaussianGram(kernel, X, points)


def solve(problem: DualProblem, name: str, settings: Settings) -> tuple[Iterate, Certificate]:
    solver = _choose(problem, name, settings)
    exact = not settings.large or solver is solve_qp
    # The finish is quickest from a fair start, and needs no better one.
    iterate = solver(problem, replace(settings, tol=1e-4) if exact else settings)
    certificate = certificate_for(problem, iterate.alpha, iterate.w)
    cut_short = iterate.n_iter >= settings.max_iter
    if not cut_short and (exact or certificate.relative_gap > settings.tol):
        iterate = finish(problem, iterate, settings)
        iterate, certificate = _clear_of_the_margin(problem, iterate)
    Progress(problem, settings, "certificate").report(
        iterate.n_iter, certificate.dual_value, certificate.primal_value
    )
    if not certificate.relative_gap <= settings.tol:
        advice = (
            "Raise max_iter."
            if cut_short
            else "The problem is too ill-conditioned for that tolerance: standardise the "
            "features, lower C or raise tol."
        )
        warn_not_converged(
            f"The SVM reached a relative duality gap of {certificate.relative_gap:.2e}, which "
            f"misses tol={settings.tol:g}. {advice}"
        )
    return iterate, certificate


def _choose(problem: DualProblem, name: str, settings: Settings) -> Solver:
    if name == "auto":
        low_rank = isinstance(problem.gram, FeatureGram) and 2 * problem.gram.width <= problem.n
        if low_rank and problem.n > _ROWS_WORTH_CVXOPT and find_spec("cvxopt"):
            return solve_qp
        return solve_working_set if settings.large else solve_smo
    if not isinstance(name, str) or name not in SOLVERS:
        raise ValueError(f"solver must be one of {['auto', *SOLVERS]}, but it is {name!r}.")
    return SOLVERS[name]


def _clear_of_the_margin(problem: DualProblem, iterate: Iterate) -> tuple[Iterate, Certificate]:
    """Certify; and if a huge C charges for mere rounding in the margins, scale up past it."""
    gram, alpha, w = problem.gram, iterate.alpha, iterate.w
    certificate = certificate_for(problem, alpha, w)
    if problem.hard_margin or certificate.relative_gap < 1e-12:
        return iterate, certificate
    shortfall = 1 - np.min(problem.margins(gram.scores(w)))
    factor = 1 + 2 * max(shortfall, 0.0) + 16 * (EPS + gram.score_rounding(w, alpha))
    if (factor * alpha >= problem.C).any():
        return iterate, certificate
    alpha = factor * alpha
    w = factor * w if isinstance(gram, FeatureGram) else gram.combine(alpha * problem.y)
    scaled = certificate_for(problem, alpha, w)
    if scaled.relative_gap < certificate.relative_gap:
        return Iterate(alpha, w, iterate.n_iter), scaled
    return iterate, certificate
