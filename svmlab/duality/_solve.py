"""Solve the primal and the dual, and hold each answer against the other.

The multipliers of the primal solution are tried first: if their bound meets p*, weak duality
proves both optimal. Otherwise cutting planes take over.
"""

import numpy as np

from svmlab._errors import warn_not_converged
from svmlab.duality._cutting_planes import CuttingPlanes
from svmlab.duality._infeasible import dual_of_infeasible
from svmlab.duality._infimum import infimum
from svmlab.duality._kkt import kkt_point
from svmlab.duality._limits import ACCURACY, Optimum
from svmlab.duality._model import Model
from svmlab.duality._primal import feasible_near, solve_primal
from svmlab.duality._results import Solution
from svmlab.duality._slater import find_slater_point


def solve(model: Model) -> Solution:
    primal = solve_primal(model)
    none = np.zeros(model.m + model.k)
    if primal.value == -np.inf or not len(none):
        dual = Optimum(primal.value, none, attained=bool(np.isfinite(primal.value)))
    elif model.convex and primal.value == np.inf and (clash := dual_of_infeasible(model)):
        dual = clash
    else:
        primal, dual = _by_kkt(model, primal) or _by_cutting_planes(model, primal)
    primal = primal._replace(doubt=primal.doubt or _feasible_by_rounding(model, primal))
    report("The primal optimum", primal.doubt)
    report("The dual optimum", dual.doubt)
    if not (primal.doubt or dual.doubt):
        report("The gap", _contradiction(model, primal, dual))
    if _agree(model, primal.value, dual.value):
        # The primal value belongs to a feasible point, so any excess over it is rounding.
        dual = dual._replace(value=min(dual.value, primal.value))
    return Solution(
        primal_value=float(primal.value),
        dual_value=float(dual.value),
        x=primal.point if primal.attained else None,
        alpha=dual.point[: model.m] if dual.attained else None,
        beta=dual.point[model.m :] if dual.attained else None,
    )


def report(what: str, doubt: str | None) -> None:
    if doubt:
        warn_not_converged(
            f"{what} is uncertain: {doubt}. Rescale the variables, write kinks as constraints, "
            "or give tighter bounds or a higher resolution."
        )


def _agree(model: Model, a: float, b: float, tolerance: float = ACCURACY) -> bool:
    size = min(abs(a), abs(b)) + min(1.0, model.scales[0])
    return a == b or bool(abs(a - b) <= tolerance * size)


def _by_kkt(model: Model, primal: Optimum) -> tuple[Optimum, Optimum] | None:
    refined = kkt_point(model, primal.point) if primal.attained else None
    if refined is None:
        return None
    x, multipliers = refined
    bound = infimum(model, np.append(1.0, multipliers))
    if bound.doubt or not _agree(model, primal.value, bound.value, 1e-9):
        return None
    polished = feasible_near(model, x)
    if _agree(model, polished.value, bound.value, 1e-9):
        primal = polished
    return primal, Optimum(bound.value, multipliers)


def _by_cutting_planes(model: Model, primal: Optimum) -> tuple[Optimum, Optimum]:
    planes = CuttingPlanes(model, primal)
    dual = planes.maximise()
    ran_off = model.convex and primal.value < np.inf and model.reaches(primal.point, 1e6)
    no_bound = dual.value == -np.inf and not dual.doubt
    if ran_off and no_bound and find_slater_point(model, refined=True) is not None:
        # Rounding stopped the primal search on its way down, and Slater's theorem says p* = d*.
        return Optimum(-np.inf, primal.point, attained=False), dual
    # The dual search may have met a better feasible point than the primal search did.
    for x in [planes.mixture] if model.convex else planes.points[-3:]:
        found = feasible_near(model, x)
        if found.value < primal.value and not _agree(model, found.value, primal.value, 1e-9):
            primal = found._replace(attained=primal.attained or primal.value == np.inf)
    return primal, dual


def _feasible_by_rounding(model: Model, primal: Optimum) -> str | None:
    """Far out, exp(x) <= 0 seems to hold. A Slater point keeps such an error from moving p*."""
    far = not primal.attained or model.reaches(primal.point, 1e6)
    curved = model.convex and primal.value < np.inf and not model.affine[1:].all()
    if curved and far and find_slater_point(model, refined=True) is None:
        return "there is no Slater point, and far out the constraints may hold only by rounding"
    return None


def _contradiction(model: Model, primal: Optimum, dual: Optimum) -> str | None:
    """A theorem that the two answers break, which shows that a search fell short."""
    if _agree(model, primal.value, dual.value):
        return None
    if dual.value > primal.value:
        return "the bound found exceeds the value of a feasible point, against weak duality"
    if model.convex and find_slater_point(model, refined=True) is not None:
        return "Slater's condition holds, so the gap is 0, but the searches did not close it"
    if model.convex and primal.value == np.inf and np.isfinite(dual.value):
        return "no feasible point was found, but the dual does not prove that there is none"
    return None
