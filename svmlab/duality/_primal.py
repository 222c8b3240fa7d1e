"""The search for the primal optimum."""

import warnings
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from svmlab._arrays import Floats
from svmlab.duality._infimum import infimum, valleys
from svmlab.duality._limits import RADII, Optimum, extrapolate, is_asymptote
from svmlab.duality._model import Model, weigh


def solve_primal(model: Model) -> Optimum:
    if len(model.functions) == 1:
        best = infimum(model, np.ones(1))
    elif model.convex:
        best = _in_growing_boxes(model)
    else:
        found = (descend(model, x, model.lower, model.upper) for x in grid_starts(model))
        best = min(found, key=lambda optimum: optimum.value)
    attained = best.attained and np.isfinite(best.value) and not _only_approached(model, best.point)
    return best._replace(attained=bool(attained))


def feasible_near(model: Model, x: Floats) -> Optimum:
    """Move x onto the constraints by Newton's method; the value is inf if that fails.

    Accepting a small violation instead would be wrong where no multiplier exists: x**2 <= 1e-10
    admits x = -1e-5.
    """
    x, step = np.clip(x, model.lower, model.upper), np.zeros(model.n)
    held = np.arange(model.m + model.k) >= model.m
    for _ in range(120):
        values = model.values(x)
        if np.isnan(values).any() or values[0] == np.inf:
            break
        broken = model.violations(values)
        if not broken.any():
            return Optimum(float(values[0]), x)
        jacobian = model.jacobian(x)[1:]
        if not (np.isfinite(jacobian).all() and np.isfinite(broken).all()):
            break
        held = held | (broken > 0)
        step = _newton_step(model, x, jacobian[held], values[1:][held])
        x = np.clip(x + step, model.lower, model.upper)
        if (np.abs(step) <= 1e-14 * model.lengths(x)).all():
            values = model.values(x)
            rounding = 1e-12 * (model.scales[1:] + np.abs(jacobian) @ np.abs(x))
            if (model.violations(values) <= rounding).all():
                return Optimum(float(values[0]), x)
            break
    else:
        # Rounding can keep the steps from vanishing where two constraints touch.
        tiny = (model.violations(model.values(x)) <= 1e-14 * model.scales[1:]).all()
        if tiny and (np.abs(step) <= 1e-7 * model.lengths(x)).all():
            return Optimum(float(model.values(x)[0]), x)
    return Optimum(np.inf, x, attained=False)


def _newton_step(model: Model, x: Floats, jacobian: Floats, values: Floats) -> Floats:
    """The shortest step that zeroes the linearised constraints without leaving the domain."""
    norms = np.linalg.norm(jacobian, axis=1)
    norms[norms == 0] = 1.0
    free = np.ones(model.n, dtype=bool)
    while True:
        step = np.zeros(model.n)
        step[free] = np.linalg.lstsq(jacobian[:, free] / norms[:, None], -values / norms)[0]
        blocked = ((x <= model.lower) & (step < 0)) | ((x >= model.upper) & (step > 0))
        if not blocked.any():
            return step
        free &= ~blocked


def grid_starts(model: Model, objective: bool = True) -> Iterator[Floats]:
    """Valleys of the objective plus a light, a firm and a heavy charge for violations."""
    table = model.grid[1] / model.scales
    columns = np.column_stack([table[:, 0], model.violations(table).sum(axis=1)])
    surfaces = [weigh(columns, np.array([1.0, price])) for price in (1.0, 30.0, 1e3)]
    if not objective:
        g = table[:, 1 : 1 + model.m].max(axis=1, initial=-1.0)
        surfaces = [weigh(np.column_stack([g, columns[:, 1]]), np.ones(2))]
    points = [tuple(x) for surface in surfaces for x, _ in valleys(model, surface)]
    return map(np.array, dict.fromkeys([*points, tuple(model.start)]))


def _in_growing_boxes(model: Model) -> Optimum:
    best, minima = Optimum(np.inf, model.start, attained=False), []
    for radius in RADII:
        for reach in (radius, 1.0):
            found = descend(model, best.point, *model.around(radius), reach=reach)
            gain = best.value - found.value
            if gain > 1e-13 * (abs(found.value) + model.scales[0]) or best.value == np.inf:
                best = found if np.isfinite(found.point).all() else best
        minima.append(best.value)
        stayed = len(minima) > 1 and minima[-1] == minima[-2] < np.inf
        if model.bounded or (stayed and radius > 1e4 and not model.reaches(best.point, radius)):
            return best
    if best.value < np.inf and model.reaches(best.point, RADII[-1]):
        return extrapolate(minima, best.point)
    return best


def descend(model: Model, x: Floats, lower: Floats, upper: Floats, reach: float = 1.0) -> Optimum:
    """The best feasible point among x and those that SLSQP reaches from it."""
    best = feasible_near(model, x)
    for _ in range(3):
        x = _slsqp(model, np.clip(x, lower, upper), lower, upper, reach)
        found = feasible_near(model, x)
        gain = best.value - found.value
        if found.value <= best.value:
            best = found
        if gain <= 1e-12 * model.scales[0]:
            break
    return best


def _slsqp(model: Model, x: Floats, lower: Floats, upper: Floats, reach: float) -> Floats:
    """One run of SLSQP, in units in which a step of 1 changes each function by about 1."""
    from scipy.optimize import minimize

    lengths = np.minimum(np.maximum(model.lengths(x), reach), model.upper - model.lower)
    units = np.linalg.norm(model.jacobian(x) * lengths, axis=1)
    units = np.where(np.isfinite(units) & (units > 1e-6 * model.scales), units, model.scales)

    @lru_cache(maxsize=256)
    def scaled(*u: float) -> Floats:
        values = model.values(np.clip(x + lengths * u, lower, upper)) / units
        return np.clip(np.nan_to_num(values, nan=1e30), -1e30, 1e30)

    equalities = _independent_equalities(model, x)
    constraints = [
        {"type": "ineq", "fun": lambda u: -scaled(*u)[1 : 1 + model.m]},
        {"type": "eq", "fun": lambda u: scaled(*u)[equalities]},
    ]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Values in x were outside bounds")
        result = minimize(
            lambda u: scaled(*u)[0],
            np.zeros(model.n),
            method="SLSQP",
            jac="3-point",
            bounds=list(zip((lower - x) / lengths, (upper - x) / lengths, strict=True)),
            constraints=constraints,
            options={"ftol": 1e-15, "maxiter": 100},
        )
    reached: Floats = np.clip(x + lengths * result.x, lower, upper)
    return reached if np.isfinite(reached).all() else x


def _independent_equalities(model: Model, x: Floats) -> list[int]:
    """SLSQP fails on redundant equalities. `feasible_near` still enforces those left out."""
    rows: list[int] = []
    if model.k:
        jacobian = np.nan_to_num(model.jacobian(x)) / model.scales[:, None] * model.lengths(x)
        for row in range(1 + model.m, len(model.functions)):
            if np.linalg.matrix_rank(jacobian[[*rows, row]], rtol=1e-9) > len(rows):
                rows.append(row)
    return rows


def _only_approached(model: Model, x: Floats) -> bool:
    """Whether x merely lies far enough along an asymptote for rounding to hide the rest."""

    def merit(direction: Floats, distance: float) -> float:
        point = x + distance * direction
        if (point < model.lower).any() or (point > model.upper).any():
            return np.inf
        values = model.values(point) / model.scales
        return float(values[0] + model.violations(values).sum())

    away = x - model.start
    directions = [*np.diag(np.sign(away)), away / max(1.0, np.abs(away).max())]
    return not model.bounded and any(
        is_asymptote(partial(merit, direction)) for direction in directions
    )
