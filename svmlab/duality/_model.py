"""A problem's functions as one vector-valued map on a box, with its derivatives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svmlab._arrays import EPS, Floats, Mask

Function = Callable[[Floats], Any]
# How math.log(-1) says what np.log(-1) says with NaN, before and from Python 3.14.
_MATH_DOMAIN_ERRORS = (
    "math domain error",
    "expected a positive input",
    "expected a nonnegative input",
    "expected a number in range",
)


@dataclass(frozen=True, eq=False)
class Model:
    """The map x -> (f0, g_1..g_m, h_1..h_k), so that L = (1, alpha, beta) . values(x)."""

    functions: Sequence[Function]
    m: int
    lower: Floats
    upper: Floats
    convex: bool
    resolution: int

    @property
    def n(self) -> int:
        return len(self.lower)

    @property
    def k(self) -> int:
        return len(self.functions) - 1 - self.m

    @property
    def bounded(self) -> bool:
        return bool(np.isfinite(self.upper - self.lower).all())

    def name(self, index: int) -> str:
        if index == 0:
            return "The objective"
        if index <= self.m:
            return f"inequalities[{index - 1}]"
        return f"equalities[{index - 1 - self.m}]"

    def values(self, x: Floats) -> Floats:
        values = np.empty(len(self.functions))
        for index, function in enumerate(self.functions):
            try:
                value = np.asarray(function(x.copy()))
            except OverflowError:
                value = np.asarray(np.inf)
            except ZeroDivisionError:
                value = np.asarray(np.nan)
            except ValueError as error:
                if not str(error).startswith(_MATH_DOMAIN_ERRORS):
                    raise
                value = np.asarray(np.nan)
            except (IndexError, TypeError) as error:
                raise ValueError(
                    f"{self.name(index)} failed on a point with {self.n} variable(s): {error}. "
                    "It gets them in one array, as in lambda x: x[0] + x[1]."
                ) from error
            if value.size != 1 or value.dtype.kind not in "fiu":
                raise ValueError(
                    f"{self.name(index)} must return one real number, but it returned {value!r}. "
                    "Write x[0] >= 1 as lambda x: 1 - x[0], with one function per constraint."
                )
            values[index] = value.item()
        return values

    def violations(self, values: Floats) -> Floats:
        """By how much each constraint is broken, for one point or a table of them."""
        g, h = values[..., 1 : 1 + self.m], values[..., 1 + self.m :]
        return np.concatenate([np.maximum(g, 0), np.abs(h)], axis=-1)

    def lengths(self, x: Floats) -> Floats:
        """A natural length along each axis at x, to which steps are proportional."""
        return np.minimum(np.maximum(1.0, np.abs(x)), self.upper - self.lower)

    def around(self, radius: float) -> tuple[Floats, Floats]:
        """The domain, with its open sides closed at this distance from the start."""
        return (
            np.where(np.isfinite(self.lower), self.lower, self.start - radius),
            np.where(np.isfinite(self.upper), self.upper, self.start + radius),
        )

    def reaches(self, x: Floats, radius: float) -> bool:
        """Whether x has gone at least halfway to a side that `around` closed."""
        away = x - self.start
        is_open = np.isinf(np.where(away > 0, self.upper, self.lower))
        return bool((is_open & (np.abs(away) > radius / 2)).any())

    def sample(self, centre: Floats, radius: float, count: int) -> Floats:
        """Repeatable random points of the domain near a centre."""
        low, high = np.maximum(self.lower, centre - radius), np.minimum(self.upper, centre + radius)
        return np.random.default_rng(0).uniform(low, high, (count, self.n))

    @cached_property
    def start(self) -> Floats:
        """A point near the origin at which every function is finite."""
        inset = np.minimum(1.0, (self.upper - self.lower) / 2)
        centre = np.clip(0.0, self.lower + inset, self.upper - inset)
        clouds = [self.sample(centre, radius, 200) for radius in (1.0, 10.0, 1e3, 1e6)]
        for x in np.vstack([centre, centre + inset / 2, *clouds]):
            if np.isfinite(self.values(x)).all():
                return np.array(x)
        raise ValueError(
            "No point was found at which every function is finite. Give bounds within which the "
            "functions are defined."
        )

    @cached_property
    def scales(self) -> Floats:
        """How much each function varies near the start, so that tolerances ignore its units."""
        radius = float(np.max(self.upper - self.lower)) if not self.convex else 1.0
        table = np.array([self.values(x) for x in self.sample(self.start, radius, 31)])
        change = np.abs(table - self.values(self.start))
        typical = np.median(np.where(np.isfinite(change), change, 0.0), axis=0)
        return np.where(typical > 0, typical, 1.0)

    @cached_property
    def grid(self) -> tuple[Floats, Floats]:
        """The points of the global search and the values there, shared by all multipliers."""
        axes = np.linspace(self.lower, self.upper, self.resolution).T
        points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, self.n)
        return points, np.array([self.values(x) for x in points])

    @cached_property
    def chords(self) -> tuple[Floats, Floats]:
        """Ends of random chords, and how far each function lies above each chord's middle."""
        ends = np.vstack([self.sample(self.start, 10.0**power, 40) for power in range(-1, 7)])
        ends = ends.reshape(-1, 2, self.n)
        table = np.array([[self.values(x) for x in (a, b, (a + b) / 2)] for a, b in ends])
        excess = table[:, 2] - (table[:, 0] + table[:, 1]) / 2
        rounding = 1e-10 * (np.abs(table).sum(axis=1) + self.scales)
        return ends, np.where(np.abs(excess) > rounding, excess, 0.0)

    @property
    def affine(self) -> Mask:
        return np.asarray((self.chords[1] == 0).all(axis=0))

    def refute_convexity(self) -> None:
        """Raise if a chord shows that the problem is not convex. Chords cannot prove that it is."""
        ends, excess = self.chords
        is_equality = np.arange(len(self.functions)) > self.m
        for chord, index in np.argwhere((excess > 0) | (is_equality & (excess < 0)))[:1]:
            a, b = ends[chord]
            raise ValueError(
                f"{self.name(index)} is not {'affine' if is_equality[index] else 'convex'}: "
                f"compare its values at {a} and {b} with its value halfway between them. "
                "Leave out convex=True and give finite bounds, for a global search."
            )

    def jacobian(self, x: Floats) -> Floats:
        """One gradient per row, accurate almost to rounding for polynomials of low degree.

        A long step suffers less from rounding, so it is used where it agrees with a short one.
        """
        room = np.minimum(x - self.lower, self.upper - x)
        lengths = np.minimum(self.lengths(x), np.where(room > 0, np.maximum(room, 1e-3), np.inf))

        def slopes(step: float) -> Floats:
            return np.column_stack([self._slope(x, j, step * lengths[j]) for j in range(self.n)])

        short = 1e-6
        best = slopes(short)
        size = np.abs(self.values(x)) + np.abs(best) @ np.maximum(np.abs(x), lengths)
        for step in (1e-3, 0.125):
            longer = (4 * slopes(step / 2) - slopes(step)) / 3
            rounding = 20 * EPS * size[:, None] / (short * lengths)
            best, short = np.where(np.abs(longer - best) <= rounding, longer, best), step
        return best

    def _slope(self, x: Floats, axis: int, step: float) -> Floats:
        """A second-order difference that stays inside the domain."""
        move = np.zeros(self.n)
        move[axis] = step
        if x[axis] + step > self.upper[axis]:
            move, step = -move, -step
        elif x[axis] - step >= self.lower[axis]:
            return (self.values(x + move) - self.values(x - move)) / (2 * step)
        near, far = self.values(x + move), self.values(x + 2 * move)
        return (4 * near - far - 3 * self.values(x)) / (2 * step)


def weigh(values: Floats, weights: Floats) -> Floats:
    """The Lagrangian from the functions' values: inf where one of them is undefined (NaN)."""
    used = weights != 0
    total = values[..., used] @ weights[used]
    return np.where(np.isnan(total) | np.isnan(values).any(axis=-1), np.inf, total)
